#include "sim/report/json/json.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

static Action declare_schema(Flags& flags) {
  const auto& named = flags.files("KIND", "scenario (the default), plan or cluster", 1, false);
  return [&](const StudyOptions& /*options*/) {
    try {
      return Verbatim{schema_of(named.empty() ? FileKind::scenario : one_of<FileKind>(named[0])) + "\n"};
    } catch (const BadValue& error) {
      throw InputError("schema: {}", error.what());
    }
  };
}

const Command schema_command("schema",
                             "Print the JSON Schema of a scenario, a plan or a cluster file, for editors",
                             "plan > plan.schema.json", declare_schema);

}  // namespace trainsim
