#include "models/limits.hpp"
#include "sim/input/files.hpp"
#include "sim/output/xml/platform_xml.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

static Action declare_import(Flags& flags) {
  const auto& files = flags.files("FILE", "topology.conf, topology.yaml, or the output of ibnetdiscover");
  const auto& set =
      flags.list("--set", "KEY=VALUE", "A blueprint key that the file cannot tell, such as gpus_per_node=4");
  const auto& gpu = flags.text("--gpu", "GPU", "Default: h100-sxm");
  const auto& output = flags.output("-o,--output", "FILE.xml", "The platform file to write");
  return [&](const StudyOptions& /*options*/) {
    Survey survey = read_survey(read_text(files[0], limits::list_bytes), printable(files[0]));
    Tree settings = Tree::map(Place::in({survey.file}));
    if (gpu) settings.set("gpu", Tree::scalar(*gpu, Place::of_flag("--gpu")));
    Reading reading;
    const Platform platform = complete_platform(std::move(survey), with_assignments(settings, set), reading);
    if (output) write_output(*output, write_platform_xml(platform, reading));
    return platform_study(platform, reading);
  };
}

const Command import_command("import", "Make a platform from Slurm's topology or ibnetdiscover",
                             "topology.conf --gpu h100-sxm -o cluster.xml", declare_import);

}  // namespace trainsim
