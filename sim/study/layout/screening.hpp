#pragma once

#include <optional>

#include "models/scenario.hpp"
#include "models/training/rehearsal.hpp"
#include "models/training/step_bound.hpp"

namespace trainsim {

/// Where the batch has moved, its times are for as many samples as the scenario's own batch has.
struct ScreenedLayout : LayoutChoice {
  int global_batch = 1;
  StepBound bound{};
  Seconds simulated = forever;

  Scenario applied_to(Scenario scenario) const;
  /// Raises its bound by a rehearsal, unless the step is too long for that to be quick.
  void tighten(const Scenario& scenario, std::span<const LoneCall> known);
};

struct Screening {
  std::vector<ScreenedLayout> fitting;  ///< The most promising, by their bound.
  std::optional<ScreenedLayout> leanest;
  double screened = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(fitting, leanest, screened);
  }
};

/// Bounds every layout that the scenario leaves open, without simulating any, and keeps those under
/// `ceiling`.
Screening screen_layouts(const Scenario& scenario, std::size_t keep, Seconds ceiling = forever);

}  // namespace trainsim
