#pragma once

#include "models/plan.hpp"
#include "sim/formats/yaml/section.hpp"

namespace trainsim {

/// A plan, and the scenarios that it stands for.
class PlanFile {
 public:
  explicit PlanFile(const Tree& tree);

  /// With no `load`, which needs the engine.
  const Plan& plan() const { return plan_; }
  Tree scenario_of(const SizedWork& sized) const;
  /// With what the plan chose written out. `chosen` is that scenario after the choices.
  Tree scenario_of(const SizedWork& sized, const WorkChoices& choices, const Scenario& chosen) const;
  /// All that was read, with each file under a key that says it may be one.
  Tree contents() const;

 private:
  struct Option {
    std::string key;  ///< Of a scenario.
    std::vector<Tree> values;
  };
  /// An offer's changes to every piece of work, in order.
  struct OfferValues {
    std::vector<std::pair<std::string, Tree>> values;
    Tree blueprint{};  ///< Null for an XML platform.
  };

  void read_work(Section& root);
  void read_step_times(Section& entry, Work& work);
  Tree read_scenario_of(Section& entry, const Work& work);
  void read_options(Section& root);
  void read_candidates(Section& root);
  void add_offer(const Tree& candidate, Seconds lead_time, int combination);
  void read_uncertain(Section& root);

  Tree tree_;
  Plan plan_;
  std::vector<Tree> work_;
  std::vector<Option> options_;
  int combinations_ = 1;
  std::vector<OfferValues> offers_;
};

}  // namespace trainsim
