#pragma once

#include <nlohmann/json.hpp>

#include "sim/library/load.hpp"
#include "tools/accuracy/fit.hpp"

// The measurements in tools/accuracy/data, and trainsim's predictions of them.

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
Tree tree_of(const Json& json);

Predictions kernel_times();
void refit_kernels();
Predictions collective_times();
/// Against one switch, beside a packet-level simulator's.
Predictions congested_slowdowns();

}  // namespace trainsim
