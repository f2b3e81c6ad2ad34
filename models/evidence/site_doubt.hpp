#pragma once

#include "models/deployment.hpp"

namespace trainsim {

/// The logarithms of how far the step moves at the best and the worst site in twenty.
struct SiteDoubt {
  double faster = 0;
  double slower = 0;
  bool operator==(const SiteDoubt&) const = default;
};

/// From what is not known of the network. `leaves_leaf` is whether the job's traffic crosses between
/// switches.
SiteDoubt doubt_of_site(const Deployment& deployment, bool leaves_leaf);

}  // namespace trainsim
