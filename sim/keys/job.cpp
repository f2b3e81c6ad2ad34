#include "models/limits.hpp"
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
  if (!text.starts_with('{')) {
    try {
      return {some_of<Module>(text)};
    } catch (const BadValue& error) {
      throw BadValue(error.what() + std::string(" Or write none, selective, full or {layers: 50%}."));
    }
  }
  const std::vector<std::string_view> parts = split(text.substr(1, text.size() - 2), ':');
  if (parts.size() != 2 || canonical(trim(parts[0])) != "layers")
    throw BadValue("a map here has the one key layers. Write {layers: 21} or {layers: 39%}.");
  const std::string_view amount = trim(parts[1]);
  if (amount.ends_with('%')) return {.share = between(parse_share, "0%", "100%")(amount)};
  return {.layers = whole(0, limits::layers)(amount)};
}

}  // namespace

Keys scenario_keys(Scenario& scenario, int& format) {
  return {
      {"format", format, whole(1, 1000), unset("1"), "The version of this format"},
      {"name", scenario.name, any_text, unset("the file's"), "Shown in results"},
      {"base", unset(), "A scenario that this one changes"},
      {"platform", required("{gpu: h100-sxm, nodes: 64}"), "A [blueprint or an XML platform](platform.md)"},
      {"model", required("llama3-70b"),
       "A name from `trainsim list`, a Hugging Face `config.json`, or [a map](#model)"},
      {"training", unset(), "[The batch, the length and the software](#training)"},
      {"parallelism", "auto", "[The layout](#parallelism)"},
      {"checkpoint", unset(), "[Saves](#checkpoint)"},
      {"failures", "typical", "[What goes wrong](#failures)"},
      {"recovery", "automated", "[What happens then](#recovery)"},
      {"simulation", unset(), "[Seed and trials](#simulation)"},
  };
}

Keys training_keys(Scenario& scenario, bool has_work, bool counts_tokens) {
  Training& training = scenario.job.training;
  RunLength& length = scenario.length;
  const bool needs_batch = scenario.has_model || counts_tokens;
  const bool needs_sequence = needs_batch && !scenario.job.model.measured;
  return {
      Key("step_time", scenario.step_time, between(parse_duration, "1us", "30d"), unset("simulated"),
          "Replaces the simulated step")
          .measured(),
      {"tokens", length.tokens, between(parse_count, "1", "1e20"), unset(), "The work to do"},
      {"steps", length.steps, between(parse_count, "1", "1e12"), unset(), "The same, in steps"},
      {"duration", length.duration, between(parse_duration, "1s", "100y"), has_work ? unset() : "30d",
       "Or a window of wall time. Giving one of the three replaces the base's"},
      {"start", length.start, parse_date, unset(), "A date, which gives finish dates"},
      {"deadline", length.deadline, [&](std::string_view text) { return parse_deadline(text, length); },
       unset(), "A duration, or the midnight that begins a date. It gives the odds of meeting it"},
      {"sequence_length", training.sequence_length, whole(1, 1 << 30),
       needs_sequence ? required("8192") : unset(), "Tokens in a sequence"},
      {"global_batch", training.global_batch, whole(1, 1 << 30), needs_batch ? required("2048") : unset(),
       "Sequences in a step"},
      {"micro_batch", training.micro_batch, whole(1, 1 << 24), "1", "Sequences in a pass"},
      {"precision", training.precision, one_of<Precision>, "bf16", "`bf16`, `fp16`, `fp8` or `fp4`"},
      Key("recompute", training.recompute, parse_recompute, "none",
          "`none`, `selective`, `full`, `{layers: 21}`, `{layers: 39%}`, or a list of "
          "[modules](../models/memory.md#recomputation)")
          .listed(),
      {"optimizer", training.optimizer, one_of<Optimizer>, "adam",
       "`adam`, `adam-bf16` (its moments in BF16) or `muon`"},
      Key("offload", training.offload, some_of<Offload>, "none",
          "What the host keeps: a list of `optimizer`, `weights` and `activations`")
          .listed(),
      {"software", "megatron-2025", "A [software profile](#software), or a map of changes to one"},
      {"expert_routing", training.expert_routing, one_of<ExpertRouting>, "learned",
       "`learned`, `balanced` (forced, as in benchmarks) or `padded` (to capacity, dropping tokens)"},
      {"expert_imbalance", training.expert_imbalance, between(parse_ratio, "1", "1000"), "1",
       "The busiest expert's load over the mean, on top of what the routing gives"},
      {"evaluation", unset(), "A pause in training",
       [&] {
         EvaluationPolicy& policy = scenario.evaluation;
         return Keys{
             {"every", policy.every, parse_interval, required("1000 steps"), "Steps, or training time"},
             {"takes", policy.takes, between(parse_duration, "0", "100y"), required("4min"), "Each time"}};
       }},
      {"phases", unset(), "A list of [phases](#phases)"},
      {"lora", unset(), "Freezes the model and adapts its attention projections",
       [&] {
         return Keys{{"rank", training.lora_rank, whole(1, 1 << 16), required("16"), "Of the adapters"}};
       }},
  };
}

