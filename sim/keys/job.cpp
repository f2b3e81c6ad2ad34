#include <map>

#include "models/limits.hpp"
#include "sim/keys/idleness.hpp"
#include "sim/keys/tables.hpp"

namespace trainsim {
namespace {

Seconds parse_deadline(std::string_view text, const RunLength& length) {
  if (!read_date(text).is_date()) return between(parse_duration, "1s", "100y")(text);
  if (!length.start)
    throw BadValue("a date needs training.start. Add that, or write a duration such as 60d.");
  const Seconds allowed = day * static_cast<double>((parse_date(text) - *length.start).count());
  if (allowed > Seconds()) return allowed;
  throw BadValue("{} is not after training.start. Write a later date.", in_quotes(text));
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
    throw BadValue("{} must name tp, cp, dp and pp once each. Write tp-cp-dp-pp.", in_quotes(text));
  return {axes[0], axes[1], axes[2], axes[3]};
}

Recompute parse_recompute(std::string_view text) {
  if (canonical(text) == "selective") return Recompute::selective();
  if (canonical(text) == "full") return Recompute::full();
  if (canonical(text) == "per_op") return {.per_op = true};
  if (contains(canonical(text), "per_op"))
    throw BadValue("per-op does not combine with modules. Write it alone, without brackets.");
  if (!text.starts_with('{')) {
    try {
      return {some_of<Module>(text)};
    } catch (const BadValue& error) {
      throw BadValue(error.what() + std::string(" Or write none, selective, per-op, full or {layers: 50%}."));
    }
  }
  const std::vector<std::string_view> parts = split(text.substr(1, text.size() - 2), ':');
  if (parts.size() != 2 || canonical(trim(parts[0])) != "layers")
    throw BadValue("a map here has the one key layers. Write {layers: 21} or {layers: 39%}.");
  const std::string_view amount = trim(parts[1]);
  if (amount.ends_with('%')) return {.share = between(parse_share, "0%", "100%")(amount)};
  return {.layers = whole(0, limits::layers)(amount)};
}

std::vector<int> parse_stage_layers(std::string_view text) {
  std::vector<int> counts;
  for (const std::string_view item : items_of(text)) counts.push_back(whole(0, limits::layers)(item));
  return counts;
}

bool redoes_nothing(const Deployment& of) {
  const Recompute& recompute = of.job.training.recompute;
  if (recompute == Recompute()) return false;
  if (of.job.work().is_measured()) return true;
  if (recompute.layers > 0 || recompute.share > 0 || recompute.per_op || !of.job.is_transformer())
    return false;
  for (int index = 0; index < of.job.model().layers; ++index) {
    if (std::ranges::any_of(layer_operations(of.job.model(), index),
                            [&](const Operation& each) { return recompute.covers(each); }))
      return false;
  }
  return true;
}
constexpr Idleness padded{
    [](const Deployment& of) { return of.job.training.expert_routing == ExpertRouting::padded; },
    "padded routing gives each expert as many tokens"};
constexpr Idleness no_context{[](const Deployment& of) { return of.job.layout.context == 1; },
                              "parallelism.context is 1", true};
constexpr Idleness one_site{[](const Deployment& of) { return of.platform->fabric.site_count() == 1; },
                            "the platform is one site"};

}  // namespace

Keys scenario_keys(Scenario& scenario) {
  return {
      format_key(),
      {"name", scenario.name, any_text, unset("the file's"), "The name that results show for this scenario"},
      Key("base", unset(), "Another scenario file, which this one starts from and changes").naming({}),
      Key("platform", required("{gpu: h100-sxm, nodes: 64}"),
          "The cluster: a [blueprint or an XML platform](platform.md)")
          .naming({})
          .shaping({Pin::step}),
      Key("model", required("llama3-70b"),
          "The model to train: a name from `trainsim list`, a Hugging Face `config.json`, or [a map](#model)")
          .naming({Presets::models})
          .shaping({Pin::step}),
      Key("training", unset(), "[The batch, the length of the run and the software](#training)")
          .shaping({Pin::step}),
      Key("parallelism", "auto", "[The layout](#parallelism): how the job is split over the GPUs")
          .shaping({Pin::step}),
      {"checkpoint", unset(), "[How often the job saves its state, and where](#checkpoint)"},
      Key("failures", "typical",
          "[The faults and stops](#failures) that interrupt the job: `typical`, `llama3`, `llama3-fabric` or "
          "`none`")
          .naming({Presets::failures}),
      Key("recovery", "automated",
          "[How the operator gets the job going again](#recovery) after a fault: `best`, `automated`, "
          "`on-call` or `manual`")
          .naming({Presets::recovery}),
      Key("calibration", unset(),
          "[The runs that `calibrate` fitted the scenario to](#calibration), which narrow its range")
          .shaping({}),
      {"simulation", unset(), "[The seed and the number of trials](#simulation)"},
  };
}

Keys training_keys(Phase& phase, bool has_work, bool counts_tokens) {
  Training& training = phase.job.training;
  RunLength& length = phase.length;
  const bool needs_batch =
      (phase.job.work().has_blocks() || counts_tokens) && phase.job.reinforcement() == nullptr;
  const bool needs_sequence = needs_batch && phase.job.work().has_tokens();
  return {
      Key("step_time", phase.step_time, between(parse_duration, "1us", "30d"), unset("simulated"),
          "A step time that you measured, which replaces the simulated one")
          .shaping({})
          .measured(),
      Key("tokens", length.tokens, between(parse_count, "1", "1e20"), unset(),
          "The number of tokens to train on")
          .shaping({}),
      Key("steps", length.steps, between(parse_count, "1", "1e12"), unset(),
          "The number of steps to train for")
          .shaping({}),
      Key("duration", length.duration, between(parse_duration, "1s", "100y"), has_work ? unset() : "30d",
          "The wall time to train for. Whichever of `tokens`, `steps` and `duration` you give replaces the "
          "base's")
          .shaping({}),
      Key("start", length.start, parse_date, unset(),
          "The date on which the run starts, so that the result can give the date on which it ends")
          .shaping({}),
      Key(
          "deadline", length.deadline, [&](std::string_view text) { return parse_deadline(text, length); },
          unset(),
          "A duration, or a date, by whose start the run should end. The result gives the odds of that")
          .shaping({}),
      {"sequence_length", training.sequence_length, whole(1, 1 << 30),
       needs_sequence ? required("8192") : unset(), "The number of tokens in one sequence"},
      {"global_batch", training.global_batch, whole(1, 1 << 30), needs_batch ? required("2048") : unset(),
       "The number of sequences or samples in one step, over all the GPUs"},
      {"micro_batch", training.micro_batch, whole(1, 1 << 24), "1",
       "The number of sequences that one replica takes through the model at a time"},
      {"precision", training.precision, one_of<Precision>, "bf16",
       "The number format of the matrix multiplications: `bf16`, `fp16`, `fp8` or `fp4`"},
      Key("recompute", training.recompute, offering(parse_recompute, {"none", "selective", "per-op", "full"}),
          "none",
          "Which activations are computed again to save memory: `none`, `selective`, `per-op`, `full`, "
          "`{layers: 21}`, `{layers: 39%}`, or a list of [modules](../models/memory.md#recomputation)")
          .idle_if({{redoes_nothing, "the model has none of those modules"}})
          .listed(),
      {"optimizer", training.optimizer, one_of<Optimizer>, "adam",
       "The optimizer: `adam`, `adam-bf16` (which keeps its moments in BF16) or `muon`"},
      Key("offload", training.offload,
          offering(some_of<Offload>, {"none", "optimizer", "weights", "activations"}), "none",
          "What is kept in host memory and not on the GPU: a list of `optimizer`, `weights` and "
          "`activations`")
          .listed(),
      Key("software", "megatron-2025",
          "The training framework and its optimisations: a [software profile](#software), or a map of "
          "changes to one")
          .naming({Presets::software}),
      Key("expert_routing", training.expert_routing, one_of<ExpertRouting>, "learned",
          "How tokens are spread over experts: `learned`, `balanced` (forced, as in benchmarks) or `padded` "
          "(to a fixed capacity, dropping tokens)")
          .idle_if({idle::dense, idle::experts_whole}),
      Key("expert_imbalance", training.expert_imbalance, between(parse_ratio, "1", "1000"), "1",
          "The busiest expert's load divided by the mean, on top of the imbalance that the routing gives")
          .idle_if({padded, idle::experts_whole}),
      {"image_tokens", training.image_tokens, whole(0, 1 << 30), "0",
       "How many of a sequence's tokens come from images, through the model's vision encoder"},
      {"data", unset(), "Where the samples come from, and how large they are",
       [&] { return data_keys(training.data); }},
      {"rl", unset(),
       "[Reinforcement learning](#reinforcement-learning), in place of `sequence_length` and `global_batch`"},
      {"evaluation", unset(), "Regular pauses in training, to evaluate the model",
       [&] {
         EvaluationPolicy& policy = phase.evaluation;
         return Keys{{"every", policy.every, parse_interval, required("1000 steps"),
                      "The number of steps, or the training time, between evaluations"},
                     {"samples", policy.samples, whole(0, 1 << 30), "0",
                      "The number of samples in an evaluation, whose forward passes are simulated"},
                     {"takes", policy.takes, between(parse_duration, "0", "100y"), "0",
                      "The time that each evaluation takes, besides those forward passes"}};
       }},
      {"phases", unset(),
       "A list of [phases](#phases), for a run whose batch, sequence or layout changes along the way"},
      {"lora", unset(), "Fine-tuning with LoRA, which freezes the model and adapts its attention projections",
       [&] {
         return Keys{{"rank", training.lora_rank, whole(1, 1 << 16), required("16"),
                      "The rank of the LoRA adapters"}};
       }},
  };
}

Keys parallelism_keys(Execution& execution, int usable_gpus) {
  Layout& layout = execution.layout;
  const auto degree = whole(1, limits::gpus);
  const auto as_many_as_fit = [&layout, usable_gpus] {
    return std::max(1,
                    static_cast<int>(usable_gpus / (1.0 * layout.tensor * layout.context * layout.pipeline)));
  };
  return {
      {"tensor", layout.tensor, degree, "1",
       "Tensor parallelism: the number of GPUs over which each matrix is split"},
      {"context", layout.context, degree, "1",
       "Context parallelism: the number of GPUs over which each sequence is split"},
      {"pipeline", layout.pipeline, degree, "1",
       "Pipeline parallelism: the number of stages over which the layers are spread"},
      Key("data", layout.data, degree, derived("as many as fit", as_many_as_fit),
          "Data parallelism: the number of replicas of the model. The job uses `tensor` x `context` x "
          "`pipeline` x `data` GPUs")
          .shaping({Pin::step, Pin::mtbf}),
      {"virtual_stages", layout.virtual_stages, whole(1, limits::layers), "1",
       "The number of separate chunks of layers that each pipeline stage holds. More chunks leave a smaller "
       "bubble"},
      Key("stage_layers", execution.stage_layers, parse_stage_layers, unset("the most even"),
          "A list of how many layers each chunk of the pipeline has, in the model's order, such as `[7, 8, "
          "8, 9]`")
          .listed(),
      {"expert", layout.expert, degree, "1",
       "Expert parallelism: the number of GPUs of one stage over which each layer's experts are spread"},
      {"expert_tensor", layout.expert_tensor, whole(1, 1024), "1",
       "The number of GPUs over which the matrices of one expert are split"},
      {"sharding", layout.sharding, one_of<Sharding>, "zero1",
       "What the replicas [split among themselves](../models/step.md#data-parallelism): `none`, `zero1` (the "
       "optimizer's state), `zero2` (also the gradients) or `zero3` (also the weights)"},
      {"shard_group", layout.shard_group, degree, unset("all"),
       "For hybrid sharding, the number of replicas that split one copy of the state among themselves"},
      Key("context_method", layout.context_method, one_of<ContextMethod>, "ring",
          "How context-parallel GPUs exchange keys and values: `ring`, `all-gather` or `all-to-all`")
          .idle_if({no_context}),
      {"schedule", layout.schedule, row_of(schedules()), "1f1b",
       "The pipeline's schedule: `1f1b` (interleaved if there are virtual stages), `gpipe`, `zero-bubble` or "
       "`dualpipe`"},
      {"order", layout.order, offering(parse_order, {"tp-cp-dp-pp"}), "tp-cp-dp-pp",
       "The order in which ranks are numbered, with the nearest neighbours first. As in Megatron, `ep` may "
       "stand before `dp` and `pp`"},
      {"placement", layout.placement, one_of<Placement>, "packed",
       "Where the job's ranks land: `packed` fills the nodes in order, `fragmented` shuffles NVLink domains "
       "in fours, and `random` shuffles them one by one"},
      Key("across_sites", layout.across_sites, one_of<AcrossSites>, "data",
          "Which traffic runs between [sites](../models/network.md#sites): that of `data` or of `pipeline` "
          "parallelism")
          .idle_if({one_site}),
  };
}

Keys simulation_keys(Scenario& scenario) {
  return {
      {"seed", scenario.seed, between(parse_count, "0", "9e15"), "1",
       "The seed of the random faults, placement and routing"},
      {"replicas", scenario.trials, whole(1, limits::trials), "1000",
       "How many trials to make: repeats of the long run, each with its own luck"},
      {"fold", scenario.fold, parse_flag, "true",
       "Whether one actor may play many GPUs, [where that is as good](../accuracy.md#folding). `false` gives "
       "every GPU its own"},
  };
}

Keys calibration_keys(CalibratedRun& run) {
  const auto count = [](std::string_view name, int& member, std::string_view help) {
    return Key(name, member, whole(1, 1 << 30), required("1"), help);
  };
  return {
      {"step_time", run.step_time, between(parse_duration, "1us", "30d"), required("4.1s"),
       "The step that was measured"},
      {"fitted_step_time", run.fitted_step_time, between(parse_duration, "1us", "30d"), required("4.1s"),
       "The step that the fit gave for that run"},
      {"gpu", run.gpu, any_text, required("h100-sxm"), "The name of the run's GPU"},
      {"software", run.software, any_text, required("megatron-2025"),
       "The name of the run's software profile"},
      {"parameters", run.parameters, between(parse_count, "1", "1e20"), required("8B"),
       "The active parameters of the run's model"},
      count("sequence_length", run.sequence_length, "The run's `training.sequence_length`"),
      count("global_batch", run.global_batch, "The run's `training.global_batch`"),
      count("micro_batch", run.micro_batch, "The run's `training.micro_batch`"),
      {"precision", run.precision, one_of<Precision>, required("bf16"), "The run's `training.precision`"},
      count("tensor", run.tensor, "The run's `parallelism.tensor`"),
      count("context", run.context, "The run's `parallelism.context`"),
      count("pipeline", run.pipeline, "The run's `parallelism.pipeline`"),
      count("data", run.data, "The run's `parallelism.data`"),
      count("expert", run.expert, "The run's `parallelism.expert`"),
      {"sharding", run.sharding, one_of<Sharding>, required("zero1"), "The run's `parallelism.sharding`"},
  };
}

Change change_for(std::span<const CalibratedRun> runs) {
  std::vector<std::string> entries;
  for (CalibratedRun run : runs) {
    const std::map<const void*, std::string> words{
        {&run.step_time, fmt::format("{:.5g}s", run.step_time.value())},
        {&run.fitted_step_time, fmt::format("{:.5g}s", run.fitted_step_time.value())},
        {&run.gpu, fmt::format("{:?}", run.gpu)},
        {&run.software, fmt::format("{:?}", run.software)},
        {&run.precision, std::string(name_of(run.precision))},
        {&run.sharding, std::string(name_of(run.sharding))}};
    std::vector<std::string> pairs;
    for (const Key& key : calibration_keys(run))
      pairs.push_back(
          fmt::format("{}: {}", key.name, words.contains(key.member) ? words.at(key.member) : key.spelled()));
    entries.push_back(fmt::format("{{{}}}", fmt::join(pairs, ", ")));
  }
  return {"calibration", fmt::format("[{}]", fmt::join(entries, ", "))};
}

Changes changes_for(const LayoutChoice& choice) {
  const Layout& layout = choice.layout;
  using std::to_string;
  Changes changes{
      {"parallelism.tensor", to_string(layout.tensor)},
      {"parallelism.context", to_string(layout.context)},
      {"parallelism.pipeline", to_string(layout.pipeline)},
      {"parallelism.data", to_string(layout.data)},
      {"parallelism.virtual_stages", to_string(layout.virtual_stages)},
      {"parallelism.context_method", std::string(name_of(layout.context_method))},
      {"parallelism.expert", to_string(layout.expert)},
      {"parallelism.expert_tensor", to_string(layout.expert_tensor)},
      {"parallelism.sharding", std::string(name_of(layout.sharding))},
      {"parallelism.shard_group", layout.shard_group > 0 ? to_string(layout.shard_group) : "null"},
      {"parallelism.schedule", std::string(layout.schedule->name)},
      {"parallelism.order", layout.order_in_words()},
      {"parallelism.placement", std::string(name_of(layout.placement))},
      {"training.micro_batch", to_string(choice.micro_batch)},
      {"training.recompute", choice.recompute.in_words()}};
  if (!layout.has_own_split) changes.push_back({"parallelism.stage_layers", "null"});
  if (const EngineLayout& engines = layout.engines; engines.tensor > 0)
    changes.insert(changes.end(), {{"training.rl.generation.gpus",
                                    engines.are_apart() ? to_string(engines.own_gpus) : "shared"},
                                   {"training.rl.generation.tensor", to_string(engines.tensor)},
                                   {"training.rl.generation.expert", to_string(engines.expert)}});
  if (choice.gradients)
    changes.push_back({"training.software.gradient_precision", std::string(name_of(*choice.gradients))});
  return changes;
}

Changes changes_from_auto(const LayoutChoice& choice) {
  Changes changes = changes_for(choice);
  changes.insert(changes.begin(), {{"parallelism", "{}"}, {"parallelism.base", "null"}});
  return changes;
}

}  // namespace trainsim
