#include "tools/cli/command.hpp"

namespace trainsim {

static Action declare_show(Flags& flags) {
  return [input = flags.input()](const StudyOptions& /*options*/) {
    return load_scenario(input.scenario()).reading;
  };
}

const Command show_command("show", "Print every resolved value and where it came from",
                           "scenarios/llama3-405b.yaml", declare_show);

}  // namespace trainsim
