#pragma once

#include <optional>

#include "sim/study/study.hpp"

namespace trainsim {

struct Measurements {
  std::vector<std::string> nccl_logs;
  std::optional<std::string> training_log;
};

/// `trainsim calibrate`. The result's `fitted` lists each key with its old and its new value.
Json calibrate_study(const LoadedScenario& loaded, const Measurements& measurements,
                     const StudyOptions& options);

}  // namespace trainsim
