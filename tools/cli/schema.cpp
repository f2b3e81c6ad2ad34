#include "sim/report/json/json.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

const Command schema_command("schema", "Print a scenario's JSON Schema, for editors",
                             "> trainsim.schema.json", [](Flags& /*flags*/) -> Action {
                               return [](const StudyOptions& /*options*/) {
                                 return Verbatim{scenario_schema() + "\n"};
                               };
                             });

}  // namespace trainsim
