#include "models/collectives/tuner.hpp"

#include "models/collectives/across_sites.hpp"

namespace trainsim {
namespace {

// LL sends a flag with every 4 bytes, and LL128 one in every 128; NCCL's tuner rounds the latter to 0.92.
constexpr PerEnum<Protocol, double> payload_share{{0.5, 0.92, 1}};
// Across nodes, LL is bound by the CPU that polls its flags (NCCL's tuner, Intel hosts).
constexpr Bandwidth ll_two_domains = 39 * gigabyte_per_second;
constexpr Bandwidth ll_many_domains = 20.4 * gigabyte_per_second;

/// In a mesh a GPU has a link to each other one, so a group uses only those between its members.
double usable_links(const GroupShape& shape, const Interconnect& interconnect) {
  return interconnect.gpu->is_meshed && shape.per_domain > 1
             ? std::min(1.0, (shape.per_domain - 1.0) / std::max(1, interconnect.domain - 1))
             : 1;
}

PortLoad port_load(const Algorithm& algorithm, Op op, const GroupShape& shape,
                   const Interconnect& interconnect) {
  PortLoad load = whole_load(algorithm, op, shape, interconnect);
  load.nvlink_efficiency *= usable_links(shape, interconnect);
  return load;
}

SecondsPerByte ideal_pace(const PortLoad& load, const Interconnect& interconnect) {
  const Seconds nvlink = Bytes(load.nvlink) / (interconnect.nvlink * load.nvlink_efficiency);
  const Seconds nic = Bytes(load.nic) / (interconnect.nic * load.network_efficiency);
  return std::max(nvlink, nic) / Bytes(1);
}

Bandwidth ll_limit(const GroupShape& shape, const Gpu& gpu) {
  return shape.domains == 1   ? gpu.low_latency_bandwidth
         : shape.domains == 2 ? ll_two_domains
                              : ll_many_domains;
}

Tuning price(const Algorithm& algorithm, Protocol protocol, const Collective& collective,
             const GroupShape& shape, const Interconnect& interconnect) {
  const PortLoad load = port_load(algorithm, collective.op, shape, interconnect);
  Seconds transfer = collective.size * ideal_pace(load, interconnect) / payload_share[protocol];
  if (protocol == Protocol::ll) {
    transfer = std::max(transfer, collective.size * bus_factor(collective.op, shape.ranks) /
                                      ll_limit(shape, *interconnect.gpu));
  }
  const Latency latency = whole_latency(algorithm, collective.op, shape, protocol);
  // Chunks grow with the message up to a limit, and so does the time to fill the pipeline with them.
  const Seconds fill = latency.pipeline_fill > Seconds()
                           ? latency.pipeline_fill * (transfer / (transfer + 2 * latency.pipeline_fill))
                           : Seconds();
  const Seconds startup = latency.fixed + fill + interconnect.gpu->collective_latency +
                          latency.network_hops * interconnect.network.latency;
  // The longest of many exponential delays grows with the logarithm of their number.
  const Seconds waiting = latency.network_hops * interconnect.network.jitter * std::log(shape.domains);
  return {&algorithm, protocol, startup, transfer, waiting};
}

}  // namespace

bool can_run(const Algorithm& algorithm, Op op, const GroupShape& shape, const Interconnect& interconnect) {
  return algorithm.supports(op, inner_shape(op, shape), interconnect);
}

std::optional<Tuning> tune_collective(const Collective& collective, const GroupShape& shape,
                                      const Interconnect& interconnect, const Algorithm* forced) {
  std::optional<Tuning> best;
  for (const Algorithm& algorithm : algorithms()) {
    if ((forced != nullptr && forced != &algorithm) ||
        !can_run(algorithm, collective.op, shape, interconnect))
      continue;
    for (const Protocol protocol : all_of<Protocol>()) {
      if (protocol != Protocol::simple && !algorithm.has_low_latency_protocols) continue;
      const Tuning tuning = price(algorithm, protocol, collective, shape, interconnect);
      if (!best || tuning.ideal_time() < best->ideal_time()) best = tuning;
    }
  }
  return best;
}

RoutedCollective route_collective(Op op, const Algorithm& algorithm, const GroupShape& shape,
                                  std::span<const GroupLayout> groups, const Interconnect& interconnect,
                                  Traffic& traffic) {
  Seconds chain;
  for (const GroupLayout& group : groups) chain = std::max(chain, route_whole(algorithm, op, group, traffic));
  RoutedTraffic routed = traffic.take();

  const PortLoad load = port_load(algorithm, op, shape, interconnect);
  const Seconds ideal = Bytes(1) * ideal_pace(load, interconnect);
  PerEnum<Tier, double> usable;
  usable.values.fill(interconnect.network.efficiency * load.network_efficiency);
  usable[Tier::nvlink] = interconnect.gpu->nvlink_efficiency * load.nvlink_efficiency;
  usable[Tier::pcie] = 1;
  const Lanes& lanes = traffic.lanes();
  for (LaneLoad& each : routed.loads) {
    each.amount =
        Bytes(each.amount) / (lanes.line_rate(each.lane) * usable[lanes.tier_of(each.lane)]) / ideal;
  }
  const auto& window = interconnect.network.window;
  const double windowed = window ? routed.in_flight * (Bytes(1) / *window) / ideal : 0;
  return {{.busy = std::move(routed.loads), .windowed = windowed},
          routed.sent,
          std::max(chain, routed.longest_path)};
}

}  // namespace trainsim
