#pragma once

#include "models/evidence/measurements.hpp"
#include "models/limits.hpp"
#include "sim/input/files.hpp"
#include "sim/text/text.hpp"

namespace trainsim {

TrainingLog read_megatron_log(std::string_view text, const std::string& file);
std::vector<NcclTest> read_nccl_tests(std::string_view text, const std::string& file);

inline TrainingLog load_training_log(const std::string& path) {
  return read_megatron_log(read_text(path, limits::log_bytes), printable(path));
}
inline NcclLog load_nccl_log(const std::string& path) {
  return {printable(path), read_nccl_tests(read_text(path, limits::log_bytes), printable(path))};
}

}  // namespace trainsim