Keys parallelism_keys(Layout& layout, int usable_gpus) {
  const auto degree = whole(1, limits::gpus);
  const auto as_many_as_fit = [&layout, usable_gpus] {
    return std::max(1,
                    static_cast<int>(usable_gpus / (1.0 * layout.tensor * layout.context * layout.pipeline)));
  };
  return {
      {"tensor", layout.tensor, degree, "1", "With the next three, it multiplies to the job's GPUs"},
      {"context", layout.context, degree, "1", "Ranks that share a sequence"},
      {"pipeline", layout.pipeline, degree, "1", "Stages"},
      {"data", layout.data, degree, derived("as many as fit", as_many_as_fit), "Replicas of the model"},
      {"virtual_stages", layout.virtual_stages, whole(1, limits::layers), "1", "Chunks on each stage"},
      {"expert", layout.expert, degree, "1", "Times the next, a run of consecutive ranks of one stage"},
      {"expert_tensor", layout.expert_tensor, whole(1, 1024), "1", "Ranks that share one expert"},
      {"sharding", layout.sharding, one_of<Sharding>, "zero1",
       "`none`, `zero1`, `zero2` or `zero3`; see [the step](../models/step.md#data-parallelism)"},
      {"shard_group", layout.shard_group, degree, unset("all"),
       "Hybrid sharding: replicas that share one copy"},
      {"context_method", layout.context_method, one_of<ContextMethod>, "ring",
       "`ring`, `all-gather` or `all-to-all`"},
      {"schedule", layout.schedule, row_of(schedules()), "1f1b",
       "`1f1b` (interleaved with virtual stages), `gpipe`, `zero-bubble` or `dualpipe`"},
      {"order", layout.order, parse_order, "tp-cp-dp-pp",
       "Rank order, innermost first. As in Megatron, `ep` may stand before `dp` and `pp`"},
      {"placement", layout.placement, one_of<Placement>, "packed",
       "`fragmented` shuffles NVLink domains in fours, and `random` one by one"},
      {"across_sites", layout.across_sites, one_of<AcrossSites>, "data",
       "Or `pipeline`: what is cut between [sites](../models/network.md#sites)"},
  };
}

Keys simulation_keys(Scenario& scenario) {
  return {
      {"seed", scenario.seed, between(parse_count, "0", "9e15"), "1", "For faults, placement and hashing"},
      {"replicas", scenario.trials, whole(1, limits::trials), "1000",
       "How many trials to make: repeats of the long run, each with its own luck"},
      {"fold", scenario.fold, parse_flag, "true", "`false` gives every GPU an actor"},
  };
}

}  // namespace trainsim
