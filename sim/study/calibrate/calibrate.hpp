#pragma once

#include "sim/keys/key.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

/// A run in a log, as the job that the log says it was.
struct LoggedRun {
  Deployment deployment;
  LoggedSteps steps;
};

struct Measurements : Remarks {
  std::vector<NcclLog> nccl_logs;
  std::vector<LoggedRun> runs;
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
  struct FittedRun : Fit {
    LoggedSteps steps;
  };
  Fit collectives;
  std::vector<FittedRun> runs;
  std::vector<CalibratedRun> calibration;  ///< Of the runs that were fitted.
  std::string output;
};

/// Records what `fit` makes of some rows.
void fit_keys(CalibrateResult& result, const std::string& path, const Keys& keys,
              const std::function<void()>& fit);

/// Fits the software's profile to the runs, as far as they tell its parts apart.
void fit_software(CalibrateResult& result, const Scenario& scenario, const std::vector<LoggedRun>& runs,
                  const StudyOptions& options);

/// `trainsim calibrate`.
CalibrateResult calibrate_study(const LoadedScenario& loaded, const Measurements& measurements,
                                const StudyOptions& options);

}  // namespace trainsim
