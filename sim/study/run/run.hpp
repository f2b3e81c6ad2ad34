#pragma once

#include "sim/study/run/long_run.hpp"

namespace trainsim {

/// `trainsim run`.
RunOutcome run_study(const LoadedScenario& loaded, const StudyOptions& options);
RunOutcome run_study(const PreparedRun& run, const Reading& reading, const StudyOptions& options);

}  // namespace trainsim
