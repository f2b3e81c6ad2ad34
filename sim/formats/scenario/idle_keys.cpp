#include "sim/formats/scenario/readers.hpp"

// Keys that are valid, but change nothing in the job that they were given for.

namespace trainsim {
namespace {

struct IdleKeys {
  bool applies;
  std::string_view section;
  std::string_view keys;  ///< Separated by spaces.
  std::string_view why;
};

std::vector<IdleKeys> idle_in_model(const Model& model) {
  const bool has_experts = model.has(Sublayer::experts);
  const bool has_pattern = !model.pattern.empty();
  return {
      {!model.has(Sublayer::mlp) && has_experts && model.moe->ffn != model.ffn, "model", "ffn",
       "no layer has a plain MLP. An expert's width is model.moe.ffn"},
      {!model.has(Sublayer::mlp) && !has_experts, "model", "ffn gated_mlp", "no layer has an MLP"},
      {model.latent_attention && model.kv_heads != model.heads, "model", "kv_heads",
       "latent attention has a key and a value for each head"},
      {model.latent_attention.has_value(), "model", "head_dim value_dim qk_norm",
       "model.latent_attention gives the heads their shape"},
      {!model.attends(), "model",
       "heads kv_heads head_dim value_dim qk_norm gated_attention latent_attention",
       "no layer has attention"},
      {!model.has(Sublayer::window), "model", "sliding_window", "no layer has a window"},
      {!model.has(Sublayer::linear_attention), "model", "linear_attention",
       "no layer of model.pattern has it"},
      {!model.has(Sublayer::state_space), "model", "state_space", "no layer of model.pattern has it"},
      {!has_experts, "model", "moe", "no layer has experts"},
      {has_pattern, "model.moe", "dense_layers", "model.pattern orders the layers"},
      {has_pattern, "model.sliding_window", "full_every", "model.pattern orders the layers"},
  };
}

std::vector<IdleKeys> idle_in_training(const Job& job) {
  const Training& training = job.training;
  const Software& software = training.software;
  const bool is_dense = !job.model.has(Sublayer::experts);
  const Recompute& recompute = training.recompute;
  const bool redoes_nothing =
      recompute != Recompute() && recompute.layers == 0 && recompute.share == 0 && !job.model.measured &&
      [&] {
        for (int index = 0; index < job.model.layers; ++index) {
          if (std::ranges::any_of(layer_operations(job.model, index),
                                  [&](const Operation& each) { return recompute.covers(each); }))
            return false;
        }
        return true;
      }();
  return {
      {is_dense, "training", "expert_routing", "the model has no experts"},
      {is_dense, "training.software",
       "expert_overlap dispatcher merged_dispatch expert_gemm fused_permute grouped_efficiency "
       "routing_passes routing_imbalance all_to_all_efficiency deepep_efficiency hybridep_efficiency "
       "pairing_share expert_overhead routing_overhead",
       "the model has no experts"},
      {training.expert_routing == ExpertRouting::padded, "training", "expert_imbalance",
       "padded routing gives each expert as many tokens"},
      {redoes_nothing, "training", "recompute", "the model has none of those modules"},
      {training.precision != Precision::fp8, "training.software", "fp8_recipe",
       "training.precision is not fp8"},
      {!is_quantized(training.precision), "training.software",
       "fp8_attention fp8_gather block_scaling_efficiency", "training.precision is not fp8"},
      {software.captures_step(), "training.software", "launch_overhead expert_overhead routing_overhead",
       "a CUDA graph holds the whole step"},
      {software.compiled, "training.software", "fused_kernels fused_permute", "compiling fuses them anyway"},
  };
}

std::vector<IdleKeys> idle_in_layout(const Job& job) {
  const Layout& layout = job.layout;
  const Software& software = job.training.software;
  return {
      {layout.tensor == 1, "training.software", "tensor_overlap sequence_parallel split_logits",
       "parallelism.tensor is 1"},
      {layout.copies(false) == 1, "training.software", "data_overlap data_efficiency",
       "there is one data-parallel replica"},
      {layout.pipeline == 1, "training.software", "pipeline_overlap", "parallelism.pipeline is 1"},
      {software.pipeline_overlap && !job.overlaps_sends(), "training.software", "pipeline_overlap",
       "1f1b cannot overlap its sends without virtual stages"},
      {layout.expert == 1, "training.software", "expert_overlap", "parallelism.expert is 1"},
      {layout.expert == 1, "training", "expert_imbalance expert_routing",
       "with parallelism.expert at 1, each GPU has every expert"},
      {job.micro_batches() == 1, "training.software", "expert_overlap",
       "with one micro-batch there is nothing to overlap with"},
      {layout.sharding != Sharding::zero3, "training.software", "fp32_shards",
       "parallelism.sharding is not zero3"},
      {layout.context == 1, "parallelism", "context_method", "parallelism.context is 1"},
  };
}

/// A key that is switched off, or left as it would be, is a statement of fact and not a request.
bool asks_for_something(const Setting& setting) {
  return setting.origin == Origin::user &&
         !is_listed(canonical(setting.text), "false no off none 0 ring learned");
}

}  // namespace

bool is_idle(const Job& job, std::string_view key) {
  const auto covers = [&](const IdleKeys& rule) {
    return rule.applies && key.starts_with(rule.section) && key.size() > rule.section.size() &&
           is_listed(split(key.substr(rule.section.size() + 1), '.').front(), rule.keys);
  };
  return std::ranges::any_of(idle_in_model(job.model), covers) ||
         std::ranges::any_of(idle_in_training(job), covers) ||
         std::ranges::any_of(idle_in_layout(job), covers);
}

void warn_of_idle_keys(const Scenario& scenario, Reading& reading) {
  const Job& job = scenario.job;
  std::vector<IdleKeys> rules = idle_in_training(job);
  rules.push_back({scenario.platform->fabric.site_count() == 1, "parallelism", "across_sites",
                   "the platform is one site"});
  for (const auto& more : {job.model.measured ? std::vector<IdleKeys>() : idle_in_model(job.model),
                           scenario.freedom.layout ? std::vector<IdleKeys>() : idle_in_layout(job)})
    rules.insert(rules.end(), more.begin(), more.end());
  for (const IdleKeys& rule : rules) {
    for (const std::string_view name : rule.applies ? words_of(rule.keys) : std::vector<std::string_view>()) {
      const std::string key = fmt::format("{}.{}", rule.section, name);
      const auto given = std::ranges::find_if(reading.settings, [&](const Setting& setting) {
        return (setting.key == key || setting.key.starts_with(key + ".")) && !setting.is_translated &&
               asks_for_something(setting);
      });
      const bool is_told = std::ranges::count(reading.warnings, key, &Warning::key) > 0;
      if (given != reading.settings.end() && !is_told)
        reading.warn(Concern::no_effect, key, "{}: {} has no effect on this job: {}.", given->source, key,
                     rule.why);
    }
  }
}

}  // namespace trainsim
