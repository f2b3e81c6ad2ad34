#pragma once

#include "sim/study/run/run.hpp"

namespace trainsim {

/// One thing that an operator could improve, and what that is worth.
struct Lever {
  std::string name;
  std::string change;                 ///< In words.
  std::vector<std::string> settings;  ///< KEY=VALUE, as for --set.
  double goodput = 0;
  double gain = 0;
  Dollars saved{};  ///< On the same work. What the change itself costs is not taken off.
};

/// Loads the scenario with these settings on top.
using SettingsLoader = std::function<Scenario(const std::vector<std::string>& settings)>;

/// Each lever that applies to the job, alone, with the best first. `trials` are the job's as it is.
std::vector<Lever> try_levers(const PreparedRun& run, const Trials& trials, Seconds work,
                              const SettingsLoader& load, const StudyOptions& options);

}  // namespace trainsim
