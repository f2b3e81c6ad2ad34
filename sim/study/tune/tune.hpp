#pragma once

#include <map>

#include "sim/keys/grid.hpp"
#include "sim/study/run/run.hpp"

namespace trainsim {

/// One thing that an operator could improve, and what that is worth.
struct Lever {
  std::string name;
  std::string change;  ///< In words.
  Changes settings;
  double goodput = 0;
  double gain = 0;
  Dollars saved{};  ///< On the same work. What the change itself costs is not taken off.
};

/// Loads the scenario with these settings on top.
using SettingsLoader = std::function<Scenario(const Changes& settings)>;

/// Each lever that applies to the job, alone, with the best first. `trials` are the job's as it is.
std::vector<Lever> try_levers(const PreparedRun& run, const Trials& trials, Seconds work,
                              const SettingsLoader& load, const StudyOptions& options);

/// An empty list stands for the scenario's own value.
struct TuneChoices {
  std::vector<std::optional<Delay>> restarts;  ///< An empty one is `auto`.
  std::vector<Spares> spares;
};

/// A way to run the job, and what the baseline's work takes that way.
struct TuneOption {
  std::string name;
  Seconds restart;
  std::optional<int> spares;
  Seconds interval;
  Spread<double> goodput;
  double gpu_hours;
  Dollars price;
};

struct TunedOption : TuneOption {
  Seconds young_daly_interval, flat_from, flat_to;
  std::map<Seconds, Spread<double>> curve{};
};

struct TuneResult : Remarks, Inputs {
  TuneOption baseline{};
  Seconds stall;
  std::vector<TunedOption> options;
  std::vector<Lever> levers;  ///< The best first.
};

/// Loads a point of the grid, with more changes on top.
using TuneLoader = std::function<LoadedScenario(int point, const Changes& settings)>;

/// `trainsim tune`.
TuneResult tune_study(const Grid& grid, const TuneLoader& load, const TuneChoices& choices,
                      const StudyOptions& options);

}  // namespace trainsim
