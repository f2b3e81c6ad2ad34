#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "models/names.hpp"
#include "models/units.hpp"

namespace trainsim {

/// A link's place: `spine` joins leaves to spines, `core` is everything above, and `site` joins two sites.
enum class Tier : std::uint8_t { nvlink, pcie, nic, spine, core, site };
template <>
inline constexpr auto names_of<Tier> = spelled("nvlink", "pcie", "nic", "spine", "core", "site");

enum class Sharing : std::uint8_t { split_duplex, shared, fat_pipe };
template <>
inline constexpr auto names_of<Sharing> = spelled("SPLITDUPLEX", "SHARED", "FATPIPE");

inline constexpr int absent = -1;

/// Parallel cables between two places.
struct Link {
  Bandwidth bandwidth;  ///< Of all the cables together.
  Seconds latency;
  int cables = 1;
  Tier tier = Tier::nic;
  Sharing sharing = Sharing::split_duplex;

  bool operator==(const Link&) const = default;
};

struct GpuSite {
  int node = 0;
  int domain = 0;
  int nvlink = absent;  ///< Index of a link.
  int pcie = absent;    ///< Index of a link.
  int nic = absent;

  bool operator==(const GpuSite&) const = default;
};

struct Nic {
  int link = 0;
  int leaf = 0;
  int rail = 0;

  bool operator==(const Nic&) const = default;
};

/// One switch, or several that act as one because each is cabled alike.
struct Switch {
  std::string name;
  int level = 0;  ///< 0 for a leaf.

  bool operator==(const Switch&) const = default;
};

struct Trunk {
  int link = 0;
  int lower = 0;
  int upper = 0;

  bool operator==(const Trunk&) const = default;
};

/// A NIC's ports go to as many leaves, which are dealt over separate planes. All those are cabled alike, so
/// one vertex stands for them, and a link's cables are listed side by side: first those of one leaf or plane.
struct Breakout {
  int ports = 1;
  int planes = 1;
  double uplink_ports = 1;  ///< The speed of a cable between switches, in NIC ports.

  int leaves_in_plane() const { return ports / planes; }
  /// The leaves or planes that a link's cables are divided among.
  int sides(Tier tier) const {
    return tier == Tier::nic || tier == Tier::spine ? ports : tier == Tier::core ? planes : 1;
  }
  bool operator==(const Breakout&) const = default;
};

/// The cluster's wiring. A node's GPUs are consecutive; nodes, domains and sites are numbered from 0 without
/// gaps, and sites are in order.
struct Fabric {
  std::vector<GpuSite> gpus;
  std::vector<Nic> nics;
  std::vector<Switch> switches;
  std::vector<Trunk> trunks;
  std::vector<Link> links;
  std::vector<std::string> node_names;
  std::vector<int> site_of_node;  ///< Empty for one site.
  Breakout breakout;

  int gpu_count() const { return static_cast<int>(gpus.size()); }
  int node_count() const { return gpus.back().node + 1; }
  int gpus_per_node() const { return ceil_div(gpu_count(), node_count()); }
  std::vector<std::vector<int>> gpus_by_domain() const;
  int largest_domain() const;
  /// Nodes whose first leaves share their spines have one number, which is at most the count of switches.
  std::vector<int> pod_of_each_node() const;
  int site_of(int gpu) const { return site_of_node.empty() ? 0 : site_of_node[gpus[gpu].node]; }
  int site_count() const { return site_of(gpu_count() - 1) + 1; }
  Bandwidth fastest(Tier tier) const;
  /// Of a NIC's port.
  Bandwidth port_speed() const { return fastest(Tier::nic) / breakout.ports; }

  int add_link(const Link& link);
  int add_switch(std::string name, int level);
  void add_trunk(int lower, int upper, Bandwidth bandwidth, int cables);
  /// Sets each switch's level to its distance from the leaves, and each trunk's tier and ends to match.
  void derive_levels();

  bool operator==(const Fabric&) const = default;
};

/// One switch and a few tens of metres of fibre. An assumption.
inline constexpr Seconds cable_latency = 0.25 * microsecond;
/// Light in glass, over a kilometre.
inline constexpr Seconds fibre_latency = 4.9 * microsecond;
/// A wavelength between sites, as 400ZR optics carry it.
inline constexpr Bandwidth wavelength = 50 * gigabyte_per_second;

/// The links from one GPU to another, for a platform that brings its own routes.
using RouteLookup = std::function<std::vector<int>(int source, int destination)>;

enum class Transport { infiniband, roce, uec };
template <>
inline constexpr auto names_of<Transport> = spelled("infiniband", "roce", "uec");

enum class Routing { adaptive, ecmp };
template <>
inline constexpr auto names_of<Routing> = spelled("adaptive", "ecmp");

/// How the scale-out fabric is operated, whatever its wiring.
struct NetworkSettings {
  Transport transport = Transport::infiniband;
  Routing routing = Routing::adaptive;
  int paths_per_flow = 4;
  double efficiency = 1;
  Seconds latency;  ///< Of the two NICs on a path.
  Seconds jitter;   ///< The mean by which one node is late for a step of a collective.
  /// Whether they were measured at this site. Otherwise they are a typical one's, and the range allows for
  /// others.
  bool has_own_efficiency = false, has_own_jitter = false;
  bool in_network_reduction = false;
  int switch_radix = 64;
  int ports_per_module = 1;
  PerEnum<Tier, bool> copper{};
  std::optional<Bytes> window{};  ///< In flight on one connection between sites.
};

}  // namespace trainsim
