#pragma once

#include <nlohmann/json.hpp>

#include "sim/library/load.hpp"
#include "tools/accuracy/fit.hpp"

// The published measurements in tools/accuracy/data, and trainsim's predictions of them.
namespace trainsim {

using Json = nlohmann::ordered_json;

struct Prediction {
  std::string group;
  std::string series;
  std::string name;
  double predicted;
  double measured;

  double error() const { return predicted / measured - 1; }
};

using Predictions = std::vector<Prediction>;

/// Of the series' mean absolute errors, so that a long series counts once.
struct Score {
  std::size_t cases = 0;
  std::size_t series = 0;
  double mean = 0;
  double median = 0;
  double p90 = 0;
  double worst = 0;
};

Score score_of(const Predictions& predictions);
Predictions in_group(Predictions predictions, const std::string& group);
std::vector<Json> read_data(const std::string& name);

struct StepCase {
  Json record;
  LoadedScenario loaded;
};

class StepCases {
 public:
  StepCases();

  const std::vector<StepCase>& cases() const { return cases_; }
  /// With the built-in values.
  Predictions step_times() const;
  /// Each series with the parameters refitted without it. `as_fitted` is from step_times.
  Predictions held_out_step_times(const Predictions& as_fitted) const;
  Predictions peak_memory() const;
  int not_fitting() const;
  void refit() const;

 private:
  Predictions simulate(const std::function<const Values&(std::size_t)>& values_of) const;
  std::vector<Observation> observe(const Predictions& simulated, const Values& values) const;

  Parameters parameters_;
  Values built_in_;
  std::vector<StepCase> cases_;
  std::vector<std::vector<std::size_t>> depends_on_;
};

Predictions kernel_times();
void refit_kernels();
Predictions collective_times();

std::string accuracy_page(const StepCases& steps, const Predictions& fitted, const Predictions& held_out);
std::string accuracy_plot(const Predictions& held_out);

}  // namespace trainsim
