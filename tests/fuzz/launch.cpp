#include "sim/formats/launch/readers.hpp"
#include "sim/formats/launch/translation.hpp"
#include "tests/fuzz/target.hpp"

void trainsim::parse_fuzzed(const std::string& text) {
  if (const auto arguments = read_launch_file(text, "fuzzed"))
    import_job({{*arguments}, {}, 64, Tree::map({})});
}
