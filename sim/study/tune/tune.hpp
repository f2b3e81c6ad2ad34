#pragma once

#include <map>

#include "sim/keys/grid.hpp"
#include "sim/study/run/run.hpp"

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
};

/// `trainsim tune`. `load` takes a point of the grid.
TuneResult tune_study(const Grid& grid, const DesignLoader& load, const TuneChoices& choices,
                      const StudyOptions& options);

}  // namespace trainsim
