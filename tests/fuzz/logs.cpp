#include "sim/formats/logs/megatron.hpp"
#include "sim/formats/logs/nccl_tests.hpp"
#include "tests/fuzz/target.hpp"

void trainsim::parse_fuzzed(const std::string& text) {
  if (contains(text, "elapsed")) {
    read_megatron_log(text, "fuzzed");
  } else {
    read_nccl_tests(text, "fuzzed");
  }
}
