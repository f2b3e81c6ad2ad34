#pragma once

#include <span>
#include <string_view>

#include "models/collectives/group.hpp"
#include "models/fabric/traffic.hpp"
#include "models/hardware/gpu.hpp"

namespace trainsim {

/// `send` is one way, from a group's first GPU to its second: a pipeline's transfer. The order is used:
/// those that a switch can help with come first, and those between pairs last.
enum class Op { all_reduce, all_gather, reduce_scatter, broadcast, alltoall, sendrecv, send };
template <>
inline constexpr auto names_of<Op> = spelled("all_reduce", "all_gather", "reduce_scatter", "broadcast",
                                             "alltoall", "sendrecv", "send");

/// NCCL's wire protocols, from the lowest latency to the highest bandwidth.
enum class Protocol { ll, ll128, simple };
template <>
inline constexpr auto names_of<Protocol> = spelled("LL", "LL128", "Simple");

/// What a collective runs on, as its vendor describes it: no switch is oversubscribed and no link degraded.
struct Interconnect {
  const Gpu* gpu = nullptr;
  NetworkSettings network;
  Bandwidth nvlink;  ///< Usable, each way.
  Bandwidth nic;     ///< Usable, each way.
  int sites = 1;
  int domain = 1;  ///< The GPUs in an NVLink domain.
  int node = 1;
};

Interconnect describe_interconnect(const Gpu& gpu, const NetworkSettings& network, const Fabric& fabric);

/// What an algorithm asks of the busiest GPU, for each byte of the collective's size.
struct PortLoad {
  double nvlink = 0;
  double nic = 0;
  double nvlink_efficiency = 1;  ///< The share of the usable bandwidth that it reaches.
  double network_efficiency = 1;
};

/// The chain of dependent steps that an empty collective takes.
struct Latency {
  Seconds fixed;  ///< All but the time on cables and in NICs.
  double network_hops = 0;
  Seconds pipeline_fill{};  ///< Extra for large messages, while the first chunks pass through every stage.
};

struct Algorithm {
  std::string_view name;
  bool has_low_latency_protocols;
  bool (*supports)(Op, const GroupShape&, const Interconnect&);
  PortLoad (*port_load)(Op, const GroupShape&, const Interconnect&);
  Latency (*latency)(Op, const GroupShape&, Protocol);
  /// Adds the transfers of one byte. Returns the latency of the cables on its longest chain of transfers, if
  /// that is more than one.
  Seconds (*route)(Op, const GroupLayout&, Traffic&);
};

std::span<const Algorithm> algorithms();

/// nccl-tests' bus bandwidth over its algorithm bandwidth. It is also what a ring sends for each byte.
double bus_factor(Op op, int ranks);

}  // namespace trainsim
