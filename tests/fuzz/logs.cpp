#include "sim/formats/logs/logs.hpp"

#include "sim/formats/launch/translation.hpp"
#include "tests/fuzz/target.hpp"

void trainsim::parse_fuzzed(const std::string& text) {
  const auto read = [&](const LineReader& take) { std::ranges::for_each(split(text, '\n'), take); };
  translate(read_training_log(read, "fuzzed").arguments, Tree::map({}));
  read_nccl_tests(text, "fuzzed");
}
