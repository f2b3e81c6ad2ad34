#include "sim/formats/scenario/scenario.hpp"

#include "models/limits.hpp"
#include "models/training/framework.hpp"
#include "sim/formats/scenario/readers.hpp"
#include "sim/keys/catalog.hpp"

namespace trainsim {
namespace {

void read_training(Section& keys, Phase& phase, const Gpu& gpu) {
  const RunLength& length = phase.length;
  Training& training = phase.job.training;
  if (keys.has("rl")) read_reinforcement(keys, phase.job);
  const WorkKind& work = phase.job.work();
  keys.read(training_keys(phase, keys.has("tokens") || keys.has("steps"), keys.has("tokens")),
            {{"software", [&] { training.software = read_software(keys); }}})
      .finish();
  phase.has_batch =
      keys.has("rl") || (keys.has("global_batch") && (keys.has("sequence_length") || !work.has_tokens()));
  if ((length.tokens && length.steps) || (length.duration && (length.tokens || length.steps)))
    keys.fail(length.tokens ? "tokens" : "steps",
              "a run has one length. Keep one of duration, tokens and steps.");
  if (length.deadline && length.duration)
    keys.fail(
        "deadline",
        "needs an amount of work to finish. Give training.tokens or training.steps in place of duration.");
  if (gpu.peak(training.precision) == FlopRate())
    keys.fail("precision", "{} has no {} units. Use bf16 or fp16.", gpu.name,
              training.precision == Precision::fp4 ? "FP4" : "FP8");
  if (training.expert_imbalance > 1 && work.cuts().experts == 0)
    keys.fail("expert_imbalance", "the model has no experts. Remove it.");
  if (const auto problem = work.check_training(training)) refuse(*problem, keys);
  if (keys.has("evaluation") && phase.evaluation.samples == 0 && !keys.section("evaluation").has("takes"))
    keys.section("evaluation").fail_missing("takes", "4min");
  if (phase.evaluation.samples > 0 && (!work.has_blocks() || keys.has("rl")))
    keys.section("evaluation")
        .fail("samples", "cannot be simulated for this kind of work. Give takes in its place.");
  if (keys.has("data") && !work.has_blocks())
    keys.fail("data", "needs a model whose step is simulated. Remove it.");
  if (keys.has("data") && !training.data.sample && !work.data().sample)
    keys.section("data").fail_missing("bytes_per_sample", "2MB");
  if (phase.job.is_transformer() && phase.job.model().vision && !keys.has("image_tokens"))
    keys.reading().warn(
        {Concern::assumed,
         "training.image_tokens",
         "the model has a vision encoder, but the sequences are taken to have no images, so it is held and "
         "never run. Give training.image_tokens, or 0 for text alone.",
         {{"Put an image of 1,024 tokens in each sequence",
           {{"training.image_tokens", std::to_string(std::min(1024, training.sequence_length))}}}}});
}

/// `auto` may stand alone, or be the base of a map that pins some keys.
Section open_parallelism(Section& root, Phase& phase) {
  const Tree* given = root.raw("parallelism");
  const Tree* word = given == nullptr || given->is_scalar() ? given : given->find("base");
  if (word != nullptr && canonical(word->text) != "auto")
    root.fail("parallelism", "{} is not a layout. Write auto, or keys such as tensor and pipeline.",
              in_quotes(word->text));
  phase.open.layout = !has_written_layout(root.tree()) && phase.job.work().has_blocks();
  Tree tree = given != nullptr && !given->is_scalar() ? *given : Tree::map(root.tree().place);
  tree.erase("base");
  return {tree, "parallelism", root.reading()};
}

void read_layout(Section& keys, const Section& training, Scenario& scenario) {
  Layout& layout = scenario.main().job.layout;
  const int room = scenario.deploy().usable_gpus();
  keys.read(parallelism_keys(scenario.main().job, room)).finish();
  layout.has_own_split = keys.has("stage_layers");
  if (layout.has_own_split && scenario.main().open.layout)
    keys.fail("stage_layers",
              "belongs to a layout that is written out. Give pipeline and the other degrees, without auto, "
              "or remove it.");
  if (const double gpus = 1.0 * layout.tensor * layout.context * layout.pipeline * layout.data; gpus > room) {
    const bool is_allotted = room == scenario.allotted_gpus;
    keys.fail(
        keys.has("data") ? "data" : "",
        "tensor x context x pipeline x data is {} GPUs, but the {} has {}{}. Lower one of them, or add {}.",
        show_whole(gpus), is_allotted ? "job" : "platform", show_whole(room),
        layout.engines.are_apart()                                ? " besides those that generate"
        : scenario.recovery.spares.per_domain > 0 && !is_allotted ? " besides its spares"
                                                                  : "",
        is_allotted ? "gpus" : "nodes");
  }
  if (layout.shard_group > 0 && layout.sharding == Sharding::none)
    keys.fail("shard_group", "nothing is sharded. Remove it, or set sharding.");

  // A written layout is only where `search` starts from. Beside `auto`, a key that is given is pinned.
  OpenChoices& open = scenario.main().open;
  const auto is_free = [&](const Section& section, std::string_view key) {
    if (!open.layout || section.has(key)) return !open.layout;
    Setting& shown = *std::ranges::find(keys.reading().settings, section.path_of(key), &Setting::key);
    std::tie(shown.text, shown.number) = std::pair("auto", std::nullopt);
    return true;
  };
  open.degree = {
      {is_free(keys, "tensor"), is_free(keys, "context"), is_free(keys, "data"), is_free(keys, "pipeline")}};
  open.virtual_stages = is_free(keys, "virtual_stages");
  open.expert = is_free(keys, "expert");
  open.sharding = is_free(keys, "sharding");
  open.micro_batch = is_free(training, "micro_batch");
  open.recompute = !scenario.main().job.work().is_measured() && is_free(training, "recompute");
  open.context_method = !keys.has("context_method");
  const auto precision =
      std::ranges::find(keys.reading().settings, "training.software.gradient_precision", &Setting::key);
  open.gradient_precision = precision->origin == Origin::assumed;
  if (open.layout && open.gradient_precision)
    std::tie(precision->text, precision->number) = std::pair("auto", std::nullopt);
}

void read_simulation(Section keys, Scenario& scenario) {
  keys.read(simulation_keys(scenario)).finish();
  if (!scenario.fold && scenario.main().job.layout.gpus() > limits::unfolded_gpus)
    keys.fail("fold", "false is a reference for small jobs, with a limit of {} GPUs. Set it to true.",
              show_whole(limits::unfolded_gpus));
}

std::vector<CalibratedRun> read_calibration(Section& root) {
  const Tree* list = root.raw("calibration");
  if (list == nullptr) return {};
  if (list->kind != Tree::Kind::list)
    root.fail("calibration", "takes a list of runs. Let `trainsim calibrate` write it, or remove it.");
  std::vector<CalibratedRun> runs(list->children.size());
  for (std::size_t index = 0; index < runs.size(); ++index)
    Section(list->children[index], fmt::format("calibration.{}", index), root.reading())
        .read(calibration_keys(runs[index]))
        .finish();
  return runs;
}

void check_spares(Section& root, const Scenario& scenario) {
  if (scenario.recovery.spares.per_domain == 0 || scenario.deploy().usable_gpus() > 0) return;
  root.fail(
      "recovery",
      "spares.per_domain leaves no node of an NVLink domain to work. Lower it; where a domain is one node, "
      "write a number of nodes or a share.");
}

/// The traces fix all of the layout but where its ranks are.
void place_traces(const Section& keys, Scenario& scenario) {
  for (const Tree& key : keys.tree().children) {
    if (canonical(key.key) != "placement" && key.kind != Tree::Kind::null)
      keys.fail(key.key, "is decided by the traces. Remove it.");
  }
  Job& job = scenario.main().job;
  job.layout.data = static_cast<int>(job.work().graph()->ranks.size());
  if (const int room = scenario.deploy().usable_gpus(); job.layout.data > room)
    keys.fail("", "the traces have {}, but there is room for {}. Add nodes.",
              counted(job.layout.data, "rank"), show_whole(room));
  std::ranges::find(keys.reading().settings, "parallelism.data", &Setting::key)->text =
      std::to_string(job.layout.data);
}

/// What the work cannot tell must have been measured.
void check_measurements(Section& root, Scenario& scenario) {
  Phase& phase = scenario.main();
  if (phase.job.work().has_blocks()) return;
  StorePolicy& shared = phase.checkpoint.stores[Store::shared];
  if (phase.job.work().has_operations()) {
    const bool needs_no_saves = scenario.failures.causes.empty() && !scenario.failures.incident_list &&
                                !shared.interval && !scenario.recovery.time_limit;
    if (needs_no_saves) shared.stall = shared.stall.value_or(Seconds());
    if (!needs_no_saves && (!shared.stall || !scenario.recovery.load))
      root.fail("model",
                "traces do not tell the size of a checkpoint. Give checkpoint.stall and recovery.load, or "
                "set failures to none.");
    return;
  }
  if (!phase.step_time) root.fail_missing("model", "llama3-70b");
  if (!shared.stall || !scenario.recovery.load)
    root.fail("model", "is missing. Add it, or give {} as well as training.step_time.",
              shared.stall ? "recovery.load" : "checkpoint.stall");
}

/// A key that is switched off, or left as it would be, is a statement of fact and not a request.
void warn_of_idle_keys(const Scenario& scenario, Reading& reading) {
  const Deployment deployment = scenario.deploy();
  for (const Setting& setting : reading.settings) {
    if (setting.origin != Origin::user || setting.is_translated ||
        is_listed(canonical(setting.text), "false no off none 0 ring learned"))
      continue;
    if (setting.key == "failures.scale" && scenario.failures.causes.empty() &&
        !scenario.failures.incident_list)
      reading.warn(
          {Concern::no_effect,
           setting.key,
           fmt::format("{}: {} has no effect on this job: it has no faults.", setting.source, setting.key),
           {{"Give it typical faults", {{"failures.base", "typical"}}}}});
    const std::optional<IdleKey> idle = find_idleness(setting.key, deployment, !scenario.main().open.layout);
    if (idle && std::ranges::count(reading.warnings, idle->path, &Warning::key) == 0)
      reading.warn(Concern::no_effect, std::string(idle->path), "{}: {} has no effect on this job: {}.",
                   setting.source, idle->path, idle->why);
  }
}

}  // namespace

void refuse(const JobProblem& problem, const Section& keys) {
  const Tree* value = keys.tree().at_path(problem.key);
  throw InputError((value != nullptr ? value : &keys.tree())->place.at(keys.path_of(problem.key)),
                   problem.message,
                   problem.cures.empty() ? problem.nearest.cures(keys.path_of(problem.key)) : problem.cures);
}

Tree load_scenario_tree(const std::filesystem::path& path, const std::vector<std::string>& assignments) {
  Tree tree = load_yaml_file(path);
  if (!tree.is_map())
    throw InputError(
        tree.place.at(),
        "this is not a scenario, a plan or a cluster file. A scenario has platform, model and training; a "
        "plan has work and candidates; a cluster file has platform and jobs. scenarios/ has examples.");
  if (tree.find("name") == nullptr) {
    tree.set("name", Tree::scalar(path.stem().string(), Place::in({"the file's name", {}, Origin::assumed})));
  }
  return with_assignments(resolve(std::move(tree), Presets::none, "").tree, assignments);
}

Tree with_assignments(Tree tree, const std::vector<std::string>& assignments, std::string_view flag) {
  for (const std::string& assignment : assignments) apply_assignment(tree, assignment, flag);
  if (const Tree* base = tree.find("base"))
    throw InputError(base->place.at(), "a scenario's base cannot be set here. Write it in the file.");
  return tree;
}

Tree with_changes(Tree tree, const Changes& changes, std::string_view flag) {
  for (const Change& change : changes) apply_change(tree, change, flag);
  return tree;
}

bool has_written_layout(const Tree& scenario) {
  const Tree* given = scenario.find("parallelism");
  return given != nullptr && given->find("base") == nullptr &&
         std::ranges::any_of(std::array{"tensor", "context", "pipeline", "data", "virtual_stages",
                                        "stage_layers", "expert", "expert_tensor", "sharding", "shard_group"},
                             [&](const char* key) { return given->find(key); });
}

static LoadedScenario read_phase(const Tree& tree, const Scenario* shared, const StockLoader& load_stock) {
  LoadedScenario loaded{.scenario = {}, .reading = {}, .evidence = measured_series()};
  Scenario& scenario = loaded.scenario;
  Reading& reading = loaded.reading;
  Section root(tree, "", reading);
  if (root.has("gpu") && root.has("nodes"))
    root.fail("gpu",
              "this is a blueprint, not a scenario. Give it to `trainsim platform`, or name it under a "
              "scenario's platform key.");
  if (root.has("jobs")) root.fail("jobs", "this file has many jobs. Give it to `trainsim cluster`.");
  if (root.has("candidates")) root.fail("candidates", "this file is a plan. Give it to `trainsim plan`.");
  scenario.name = "scenario";
  root.read(scenario_keys(scenario)).finish();
  if (shared != nullptr) scenario.allotted_gpus = shared->allotted_gpus;
  if (shared == nullptr && !root.has("platform")) root.fail_missing("platform", "{gpu: h100-sxm, nodes: 64}");
  scenario.platform =
      shared != nullptr
          ? shared->platform
          : std::make_shared<const Platform>(read_platform(*root.raw("platform"), reading, load_stock));
  Phase& phase = scenario.main();
  if (root.has("model")) phase.job.workload = read_workload(root, scenario.platform->gpu);
  Section training = root.section("training");
  read_training(training, phase, scenario.platform->gpu);
  phase.checkpoint = read_checkpoint(root);
  scenario.failures = shared != nullptr ? shared->failures : read_failures(root);
  const std::vector<Recovery> recoveries = read_recoveries(root);
  scenario.recovery = recoveries.front();
  loaded.other_recoveries.assign(recoveries.begin() + 1, recoveries.end());
  check_spares(root, scenario);
  check_measurements(root, scenario);
  Section parallelism = open_parallelism(root, phase);
  if (phase.job.reinforcement() != nullptr) check_split(training, scenario);
  read_layout(parallelism, training, scenario);
  if (phase.job.reinforcement() != nullptr) settle_engines(training, scenario);
  if (phase.job.work().graph() != nullptr) place_traces(parallelism, scenario);
  read_simulation(root.section("simulation"), scenario);
  scenario.calibration = read_calibration(root);
  if (!phase.job.work().has_blocks()) return loaded;

  if (!phase.open.layout) {
    if (const auto problem = find_layout_problem(phase.job))
      refuse(*problem, problem->section == "training" ? training : parallelism);
    if (phase.job.work().has_tokens() || phase.job.work().is_measured())
      warn_of_refusals(phase.job, scenario.platform->gpu, reading);
  }
  warn_of_idle_keys(scenario, reading);
  return loaded;
}

LoadedScenario read_tenant(const Tree& tree, const Scenario& host) {
  return read_phases(
      tree, [&](const Tree& phase, const Scenario* /*first*/) { return read_phase(phase, &host, {}); });
}

LoadedScenario read_scenario(const Tree& tree, const StockLoader& load_stock) {
  return read_phases(
      tree, [&](const Tree& phase, const Scenario* first) { return read_phase(phase, first, load_stock); });
}

}  // namespace trainsim
