#include "sim/formats/scenario/scenario.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/input_error.hpp"
#include "sim/formats/dates.hpp"
#include "sim/formats/limits.hpp"
#include "sim/formats/scenario/readers.hpp"

namespace trainsim {
namespace {

constexpr int format_version = 1;

void read_deadline(Section& keys, RunLength& length) {
  const auto parse = [&](std::string_view text) {
    if (!read_date(text).is_date()) return between(parse_duration, "1s", "100y")(text);
    if (!length.start)
      throw BadValue("a date needs training.start. Add that, or write a duration such as 60d.");
    const Seconds allowed = day * static_cast<double>((parse_date(text) - *length.start).count());
    if (allowed <= Seconds())
      throw BadValue(fmt::format("{} is not after training.start. Write a later date.", in_quotes(text)));
    return allowed;
  };
  length.deadline = keys.optional("deadline", parse);
}

RunLength read_length(Section& keys) {
  RunLength length;
  length.tokens = keys.optional("tokens", between(parse_count, "1", "1e20"));
  length.steps = keys.optional("steps", between(parse_count, "1", "1e12"));
  const auto window = between(parse_duration, "1s", "100y");
  length.duration = length.tokens || length.steps ? keys.optional("duration", window)
                                                  : keys.value_or("duration", window, "30d");
  if ((length.tokens && length.steps) || (length.duration && (length.tokens || length.steps))) {
    keys.fail(length.tokens ? "tokens" : "steps",
              "a run has one length. Keep one of duration, tokens and steps.");
  }
  length.start = keys.optional("start", parse_date);
  read_deadline(keys, length);
  if (length.deadline && length.duration)
    keys.fail(
        "deadline",
        "needs an amount of work to finish. Give training.tokens or training.steps in place of duration.");
  return length;
}

void read_training(Section& keys, Scenario& scenario) {
  Training& training = scenario.job.training;
  const bool is_measured = scenario.job.model.measured.has_value();
  const auto count = [&](const char* key, bool is_needed, const char* example) {
    return is_needed ? keys.required(key, whole(1, 1 << 30), example)
                     : keys.optional(key, whole(1, 1 << 30)).value_or(1);
  };
  scenario.step_time = keys.optional("step_time", between(parse_duration, "1us", "30d"));
  keys.mark_measured("step_time");
  scenario.length = read_length(keys);
  const bool needs_batch = scenario.has_model || scenario.length.tokens;
  training.sequence_length = count("sequence_length", needs_batch && !is_measured, "8192");
  if (is_measured && training.sequence_length > 1)
    keys.fail("sequence_length",
              "does not apply to a model given by time_per_sample, which counts samples. Remove it.");
  training.global_batch = count("global_batch", needs_batch, "2048");
  scenario.has_batch = keys.has("global_batch") && (keys.has("sequence_length") || is_measured);
  training.micro_batch = keys.value_or("micro_batch", whole(1, 1 << 24), "1");
  training.precision = keys.value_or("precision", one_of<Precision>, "bf16");
  if (scenario.platform->gpu.peak(training.precision) == FlopRate()) {
    keys.fail("precision",
              fmt::format("{} has no FP8 units. Use bf16 or fp16.", scenario.platform->gpu.name));
  }
  training.recompute = keys.value_or("recompute", one_of<Recompute>, "none");
  training.software = read_software(keys);
  training.expert_imbalance = keys.value_or("expert_imbalance", between(parse_ratio, "1", "1000"), "1");
  if (training.expert_imbalance > 1 && !scenario.job.model.moe)
    keys.fail("expert_imbalance", "the model has no experts. Remove it.");
  if (const auto& moe = scenario.job.model.moe; moe && training.expert_imbalance * moe->top_k > moe->experts)
    keys.fail("expert_imbalance", fmt::format("would send one expert more than every token. Keep it to {}.",
                                              show(1.0 * moe->experts / moe->top_k)));
  if (is_measured && training.precision == Precision::fp8)
    keys.fail("precision",
              "does not change a model given by time_per_sample. Measure that in FP8, and remove this.");
  if (keys.raw("lora") != nullptr) {
    Section lora = keys.section("lora");
    training.lora_rank = lora.required("rank", whole(1, 1 << 16), "16");
    lora.finish();
  }
  if (is_measured && (training.lora_rank > 0 || training.recompute != Recompute::none)) {
    keys.fail(training.lora_rank > 0 ? "lora" : "recompute",
              "does not apply to a model given by time_per_sample, which already includes it. Remove it.");
  }
  scenario.freedom.micro_batch = !keys.has("micro_batch");
  scenario.freedom.recompute = !keys.has("recompute") && !is_measured;
  keys.finish();
}

std::array<Axis, 4> parse_order(std::string_view text) {
  const std::string name = canonical(text);
  std::vector<Axis> axes;
  for (const std::string_view part : split(name, '_')) {
    // Experts reuse a stage's ranks, so Megatron's spelling with ep means the same order.
    if (part != "ep") {
      axes.push_back(one_of<Axis>(part));
    } else if (std::ranges::any_of(axes,
                                   [](Axis axis) { return axis == Axis::data || axis == Axis::pipeline; })) {
      throw BadValue(
          "experts are always consecutive ranks of a stage. Put ep before dp and pp, or leave it out.");
    }
  }
  if (!std::ranges::is_permutation(axes, all_of<Axis>()))
    throw BadValue(
        fmt::format("{} must name tp, cp, dp and pp once each. Write tp-cp-dp-pp.", in_quotes(text)));
  return {axes[0], axes[1], axes[2], axes[3]};
}

/// `auto` may stand alone, or be the base of a map that pins some keys.
Section open_parallelism(Section& root, Scenario& scenario) {
  const Tree* given = root.raw("parallelism");
  const Tree* word = given == nullptr || given->is_scalar() ? given : given->find("base");
  if (word != nullptr && canonical(word->text) != "auto") {
    root.fail("parallelism",
              fmt::format("{} is not a layout. Write auto, or keys such as tensor and pipeline.",
                          in_quotes(word->text)));
  }
  // --set parallelism.placement=random should not turn the default, auto, into a layout of one GPU a replica.
  const bool only_adjusts_default =
      given != nullptr && given->place.is_command_line() &&
      std::ranges::none_of(std::array{"tensor", "context", "pipeline", "data", "virtual_stages", "expert",
                                      "expert_tensor", "sharding", "shard_group"},
                           [&](const char* key) { return given->find(key); });
  scenario.freedom.layout =
      (given == nullptr || word != nullptr || only_adjusts_default) && scenario.has_model;
  Tree tree = given != nullptr && !given->is_scalar() ? *given : Tree::map(root.tree().place);
  tree.erase("base");
  return {tree, "parallelism", root.reading()};
}

void read_layout(Section& keys, Scenario& scenario) {
  Layout& layout = scenario.job.layout;
  SearchFreedom& freedom = scenario.freedom;
  const auto chosen = [&](const char* key, const auto& parse, const std::string& usual) {
    if (!freedom.layout || keys.has(key)) return keys.value_or(key, parse, usual);
    keys.raw(key);
    keys.note_default(key, "auto");
    return parse(usual);
  };
  const auto degree = whole(1, limits::gpus);
  layout.tensor = chosen("tensor", degree, "1");
  layout.context = chosen("context", degree, "1");
  layout.pipeline = chosen("pipeline", degree, "1");
  const int room = scenario.usable_gpus();
  const double replica = 1.0 * layout.tensor * layout.context * layout.pipeline;
  layout.data = chosen("data", degree, std::to_string(std::max(1, static_cast<int>(room / replica))));
  if (replica * layout.data > room) {
    keys.fail(keys.has("data") ? "data" : "",
              fmt::format("tensor x context x pipeline x data is {} GPUs, but the platform has {}{}. Lower "
                          "one of them, or add nodes.",
                          show_whole(replica * layout.data), show_whole(room),
                          scenario.reserved_per_domain() > 0 ? " besides its spares" : ""));
  }
  layout.virtual_stages = chosen("virtual_stages", whole(1, limits::layers), "1");
  layout.expert = chosen("expert", degree, "1");
  layout.expert_tensor = keys.value_or("expert_tensor", whole(1, 1024), "1");
  layout.sharding = chosen("sharding", one_of<Sharding>, "zero1");
  layout.shard_group = keys.optional("shard_group", degree).value_or(0);
  if (layout.shard_group > 0 && layout.sharding == Sharding::none)
    keys.fail("shard_group", "nothing is sharded. Remove it, or set sharding.");
  layout.context_method = keys.value_or("context_method", one_of<ContextMethod>, "ring");
  layout.schedule = keys.value_or("schedule", row_of(schedules()), "1f1b");
  layout.order = keys.value_or("order", parse_order, "tp-cp-dp-pp");
  layout.placement = keys.value_or("placement", one_of<Placement>, "packed");
  if (freedom.layout) {
    freedom.degree = {{!keys.has("tensor"), !keys.has("context"), !keys.has("data"), !keys.has("pipeline")}};
    freedom.virtual_stages = !keys.has("virtual_stages");
    freedom.expert = !keys.has("expert");
    freedom.sharding = !keys.has("sharding");
    for (Setting& setting : keys.reading().settings) {
      if ((setting.key == "training.micro_batch" && freedom.micro_batch) ||
          (setting.key == "training.recompute" && freedom.recompute))
        setting.value = "auto";
    }
  } else {
    // A written layout is only where `search` starts from.
    freedom.micro_batch = true;
    freedom.recompute = !scenario.job.model.measured;
  }
  keys.finish();
}

void read_simulation(Section keys, Scenario& scenario) {
  scenario.seed = static_cast<std::uint64_t>(keys.value_or("seed", between(parse_count, "0", "9e15"), "1"));
  scenario.replicas = keys.value_or("replicas", whole(1, limits::replicas), "1000");
  scenario.fold = keys.value_or("fold", parse_flag, "true");
  if (!scenario.fold && scenario.job.layout.gpus() > limits::unfolded_gpus) {
    keys.fail("fold",
              fmt::format("false is a reference for small jobs, with a limit of {} GPUs. Set it to true.",
                          show_whole(limits::unfolded_gpus)));
  }
  keys.finish();
}

void check_spares(Section& root, const Scenario& scenario) {
  if (scenario.recovery.spares.kind != Spares::Kind::per_domain || scenario.usable_gpus() > 0) return;
  root.section("recovery")
      .fail("spares",
            "per_domain leaves no node of an NVLink domain to work. Lower it; where a domain is one node, "
            "write a number of nodes or a share.");
}

void check_measurements(Section& root, const Scenario& scenario) {
  if (scenario.has_model) return;
  const TierPolicy& shared = scenario.checkpoint.tiers[Store::shared];
  if (!scenario.step_time) root.fail_missing("model", "llama3-70b");
  if (!shared.stall || !scenario.recovery.load) {
    root.fail("model", fmt::format("is missing. Add it, or give {} as well as training.step_time.",
                                   shared.stall ? "recovery.load" : "checkpoint.stall"));
  }
}

}  // namespace

Tree load_scenario_tree(const std::filesystem::path& path) {
  Tree tree = load_yaml_file(path);
  if (!tree.is_map()) {
    throw InputError(
        fmt::format("{}: this is not a scenario. Write one with platform, model and training keys; "
                    "scenarios/ has examples.",
                    tree.place.text()));
  }
  if (tree.find("name") == nullptr) {
    tree.set("name",
             Tree::scalar(path.stem().string(),
                          {std::make_shared<const Source>(Source{"the file's name", {}, Origin::assumed})}));
  }
  return resolve(std::move(tree), Presets::none, "").tree;
}

Scenario read_scenario(const Tree& tree, Reading& reading, const StockLoader& load_stock) {
  Section root(tree, "", reading);
  for (const char* key : {"name", "platform", "model", "training", "parallelism", "checkpoint", "failures",
                          "recovery", "simulation", "base", "format"})
    root.raw(key);
  if (root.has("gpu") && root.has("nodes"))
    root.fail("gpu",
              "this is a blueprint, not a scenario. Give it to `trainsim platform`, or name it under a "
              "scenario's platform key.");
  root.finish();
  if (root.optional("format", whole(1, 1000)).value_or(format_version) > format_version)
    root.fail("format", "is newer than this trainsim reads. Upgrade trainsim.");

  Scenario scenario;
  scenario.name = root.value_or("name", any_text, "scenario");
  if (!root.has("platform")) root.fail_missing("platform", "{gpu: h100-sxm, nodes: 64}");
  scenario.platform =
      std::make_shared<const Platform>(read_platform(*root.raw("platform"), reading, load_stock));
  scenario.has_model = root.has("model");
  if (scenario.has_model) scenario.job.model = read_model(root);
  Section training = root.section("training");
  read_training(training, scenario);
  scenario.checkpoint = read_checkpoint(root);
  scenario.failures = read_failures(root);
  scenario.recovery = read_recovery(root);
  check_spares(root, scenario);
  check_measurements(root, scenario);
  Section parallelism = open_parallelism(root, scenario);
  read_layout(parallelism, scenario);
  read_simulation(root.section("simulation"), scenario);

  if (scenario.has_model && !scenario.freedom.layout) {
    if (const auto problem = find_layout_problem(scenario.job))
      (problem->section == "training" ? training : parallelism).fail(problem->key, problem->message);
  }
  return scenario;
}

std::string show_order(const Layout& layout) {
  return fmt::format("{}-{}-{}-{}", name_of(layout.order[0]), name_of(layout.order[1]),
                     name_of(layout.order[2]), name_of(layout.order[3]));
}

}  // namespace trainsim
