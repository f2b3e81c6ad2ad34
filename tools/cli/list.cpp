#include "sim/formats/yaml/reuse.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

static Result list_names(const StudyOptions& /*options*/) {
  Catalogue catalogue;
  for (const Presets presets : {Presets::gpus, Presets::models, Presets::software, Presets::failures,
                                Presets::recovery, Presets::schedulers}) {
    Catalogue::Kind& kind =
        catalogue.kinds.emplace_back(Catalogue::Kind{name_of(presets), preset_names(presets)});
    for (const std::string& name : kind.names) kind.descriptions.push_back(preset_summary(presets, name));
  }
  catalogue.kinds.insert(catalogue.kinds.end(), {{"topologies", names_in(topologies())},
                                                 {"schedules", names_in(schedules())},
                                                 {"algorithms", names_in(algorithms())},
                                                 {"effects", names_in(effects())},
                                                 {"examples", example_names("scenarios")},
                                                 {"example_platforms", example_names("platforms")}});
  return catalogue;
}

const Command list_command("list", "Print the built-in names", "",
                           [](Flags& /*flags*/) { return Action(list_names); });

}  // namespace trainsim
