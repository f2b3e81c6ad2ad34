#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/collectives/algorithm.hpp"
#include "models/training/software.hpp"

namespace trainsim {

/// Values that describe something, each scaled so that a difference of 1 is a telling one.
using Coordinates = std::vector<double>;

struct MeasuredRun {
  double error = 0;        ///< The logarithm of predicted over measured, with its source left out of the fit.
  double unexplained = 0;  ///< The part of that which the spread between sites does not cover.
  Coordinates regime;
};

/// One source's runs of one model. The names are only shown.
struct MeasuredSeries {
  std::string kind;
  std::string gpu;
  std::string software;
  Coordinates hardware;
  Coordinates stack;
  std::vector<std::string> traits;
  double most_gpus = 0;
  double most_parameters = 0;
  double longest_sequence = 0;
  std::vector<MeasuredRun> runs;
};

/// A run of the user's own, which the scenario's software was fitted to.
struct CalibratedRun {
  std::string gpu, software;
  double parameters = 0;  ///< The active ones.
  int sequence_length = 0, global_batch = 0, micro_batch = 0;
  Precision precision = Precision::bf16;
  int tensor = 0, context = 0, pipeline = 0, data = 0, expert = 0;
  Sharding sharding = Sharding::none;
  Seconds step_time;
  Seconds fitted_step_time;
};

/// One table of an nccl-tests log. What the log does not tell is empty or 0.
struct NcclTest {
  struct Row {
    Bytes size;
    Seconds time;  ///< Out of place.
  };

  int line = 0;
  std::vector<Op> ops;  ///< That it may be of. One, if the log tells.
  bool is_named = false;
  int ranks = 0;
  int nodes = 0;
  int groups = 1;       ///< Communicators that ran side by side. The ranks and nodes are those of one.
  std::string gpu;      ///< Its model, such as h100.
  std::string failure;  ///< Why it proves nothing, whatever its speed.
  bool has_footer = false;
  std::vector<Row> rows;
};

struct NcclLog {
  std::string file;
  std::vector<NcclTest> tests;
};

/// The steps of one run in a log.
struct LoggedSteps {
  std::string file;
  Seconds step_time;  ///< The mean of the steady reports. With `is_per_token`, of one token on one GPU.
  bool is_per_token = false;
  int steady = 0;
  int ignored = 0;  ///< Warm-up, checkpoint spikes and ramp-up.
};

}  // namespace trainsim
