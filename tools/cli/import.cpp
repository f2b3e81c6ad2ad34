#include <re2/re2.h>

#include "models/limits.hpp"
#include "sim/formats/launch/translation.hpp"
#include "sim/formats/platform/xml.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

static PlatformResult import_topology(const std::string& file, const Tree& settings,
                                      const Flags::Text& output) {
  Survey survey = read_survey(read_text(file, limits::list_bytes), printable(file));
  Reading reading;
  const Platform platform = complete_platform(std::move(survey), settings, reading);
  if (output) write_output(*output, write_platform_xml(platform, reading));
  return platform_study(platform, reading);
}

static JobImport import_settings(const JobSources& sources, const Flags::Text& output) {
  ImportedJob job = import_job(sources);
  const LoadedScenario loaded = load_scenario(job.scenario);
  check_against_log(job, loaded.scenario);
  std::vector<std::string> comments;
  for (const Arguments& file : sources.files) comments.push_back(fmt::format("Imported from {}.", file.file));
  comments.insert(comments.end(), job.not_modelled.begin(), job.not_modelled.end());
  Tree unnamed = job.scenario;
  if (const Tree* name = unnamed.find("name");
      name != nullptr && name->place.source->origin == Origin::assumed)
    unnamed.erase("name");
  JobImport result{job,
                   loaded.scenario.main().job.layout.gpus(),
                   loaded.scenario.main().open.layout ? "a layout left open"
                                                      : loaded.scenario.main().job.choice().in_words(),
                   job.not_modelled,
                   as_scenario(unnamed, output.value_or("job.yaml"), comments),
                   output};
  result.take_warnings(loaded.reading);
  if (output) write_output(*output, result.scenario);
  return result;
}

static bool is_a_scenario(const std::string& file) {
  return RE2::PartialMatch(lowercase(read_text(file, limits::list_bytes)),
                           R"re((?m)^[\s{"]*(platform|training|base)"?\s*:)re");
}

static Action declare_import(Flags& flags) {
  constexpr int most_files = 16;
  const auto& files = flags.files(
      "FILE", "A job's log, flags, YAML, TOML or JSON, with any scenario that they adjust; or a topology",
      most_files);
  const auto& set = flags.list(
      "--set", "KEY=VALUE", "A key that the file cannot tell, such as model.vocab=128256 or gpus_per_node=4");
  const auto& gpu = flags.text("--gpu", "GPU", "Default: h100-sxm");
  const auto& gpus = flags.value("--gpus", "N", "For a job: how many it runs on", whole(1, limits::gpus));
  const auto& model =
      flags.text("--model", "MODEL", "For a job: a name or a config.json, for what the file leaves out");
  const auto& output = flags.output("-o,--output", "FILE", "The scenario, or the XML platform, to write");
  return [&](const StudyOptions& /*options*/) -> Result {
    JobSources sources{{}, {}, gpus, Tree::map(Place::in({printable(files[0])})), set};
    if (gpu) sources.given.set("platform.gpu", given_by("--gpu", *gpu));
    if (model) sources.given.set("model", given_by("--model", *model));
    for (const std::string& file : files) {
      if (std::optional<Arguments> arguments = load_arguments(file)) {
        sources.files.push_back(*std::move(arguments));
      } else if (files.size() > 1 && !sources.base.is_map() && is_a_scenario(file)) {
        sources.base = load_scenario_tree(file);
      } else if (files.size() > 1 || gpus || model) {
        throw InputError(
            "{}: has no settings of a job. Give a Megatron log with its arguments, its flags, or the file of "
            "Megatron-Bridge, torchtitan or DeepSpeed.",
            file);
      }
    }
    if (!sources.files.empty()) return import_settings(sources, output);
    Tree blueprint = Tree::map(sources.given.place);
    if (gpu) blueprint.set("gpu", given_by("--gpu", *gpu));
    return import_topology(files[0], with_assignments(blueprint, set), output);
  };
}

const Command import_command("import",
                             "Make a scenario from a job's log or settings, or a platform from a topology",
                             "train.log --gpu h100-sxm -o job.yaml", declare_import);

}  // namespace trainsim
