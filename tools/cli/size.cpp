#include "models/limits.hpp"
#include "sim/formats/scenario/readers.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

/// `given` has the keys that flags gave.
static Tree starter_of(const SizeResult& size, const Tree& given) {
  const Model& guess = size.starter.model;
  const std::string model =
      fmt::format("{{layers: {}, hidden: {}, heads: {}, kv_heads: {}, ffn: {}, vocab: {}}}", guess.layers,
                  guess.hidden, guess.heads, guess.kv_heads, guess.ffn, guess.vocab);
  const Training& training = size.starter.training;
  return merge(
      parse_yaml(fmt::format("{{platform: {{gpu: null, nodes: {}}}, model: {}, training: {{sequence_length: "
                             "{}, global_batch: {}, tokens: {:g}}}, parallelism: auto}}",
                             size.nodes, size.question.model ? "null" : model, training.sequence_length,
                             training.global_batch, size.question.tokens),
                 Place::in({"the starter scenario"}).source),
      given);
}

/// It grows by NVLink domains, which for most GPUs is finer than racks.
static Tree plan_of(const SizeResult& size, Tree starter, bool has_goodput) {
  const Place place = Place::in({"the starter scenario"});
  const UsualNode& node = size.question.gpu.node;
  Tree platform = with_changes(
      *starter.find("platform"),
      {{"nodes", "null"}, {"power.nodes_per_rack", std::to_string(ceil_div(node.nvlink_domain, node.gpus))}});
  starter.erase("platform");
  starter.erase("name");
  if (has_goodput) starter = with_changes(starter, {{"failures", "null"}, {"failures", "none"}});
  Tree plan = Tree::map(place);
  plan.set("work.training", starter);
  plan.set("candidates.cluster", platform);
  return plan;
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
  const auto& mfu = flags.value("--mfu", "SHARE", "Default: what the starter scenario reaches",
                                between(parse_share, "1%", "100%"));
  const auto& goodput = flags.value("--goodput", "SHARE", "Default: likewise; with --mfu, 95%",
                                    between(parse_share, "1%", "100%"));
  const auto& set =
      flags.list("--set", "KEY=VALUE", "A key of the starter scenario, such as training.precision=fp8");
  const auto& output = flags.output("-o,--output", "FILE.yaml", "Write the starter scenario");
  return [&](const StudyOptions& options) {
    require_one_of(parameters.has_value(), model.has_value(), "--params and --model");
    require_one_of(gpus.has_value(), deadline.has_value(), "--gpus and --deadline");
    Reading reading;
    SizeQuestion question{parameters, {}, *tokens, gpus, deadline};
    question.mfu = mfu.value_or(question.mfu);
    question.goodput = goodput.value_or(question.goodput);
    Tree given = Tree::map(Place::of_flag("--set"));
    given.set("platform.gpu", given_by("--gpu", gpu.value_or("h100-sxm")));
    if (model) given.set("model", given_by("--model", *model));
    given = with_assignments(given, set);
    for (const char* key :
         {"platform.nodes", "training.tokens", "training.steps", "training.duration", "training.phases"}) {
      if (given.at_path(key) != nullptr)
        throw InputError("--set {}: size has flags for the size and the work. Use --gpus and --tokens.", key);
    }
    Section root(given, "", reading);
    Section platform = root.section("platform");
    question.gpu = read_gpu(platform);
    if (model) {
      const Job job{{}, read_workload(root, question.gpu)};
      if (job.is_transformer()) question.model = job.model();
      if (!job.is_transformer())
        throw InputError("--model: size needs a transformer. Name one, or give --params.");
    }
    question.has_batch = given.at_path("training.global_batch") != nullptr;
    question.failures = read_failures(root);
    if (const Tree* length = given.at_path("training.sequence_length"))
      question.sequence_length = static_cast<int>(
          std::clamp(plain_number(length->text).value_or(question.sequence_length), 1.0, 1e9));
    question.platform_of = [&](int nodes) {
      return load_platform(with_changes(platform.tree(), {{"nodes", std::to_string(nodes)}}), reading);
    };
    const auto load_starter = [&](const SizeResult& size) { return load_scenario(starter_of(size, given)); };

    std::optional<PlanFile> file;
    const auto load_its_plan = [&](const SizeResult& size) {
      return load_plan(file.emplace(plan_of(size, starter_of(size, given), goodput.has_value())));
    };

    SizeAnswer answer{
        mfu ? size_study(question)
            : simulated_size_study(question, goodput.has_value(), {load_starter, load_its_plan}, options),
        ""};
    if (!set.empty()) load_starter(answer);
    answer.warnings.insert(answer.warnings.begin(), reading.warnings.begin(), reading.warnings.end());
    answer.notes.insert(answer.notes.begin(), reading.notes.begin(), reading.notes.end());
    answer.starter_yaml =
        as_scenario(starter_of(answer, given), output.value_or("starter.yaml"),
                    model ? std::vector<std::string>()
                          : std::vector<std::string>{"The model is a guess, in Llama's proportions."});
    if (output) write_output(*output, answer.starter_yaml);
    return answer;
  };
}

const Command size_command("size", "Make a first estimate, and a scenario to start from",
                           "--params 70B --tokens 15T --gpus 4096", declare_size);

}  // namespace trainsim
