#include "sim/formats/platform/xml.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

static Action declare_platform(Flags& flags) {
  const auto input = flags.platform();
  const auto& output = flags.output("-o,--output", "FILE.xml", "Write the SimGrid platform file");
  return [&, input](const StudyOptions& /*options*/) {
    Reading reading;
    const Platform platform = input.platform(reading);
    if (output) write_output(*output, write_platform_xml(platform, reading));
    return platform_study(platform, reading);
  };
}

const Command platform_command("platform", "Print the bill of materials, and write the SimGrid platform",
                               "platforms/h100-4096.yaml -o cluster.xml", declare_platform);

}  // namespace trainsim
