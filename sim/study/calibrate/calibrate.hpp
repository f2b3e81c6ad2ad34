#pragma once

#include "sim/study/study.hpp"

namespace trainsim {

struct Measurements {
  std::vector<NcclLog> nccl_logs;
  std::optional<TrainingLog> training_log;
};

/// With its values as a scenario has them.
struct FittedKey {
  std::string key, before, after;
};

struct CalibrateResult : Remarks {
  struct Fit {
    double error_before = 0, error_after = 0;
  };
  std::vector<FittedKey> fitted;
  int tests = 0;
  Fit collectives, step;
  std::optional<TrainingLog> training_log;
  std::string output;
};

/// `trainsim calibrate`.
CalibrateResult calibrate_study(const LoadedScenario& loaded, const Measurements& measurements,
                                const StudyOptions& options);

}  // namespace trainsim
