#include "tools/cli/command.hpp"

namespace trainsim {

static Action declare_show(Flags& flags) {
  const auto input = flags.input();
  const bool& as_yaml =
      flags.toggle("--yaml", "Print it as one file, with its bases, blueprint and model written out");
  return [&, input](const StudyOptions& /*options*/) -> Answer {
    const Tree scenario = input.scenario();
    Reading reading = load_scenario(scenario).reading;
    if (as_yaml) return Verbatim{as_scenario(with_files_inlined(scenario), "job.yaml", {})};
    return Result(std::move(reading));
  };
}

const Command show_command("show", "Print every resolved value and where it came from",
                           "scenarios/llama3-405b.yaml", declare_show);

}  // namespace trainsim
