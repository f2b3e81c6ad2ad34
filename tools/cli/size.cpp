#include "models/limits.hpp"
#include "sim/input/scenario/readers.hpp"
#include "sim/output/yaml/scenarios.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

/// A map with the one key that a flag gives.
static Section given_by_flag(const std::string& key, const std::string& value, Reading& reading) {
  const Place place = Place::of_flag("--" + key);
  Tree tree = Tree::map(place);
  tree.set(key, value.starts_with('{') ? parse_yaml(value, place.source) : Tree::scalar(value, place));
  return {tree, "", reading};
}

static Action declare_size(Flags& flags) {
  const auto& parameters =
      flags.value("--params", "COUNT", "Parameters, such as 70B", between(parse_count, "1M", "1000T"));
  const auto& model = flags.text("--model", "MODEL", "Or a model's name or config.json");
  const auto& tokens = flags.value("--tokens", "COUNT", "Tokens to train on, such as 15T",
                                   between(parse_count, "1M", "1e20"), true);
  const auto& gpus = flags.value("--gpus", "N", "GPUs to train on", whole(1, limits::gpus));
  const auto& deadline = flags.value("--deadline", "TIME", "Or the time allowed, such as 47d",
                                     between(parse_duration, "1s", "100y"));
  const auto& gpu = flags.text("--gpu", "GPU", "Default: h100-sxm");
  const auto& mfu = flags.value("--mfu", "SHARE", "Default: 40%", between(parse_share, "1%", "100%"));
  const auto& goodput = flags.value("--goodput", "SHARE", "Default: 95%", between(parse_share, "1%", "100%"));
  const auto& output = flags.output("-o,--output", "FILE.yaml", "Write the starter scenario");
  return [&](const StudyOptions& /*options*/) {
    require_one_of(parameters.has_value(), model.has_value(), "--params and --model");
    require_one_of(gpus.has_value(), deadline.has_value(), "--gpus and --deadline");
    Reading reading;
    SizeQuestion question{parameters, {}, *tokens, gpus, deadline};
    question.mfu = mfu.value_or(question.mfu);
    question.goodput = goodput.value_or(question.goodput);
    if (Section given = given_by_flag("model", model.value_or(""), reading); model)
      question.model = read_model(given);
    Section given = given_by_flag("gpu", gpu.value_or("h100-sxm"), reading);
    question.gpu = read_gpu(given);
    question.failures = read_failures(given);
    question.platform_of = [&](int nodes) {
      return load_platform(with_assignments(given.tree(), {fmt::format("nodes={}", nodes)}), reading);
    };

    SizeAnswer answer{size_study(question), ""};
    answer.warnings.insert(answer.warnings.begin(), reading.warnings.begin(), reading.warnings.end());
    answer.notes.insert(answer.notes.begin(), reading.notes.begin(), reading.notes.end());
    answer.starter_yaml = as_starter(answer, gpu.value_or("h100-sxm"), model);
    if (output) write_output(*output, answer.starter_yaml);
    return answer;
  };
}

const Command size_command("size", "Make a first estimate from 6ND", "--params 70B --tokens 15T --gpus 4096",
                           declare_size);

}  // namespace trainsim
