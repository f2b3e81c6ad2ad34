#pragma once

#include "models/evidence/measurements.hpp"
#include "models/limits.hpp"
#include "sim/formats/files/files.hpp"
#include "sim/formats/launch/arguments.hpp"
#include "sim/text/text.hpp"

namespace trainsim {

/// A log of Megatron-LM, Megatron-Bridge, NeMo or torchtitan.
struct TrainingLog {
  Arguments arguments;            ///< Of its last run, as far as it tells them.
  std::vector<LoggedSteps> runs;  ///< Those that have more than their first report.
};

using LineReader = std::function<void(std::string_view)>;

/// `read` hands over each line.
TrainingLog read_training_log(const std::function<void(const LineReader&)>& read, const std::string& file);
std::vector<NcclTest> read_nccl_tests(std::string_view text, const std::string& file);

inline TrainingLog load_training_log(const std::string& path) {
  return read_training_log(
      [&](const LineReader& take) { read_lines(path, limits::training_log_bytes, take); }, printable(path));
}

inline NcclLog load_nccl_log(const std::string& path) {
  return {printable(path), read_nccl_tests(read_text(path, limits::log_bytes), printable(path))};
}

}  // namespace trainsim
