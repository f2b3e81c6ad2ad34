#include "sim/formats/scenario/scenario.hpp"

#include <algorithm>
#include <array>

#include "models/input_error.hpp"
#include "models/limits.hpp"
#include "models/training/advice.hpp"
#include "sim/formats/chakra/reader.hpp"
#include "sim/formats/evidence.hpp"
#include "sim/formats/scenario/readers.hpp"

namespace trainsim {
namespace {

constexpr int format_version = 1;

void check_training(const Section& keys, const Scenario& scenario) {
  const RunLength& length = scenario.length;
  const Training& training = scenario.job.training;
  if ((length.tokens && length.steps) || (length.duration && (length.tokens || length.steps)))
    keys.fail(length.tokens ? "tokens" : "steps",
              "a run has one length. Keep one of duration, tokens and steps.");
  if (length.deadline && length.duration)
    keys.fail(
        "deadline",
        "needs an amount of work to finish. Give training.tokens or training.steps in place of duration.");
  if (scenario.platform->gpu.peak(training.precision) == FlopRate())
    keys.fail("precision", "{} has no {} units. Use bf16 or fp16.", scenario.platform->gpu.name,
              training.precision == Precision::fp4 ? "FP4" : "FP8");
  if (scenario.has_model && training.recompute.layers > scenario.job.model.depth())
    keys.fail("recompute", "the model has only {}. Lower it, or write full.",
              counted(scenario.job.model.depth(), "layer"));
  const auto& moe = scenario.job.model.moe;
  if (training.expert_imbalance > 1 && !moe)
    keys.fail("expert_imbalance", "the model has no experts. Remove it.");
  if (moe && training.expert_imbalance * moe->top_k > moe->experts)
    keys.fail("expert_imbalance", "would send one expert more than every token. Keep it to {}.",
              show(1.0 * moe->experts / moe->top_k));

  if (!scenario.job.model.measured) return;
  if (training.sequence_length > 1)
    keys.fail("sequence_length",
              "does not apply to a model given by time_per_sample, which counts samples. Remove it.");
  if (is_quantized(training.precision))
    keys.fail(
        "precision",
        "does not change a model given by time_per_sample. Measure that at this precision, and remove this.");
  if (training.lora_rank > 0 || training.recompute != Recompute())
    keys.fail(training.lora_rank > 0 ? "lora" : "recompute",
              "does not apply to a model given by time_per_sample, which already includes it. Remove it.");
  if (training.optimizer == Optimizer::muon || training.offload[Offload::weights] ||
      training.offload[Offload::activations])
    keys.fail(training.optimizer == Optimizer::muon ? "optimizer" : "offload",
              "needs the shapes of the layers, which a model given by time_per_sample lacks. Remove it.");
}

void read_training(Section& keys, Scenario& scenario) {
  const auto software = [&] { scenario.job.training.software = read_software(keys); };
  keys.read(training_keys(scenario, keys.has("tokens") || keys.has("steps"), keys.has("tokens")),
            {{"software", software}})
      .finish();
  scenario.has_batch =
      keys.has("global_batch") && (keys.has("sequence_length") || scenario.job.model.measured);
  check_training(keys, scenario);
}

/// `auto` may stand alone, or be the base of a map that pins some keys.
Section open_parallelism(Section& root, Scenario& scenario) {
  const Tree* given = root.raw("parallelism");
  const Tree* word = given == nullptr || given->is_scalar() ? given : given->find("base");
  if (word != nullptr && canonical(word->text) != "auto")
    root.fail("parallelism", "{} is not a layout. Write auto, or keys such as tensor and pipeline.",
              in_quotes(word->text));
  scenario.freedom.layout =
      (given == nullptr || word != nullptr || only_adjusts_auto(root.tree())) && scenario.has_model;
  Tree tree = given != nullptr && !given->is_scalar() ? *given : Tree::map(root.tree().place);
  tree.erase("base");
  return {tree, "parallelism", root.reading()};
}

void read_layout(Section& keys, const Section& training, Scenario& scenario) {
  Layout& layout = scenario.job.layout;
  const int room = scenario.usable_gpus();
  keys.read(parallelism_keys(layout, room)).finish();
  if (const double gpus = 1.0 * layout.tensor * layout.context * layout.pipeline * layout.data; gpus > room) {
    const bool is_allotted = room == scenario.allotted_gpus;
    keys.fail(
        keys.has("data") ? "data" : "",
        "tensor x context x pipeline x data is {} GPUs, but the {} has {}{}. Lower one of them, or add {}.",
        show_whole(gpus), is_allotted ? "job" : "platform", show_whole(room),
        scenario.reserved_per_domain() > 0 && !is_allotted ? " besides its spares" : "",
        is_allotted ? "gpus" : "nodes");
  }
  if (layout.shard_group > 0 && layout.sharding == Sharding::none)
    keys.fail("shard_group", "nothing is sharded. Remove it, or set sharding.");

  // A written layout is only where `search` starts from. Beside `auto`, a key that is given is pinned.
  SearchFreedom& freedom = scenario.freedom;
  const auto is_free = [&](const Section& section, std::string_view key) {
    if (!freedom.layout || section.has(key)) return !freedom.layout;
    Setting& shown = *std::ranges::find(keys.reading().settings, section.path_of(key), &Setting::key);
    std::tie(shown.text, shown.number) = std::pair("auto", std::nullopt);
    return true;
  };
  freedom.degree = {
      {is_free(keys, "tensor"), is_free(keys, "context"), is_free(keys, "data"), is_free(keys, "pipeline")}};
  freedom.virtual_stages = is_free(keys, "virtual_stages");
  freedom.expert = is_free(keys, "expert");
  freedom.sharding = is_free(keys, "sharding");
  freedom.micro_batch = is_free(training, "micro_batch");
  freedom.recompute = !scenario.job.model.measured && is_free(training, "recompute");
}

void read_simulation(Section keys, Scenario& scenario) {
  keys.read(simulation_keys(scenario)).finish();
  if (!scenario.fold && scenario.job.layout.gpus() > limits::unfolded_gpus)
    keys.fail("fold", "false is a reference for small jobs, with a limit of {} GPUs. Set it to true.",
              show_whole(limits::unfolded_gpus));
}

void check_spares(Section& root, const Scenario& scenario) {
  if (scenario.recovery.spares.per_domain == 0 || scenario.usable_gpus() > 0) return;
  root.fail(
      "recovery",
      "spares.per_domain leaves no node of an NVLink domain to work. Lower it; where a domain is one node, "
      "write a number of nodes or a share.");
}

void read_traces(Section& root, Scenario& scenario) {
  Section keys = root.section("model");
  std::string prefix;
  keys.read(traced_workload_keys(prefix)).finish();
  scenario.graph = std::make_shared<const StepGraph>(
      load_chakra(path_named_by(*keys.raw("chakra")), scenario.platform->gpu));
  root.reading().notes.emplace_back(
      "The traces say how long kernels take, whatever the GPU. Their traffic is simulated, and its error is "
      "not known.");
  const auto has_collectives = [](const RankGraph& rank) {
    return std::ranges::count(rank.nodes, GraphNode::Kind::collective, &GraphNode::kind) > 0;
  };
  if (scenario.graph->ranks.size() == 1 && has_collectives(scenario.graph->ranks.front()))
    root.reading().warn(
        Concern::doubtful_input, "model.chakra",
        "there is a trace of only one rank, so its collectives take no time. Add the others.");
}

/// The traces fix all of the layout but where its ranks are.
void place_traces(const Section& keys, Scenario& scenario) {
  for (const Tree& key : keys.tree().children) {
    if (canonical(key.key) != "placement" && key.kind != Tree::Kind::null)
      keys.fail(key.key, "is decided by the traces. Remove it.");
  }
  scenario.job.layout.data = static_cast<int>(scenario.graph->ranks.size());
  if (scenario.job.layout.data > scenario.usable_gpus())
    keys.fail("", "the traces have {}, but there is room for {}. Add nodes.",
              counted(scenario.job.layout.data, "rank"), show_whole(scenario.usable_gpus()));
  std::ranges::find(keys.reading().settings, "parallelism.data", &Setting::key)->text =
      std::to_string(scenario.job.layout.data);
}

void check_measurements(Section& root, Scenario& scenario) {
  if (scenario.has_model) return;
  StorePolicy& shared = scenario.checkpoint.stores[Store::shared];
  if (scenario.graph) {
    const bool needs_no_saves = scenario.failures.causes.empty() && !scenario.failures.incident_list &&
                                !shared.interval && !scenario.recovery.time_limit;
    if (needs_no_saves) shared.stall = shared.stall.value_or(Seconds());
    if (!needs_no_saves && (!shared.stall || !scenario.recovery.load))
      root.fail("model",
                "traces do not tell the size of a checkpoint. Give checkpoint.stall and recovery.load, or "
                "set failures to none.");
    return;
  }
  if (!scenario.step_time) root.fail_missing("model", "llama3-70b");
  if (!shared.stall || !scenario.recovery.load)
    root.fail("model", "is missing. Add it, or give {} as well as training.step_time.",
              shared.stall ? "recovery.load" : "checkpoint.stall");
}

}  // namespace

Tree load_scenario_tree(const std::filesystem::path& path, const std::vector<std::string>& assignments) {
  Tree tree = load_yaml_file(path);
  if (!tree.is_map())
    throw InputError(
        "{}: this is not a scenario. Write one with platform, model and training keys; scenarios/ has "
        "examples.",
        tree.place.text());
  if (tree.find("name") == nullptr) {
    tree.set("name", Tree::scalar(path.stem().string(), Place::in({"the file's name", {}, Origin::assumed})));
  }
  return with_assignments(resolve(std::move(tree), Presets::none, "").tree, assignments);
}

Tree with_assignments(Tree tree, const std::vector<std::string>& assignments, std::string_view flag) {
  for (const std::string& assignment : assignments) apply_assignment(tree, assignment, flag);
  if (const Tree* base = tree.find("base"))
    throw InputError(base->place.text() + ": a scenario's base cannot be set here. Write it in the file.");
  return tree;
}

bool only_adjusts_auto(const Tree& scenario) {
  const Tree* given = scenario.find("parallelism");
  return given != nullptr && given->is_map() && given->place.is_command_line() &&
         std::ranges::none_of(std::array{"tensor", "context", "pipeline", "data", "virtual_stages", "expert",
                                         "expert_tensor", "sharding", "shard_group"},
                              [&](const char* key) { return given->find(key); });
}

static Scenario read_phase(const Tree& tree, Reading& reading, const Scenario* shared,
                           const StockLoader& load_stock) {
  Section root(tree, "", reading);
  if (root.has("gpu") && root.has("nodes"))
    root.fail("gpu",
              "this is a blueprint, not a scenario. Give it to `trainsim platform`, or name it under a "
              "scenario's platform key.");
  if (root.has("jobs")) root.fail("jobs", "this file has many jobs. Give it to `trainsim cluster`.");
  if (root.has("candidates")) root.fail("candidates", "this file is a plan. Give it to `trainsim plan`.");
  Scenario scenario;
  scenario.name = "scenario";
  scenario.evidence = measured_series();
  int format = format_version;
  root.read(scenario_keys(scenario, format)).finish();
  if (format > format_version) root.fail("format", "is newer than this trainsim reads. Upgrade trainsim.");
  if (shared != nullptr) scenario.allotted_gpus = shared->allotted_gpus;
  if (shared == nullptr && !root.has("platform")) root.fail_missing("platform", "{gpu: h100-sxm, nodes: 64}");
  scenario.platform =
      shared != nullptr
          ? shared->platform
          : std::make_shared<const Platform>(read_platform(*root.raw("platform"), reading, load_stock));
  if (root.tree().at_path("model.chakra") != nullptr) read_traces(root, scenario);
  scenario.has_model = root.has("model") && !scenario.graph;
  if (scenario.has_model) scenario.job.model = read_model(root);
  Section training = root.section("training");
  read_training(training, scenario);
  scenario.checkpoint = read_checkpoint(root);
  scenario.failures = shared != nullptr ? shared->failures : read_failures(root);
  scenario.other_recoveries = read_recoveries(root);
  scenario.recovery = scenario.other_recoveries.front();
  scenario.other_recoveries.erase(scenario.other_recoveries.begin());
  check_spares(root, scenario);
  check_measurements(root, scenario);
  Section parallelism = open_parallelism(root, scenario);
  read_layout(parallelism, training, scenario);
  if (scenario.graph) place_traces(parallelism, scenario);
  read_simulation(root.section("simulation"), scenario);

  if (scenario.has_model && !scenario.freedom.layout) {
    if (const auto problem = find_layout_problem(scenario.job))
      (problem->section == "training" ? training : parallelism).fail(problem->key, problem->message);
    warn_of_refusals(scenario.job, scenario.platform->gpu, reading);
  }
  if (scenario.has_model) warn_of_idle_keys(scenario, reading);
  return scenario;
}

Scenario read_tenant(const Tree& tree, Reading& reading, const Scenario& host) {
  return read_phases(tree, reading, [&](const Tree& phase, Reading& own, const Scenario* /*first*/) {
    return read_phase(phase, own, &host, {});
  });
}

Scenario read_scenario(const Tree& tree, Reading& reading, const StockLoader& load_stock) {
  return read_phases(tree, reading, [&](const Tree& phase, Reading& own, const Scenario* shared) {
    return read_phase(phase, own, shared, load_stock);
  });
}

}  // namespace trainsim
