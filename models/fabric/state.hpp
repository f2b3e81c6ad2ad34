#pragma once

#include <map>

#include "models/fabric/fabric.hpp"

namespace trainsim {

struct Cable {
  int link;
  int index;
};

/// How a fabric differs from its wiring at some moment.
class FabricState {
 public:
  double background_load = 0;  ///< Other tenants' share of each link between switches.

  std::map<int, double> left_by_neighbours{};  ///< Of single links between switches.

  bool is_healthy() const { return speeds_.empty(); }
  bool is_degraded(int link) const { return speeds_.contains(link); }
  /// Of the cable's rating; 0 if it is dead.
  double speed(Cable cable) const;
  /// How many cables are slow or dead.
  int degraded_cables() const;
  /// What is left of a link: its live cables, and their bandwidth.
  Link working(const Fabric& fabric, int link) const;

  void slow_down(const Fabric& fabric, Cable cable, double factor);
  void slow_down(const Fabric& fabric, int link, double factor);

 private:
  std::map<int, std::vector<double>> speeds_;
};

enum class SwitchTier { leaf, spine, core };
template <>
inline constexpr auto names_of<SwitchTier> = spelled("leaf", "spine", "core");

/// A tier's cables, by the place that they go up from: a node, a leaf, a pod or a site.
int places_below(const Fabric& fabric, Tier tier);
std::vector<Cable> cables_above(const Fabric& fabric, Tier tier, int place);

/// A tier's switches are numbered as they are wired; those behind one vertex by their port or plane.
int switches_in(const Fabric& fabric, int switch_radix, SwitchTier tier);
std::vector<Cable> cables_of_switch(const Fabric& fabric, int switch_radix, SwitchTier tier, int number);
/// As degraded_links names it: "leaf 3", or "pod 0 at site 1".
std::string place_of_switch(const Fabric& fabric, int vertex);
/// The number of the first switch behind a vertex.
int first_switch_of(const Fabric& fabric, int switch_radix, SwitchTier tier, int vertex);

}  // namespace trainsim
