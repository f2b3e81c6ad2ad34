#pragma once

#include <map>

#include "sim/study/decision/plan/work.hpp"

namespace trainsim {

/// A change to a plan, to see whether it changes the choice.
struct WhatIf {
  std::string candidate{};  ///< Empty if it is to every candidate.
  std::string key{};        ///< Of a scenario: an input that is multiplied by `factor`. Or else the step is.
  double factor = 1;
  std::optional<std::string> software{};  ///< In place of the written stack.
};

/// Whether that is all that they differ in, so that the same layouts are worth trying on both.
bool differ_in_fabric_or_prices(const Offer& first, const Offer& second);

/// A size at which to read an offer before its own is known.
std::optional<int> probed_nodes(const Offer& offer);

/// Builds one offer at any size, and remembers the work that it has run.
class DesignBuilder {
 public:
  /// `first_offer` is the first of its candidate.
  DesignBuilder(const Plan& plan, int offer, int first_offer)
      : plan_(plan), offer_(offer), first_offer_(first_offer) {}

  const Plan& plan() const { return plan_; }
  const Offer& offer() const { return plan_.offers[offer_]; }
  SizedWork sized(int work, std::optional<int> nodes, const WhatIf& change = {}) const;

  /// With no work on it. Throws if the platform cannot be built.
  PlannedDesign priced(std::optional<int> nodes, const WhatIf& change = {},
                       const StoreSize& store = {}) const;
  /// With its store, and its work unless that cannot run. It has no prospects yet.
  PlannedDesign built(int nodes, const WhatIf& change, const StudyOptions& options);
  /// What a change of an input would do to a design, with its layouts kept.
  /// What it does to the time is simulated, unless `slower` gives that.
  Shift shift_by(const PlannedDesign& design, const WhatIf& change, const StudyOptions& options,
                 std::optional<double> slower = {}) const;

  /// Its searches start from those for a design of the same work on much the same hardware.
  void learn_from(const PlannedDesign& design, const std::optional<std::string>& software = {});
  /// From now on, a congested step is checked against the long way.
  void check_shortcuts() { checks_shortcuts_ = true; }

 private:
  /// All that a run of work depends on.
  using RunKey =
      std::tuple<int, int, bool, std::optional<Bandwidth>, std::optional<std::string>, std::string, double>;

  SizedWork changed(SizedWork sized, const WhatIf& change) const;
  WorkRun run(const SizedWork& sized, int held_gpus, const StudyOptions& options);
  void add_work(PlannedDesign& design, const Scenario& whole, int index, const WhatIf& change,
                const StudyOptions& options);

  const Plan& plan_;
  int offer_;
  int first_offer_;
  bool checks_shortcuts_ = false;
  std::map<RunKey, WorkRun> runs_;
  std::map<std::pair<int, std::optional<std::string>>, Experience> experience_;  ///< By work and software.
};

}  // namespace trainsim
