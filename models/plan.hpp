#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/scenario.hpp"

namespace trainsim {

// What a buyer asks: which cluster does this work within these limits.

enum class Goal { cheapest, fastest };
template <>
inline constexpr auto names_of<Goal> = spelled("cheapest", "fastest");

/// An assumption.
inline constexpr double usual_confidence = 0.9;

struct Limits {
  std::optional<Dollars> budget;
  std::optional<Watts> power;
  std::optional<Seconds> deadline;
  double confidence = usual_confidence;  ///< The least odds of meeting the deadline.
};

struct Work {
  std::string name;
  std::optional<int> gpus{};  ///< Empty if it takes the whole cluster.
  int count = 1;
  std::map<std::string, Seconds> step_times{};  ///< That vendors measured, by candidate.
  bool keeps_its_batch = false;
};

/// GPUs that are kept from the work, from the delivery on.
struct Hold {
  int gpus = 0;
  Seconds duration;
};

/// One candidate with one choice of the options.
struct Offer {
  std::string name;  ///< Fit for a folder.
  std::string candidate;
  Changes options{};  ///< Those that have several values.
  bool has_nodes = false;
  int sites = 1;
  Seconds lead_time{};
};

/// Nine times in ten, the input is within a factor of 1 + `share` of what is written.
struct UncertainInput {
  std::string name;       ///< As the user wrote it.
  std::string key;        ///< Of a scenario.
  std::string candidate;  ///< Empty if it is every candidate's.
  double share = 0;
};

/// What a plan chose for one piece of work.
struct WorkChoices {
  std::vector<LayoutChoice> layouts{};  ///< Of each phase.
  std::optional<int> spare_nodes{};
  std::optional<Seconds> step_time{};

  void apply_to(Scenario& scenario) const {
    for (std::size_t phase = 0; phase < layouts.size(); ++phase)
      scenario.phases[phase].settle(layouts[phase]);
    if (step_time) scenario.main().step_time = step_time;
    if (spare_nodes) scenario.recovery.spares = {Spares::Kind::nodes, 1.0 * *spare_nodes};
  }
};

/// What a plan chose for the checkpoint store. What is empty is the candidate's own.
struct StoreSize {
  std::optional<Bandwidth> bandwidth{};
  std::optional<Bytes> capacity{};
};

/// One piece of work on one offer.
struct SizedWork {
  int offer = 0;
  int work = 0;
  std::optional<int> nodes{};  ///< Empty for the offer's own.
  bool is_alone = false;       ///< On a part of the cluster, as a platform of its own.
  StoreSize store{};
  /// In place of the written stack. An empty name is the default one.
  std::optional<std::string> software{};
  std::optional<Setting> varied{};  ///< An input...
  double factor = 1;                ///< ...and what it is multiplied by.
};

struct Plan {
  std::string name;
  Goal goal = Goal::cheapest;
  Limits limits;
  std::vector<Work> work;
  std::vector<std::pair<std::string, Hold>> holds;  ///< With their names.
  std::vector<Offer> offers;
  std::vector<UncertainInput> uncertain;
  std::vector<std::string> software;  ///< The built-in stacks.
  Reading reading;
  std::function<LoadedScenario(const SizedWork&)> load;
};

}  // namespace trainsim
