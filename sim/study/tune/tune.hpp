#pragma once

#include <map>

#include "sim/keys/grid.hpp"
#include "sim/study/tune/levers.hpp"

namespace trainsim {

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

/// Loads a point of the grid, with more KEY=VALUE settings on top.
using TuneLoader = std::function<LoadedScenario(int point, const std::vector<std::string>& settings)>;

/// `trainsim tune`.
TuneResult tune_study(const Grid& grid, const TuneLoader& load, const TuneChoices& choices,
                      const StudyOptions& options);

}  // namespace trainsim
