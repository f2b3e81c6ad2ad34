#include "tools/cli/command.hpp"
#include "tools/web/server/server.hpp"

namespace trainsim {

static Action declare_serve(Flags& flags) {
  const auto& files = flags.files("FILE", "A scenario, a cluster file or a plan to start from", 1, false);
  const auto& port = flags.value("--port", "N", "Default: any free one", whole(0, 65535));
  return [&](const StudyOptions& /*options*/) {
    serve(files.empty() ? std::nullopt : std::optional(file_or_example(files[0])), port.value_or(0));
    return Verbatim();
  };
}

const Command serve_command("serve", "Serve a local page for asking what if", "llama3-405b", declare_serve);

}  // namespace trainsim
