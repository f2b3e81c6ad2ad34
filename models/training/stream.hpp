#pragma once

#include <algorithm>
#include <optional>
#include <variant>
#include <vector>

#include "models/collectives/tuner.hpp"
#include "models/training/rank_groups.hpp"

// A pass as a GPU sees it. The host launches kernels on the compute stream, and transfers on streams of their
// own.

namespace trainsim {

/// Kernels that follow each other with nothing else to wait for.
struct Kernels {
  Seconds busy{};
  Seconds redone{};     ///< The part of that which is recomputation.
  Seconds launching{};  ///< The host's time.
  Seconds from_rest{};  ///< From the first launch until an idle GPU has run them all.

  Kernels then(const Kernels& next) const {
    return {busy + next.busy, redone + next.redone, launching + next.launching,
            std::max(from_rest + next.busy, launching + next.from_rest)};
  }
};

/// The bandwidth of the library that runs a collective, over that of the job's others.
struct Efficiency {
  double inside_domain = 1;
  double between_domains = 1;
  bool has_one_rail = false;

  double on(const GroupShape& shape) const {
    if (!shape.crosses_network()) return inside_domain;
    return between_domains / (has_one_rail ? shape.rails : 1);
  }
  bool operator==(const Efficiency&) const = default;
};

/// Collectives of one size, back to back; or without a role, a copy to or from the host.
struct Transfer {
  std::optional<Role> role;
  Collective collective;
  int count = 1;
  Efficiency efficiency{};

  bool operator==(const Transfer&) const = default;
};

/// What kernels lose to traffic: `slowdown` for each second in which both run. They fill `busy_share` of
/// `span`.
inline Seconds lost_to_overlap(Seconds span, Seconds traffic, double slowdown, double busy_share = 1) {
  return std::min(span, traffic) * busy_share * slowdown;
}

/// The transfer depends on the kernels before this...
struct Start {
  int transfer;
};
/// ...and the kernels after this depend on it.
struct Wait {
  int transfer;
  Seconds beside{};         ///< The kernels since its start.
  double interference = 0;  ///< What is lost for each second in which both run.

  Seconds lost(Seconds transferring) const { return lost_to_overlap(beside, transferring, interference); }
};
/// The host needs a value from the GPU, and loses its lead.
struct HostWait {};

using StreamOp = std::variant<Kernels, Start, Wait, HostWait>;
using Stream = std::vector<StreamOp>;

/// When each has done all that it was given so far.
struct Clocks {
  Seconds gpu;
  Seconds host;

  /// `pace` stretches the kernels. Returns the GPU's wait for launches.
  Seconds run(const Kernels& kernels, double pace) {
    const Seconds unhindered = gpu + kernels.busy * pace;
    gpu = std::max(unhindered, host + kernels.from_rest);
    host += kernels.launching;
    return gpu - unhindered;
  }
  void meet() { host = std::max(host, gpu); }
};

}  // namespace trainsim
