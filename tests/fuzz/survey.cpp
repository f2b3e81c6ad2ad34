#include "sim/formats/survey/survey.hpp"

#include "tests/fuzz/target.hpp"

// Slurm's topologies, host lists and ibnetdiscover.
void trainsim::parse_fuzzed(const std::string& text) {
  std::vector<std::string> notes;
  build_from_survey(read_survey(text, "fuzzed"), {4, 8, 2, gigabyte_per_second, gigabyte_per_second}, 2,
                    notes);
}
