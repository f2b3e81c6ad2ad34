#include "sim/input/logs/logs.hpp"

#include "tests/fuzz/target.hpp"

void trainsim::parse_fuzzed(const std::string& text) {
  if (contains(text, "elapsed")) {
    read_megatron_log(text, "fuzzed");
  } else {
    read_nccl_tests(text, "fuzzed");
  }
}
