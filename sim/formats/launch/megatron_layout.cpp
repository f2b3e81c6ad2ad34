#include <boost/algorithm/string/replace.hpp>
#include <numeric>

#include "models/limits.hpp"
#include "sim/formats/launch/megatron.hpp"
#include "sim/text/text.hpp"

// How Megatron spreads a model over its GPUs.

namespace trainsim::megatron {
namespace {

void write_chunks(Written& out) {
  const Model& model = out.job.model();
  const int chunks = out.job.pipeline_shape().chunks();
  const bool fills_evenly = !out.layout.has_own_split && model.prediction_layers == 0 &&
                            (model.layers % chunks == 0 || (model.layers + 2) % chunks == 0);
  if (chunks == 1) return;
  if (fills_evenly) {
    if (out.layout.virtual_stages > 1)
      out.set("num_virtual_stages_per_pipeline_rank", out.layout.virtual_stages);
    for (const char* name :
         {"account_for_embedding_in_pipeline_split", "account_for_loss_in_pipeline_split"}) {
      if (model.layers % chunks != 0) out.set(name, true);
    }
    return;
  }
  std::vector<std::string> parts;
  int placed = 0;
  for (const int count : out.job.split(model.depth(), model.prediction_layers)) {
    std::string& part = parts.emplace_back();
    while (std::ssize(part) < count) part += placed++ < model.layers ? 't' : 'm';
  }
  out.set("pipeline_model_parallel_layout", fmt::format("E{}L", fmt::join(parts, "|")));
}

/// The stages between share the rest, and each stage's layers divide among its chunks.
std::vector<int> split_by_its_ends(Said& said) {
  const auto end_of = [&](const char* name, const char* other) {
    return said.count(name) ? said.count(name) : said.count(other);
  };
  const Count first = end_of("decoder_first_pipeline_num_layers", "num_layers_in_first_pipeline_stage");
  const Count last = end_of("decoder_last_pipeline_num_layers", "num_layers_in_last_pipeline_stage");
  const std::int64_t stages = degree(said, "pipeline_model_parallel_size");
  const std::int64_t rounds = virtual_stages(said).value_or(1);
  if ((!first && !last) || !said.layers || stages == 1 || rounds < 1 || rounds > limits::layers / stages)
    return {};
  const std::int64_t between = std::max<std::int64_t>(1, stages - (first ? 1 : 0) - (last ? 1 : 0));
  const auto within_limit = [](Count layers) {
    return std::clamp<std::int64_t>(layers.value_or(0), 0, limits::layers);
  };
  std::vector<std::int64_t> of_stage(
      stages, (within_limit(said.layers) - within_limit(first) - within_limit(last)) / between);
  if (first) of_stage.front() = within_limit(first);
  if (last) of_stage.back() = within_limit(last);
  std::vector<int> counts;
  for (std::int64_t chunk = 0; chunk < stages * rounds; ++chunk)
    counts.push_back(static_cast<int>(of_stage[chunk % stages] / rounds));
  counts.back() += static_cast<int>(within_limit(said.count("mtp_num_layers")));
  return counts;
}

/// Empty for the split that would be taken anyway.
Found read_split(Said& said) {
  const std::vector<int> counts = laid_out(said).empty() ? split_by_its_ends(said) : laid_out(said);
  const int layers = std::accumulate(counts.begin(), counts.end(), 0);
  const auto predictions = static_cast<int>(
      std::clamp<std::int64_t>(said.count("mtp_num_layers").value_or(0), 0, std::max(layers, 0)));
  const auto chunks = static_cast<int>(counts.size());
  if (chunks < 2 || (layers + 2 >= chunks && counts == split_layers(layers, chunks, predictions)))
    return std::nullopt;
  return fmt::format("[{}]", fmt::join(counts, ", "));
}

void write_sharding(Written& out) {
  if (out.layout.sharding > Sharding::none) out.set("use_distributed_optimizer", true);
  if (out.layout.sharding <= Sharding::zero1) return;
  out.set("use_megatron_fsdp", true);
  out.set("data_parallel_sharding_strategy",
          out.layout.sharding == Sharding::zero2 ? "optim_grads" : "optim_grads_params");
  out.set("ckpt_format", "fsdp_dtensor");
}

}  // namespace

std::int64_t degree(Said& said, const char* name) {
  return std::clamp<std::int64_t>(said.count(name).value_or(1), 1, limits::gpus);
}

Count gpus(Said& said) {
  if (const Count all = said.count("world_size")) return all;
  return launched_gpus(said);
}

Count data_replicas(Said& said) {
  if (!said.gpus) return std::nullopt;
  return *said.gpus / degree(said, "tensor_model_parallel_size") /
         degree(said, "pipeline_model_parallel_size") / degree(said, "context_parallel_size") /
         degree(said, "ds_sequence_parallel_size");
}

std::vector<int> laid_out(Said& said) {
  if (!said.word("pipeline_model_parallel_layout")) return {};
  const std::string text = said.text("pipeline_model_parallel_layout");
  const bool is_in_words = contains(text, "decoder");
  const std::string layout = is_in_words ? boost::replace_all_copy(text, "], [", "|")
                                         : with_repeats(said, "pipeline_model_parallel_layout");
  std::vector<int> counts;
  for (const std::string_view chunk : split(layout, '|'))
    counts.push_back(static_cast<int>(is_in_words
                                          ? std::ranges::count(chunk, 'r') + std::ranges::count(chunk, 'p')
                                          : std::ranges::count(chunk, 't') + std::ranges::count(chunk, 'm')));
  return counts;
}

Count virtual_stages(Said& said) {
  for (const char* name : {"virtual_pipeline_model_parallel_size", "num_virtual_stages_per_pipeline_rank"}) {
    if (const Count given = said.count(name)) return given;
  }
  const std::int64_t pipeline = degree(said, "pipeline_model_parallel_size");
  if (const std::vector<int> chunks = laid_out(said); !chunks.empty()) return std::ssize(chunks) / pipeline;
  if (said.count("num_layers_per_virtual_pipeline_stage") && said.layers) {
    const std::int64_t ends = (said.on("account_for_embedding_in_pipeline_split") ? 1 : 0) +
                              (said.on("account_for_loss_in_pipeline_split") ? 1 : 0);
    return (*said.layers + ends) / pipeline / degree(said, "num_layers_per_virtual_pipeline_stage");
  }
  return said.knows("virtual_pipeline_model_parallel_size") ? Count(1) : std::nullopt;
}

Found read_sharding(Said& said) {
  if (said.on("deepspeed") && said.count("zero_stage") > 0)
    return fmt::format("zero{}", *said.count("zero_stage"));
  if (said.on("use_torch_fsdp2"))
    return said.is_on("torch_fsdp2_reshard_after_forward", true) == false ? "zero2" : "zero3";
  if (said.on("use_megatron_fsdp") || said.on("use_custom_fsdp"))
    return choice_row("", "data_parallel_sharding_strategy",
                      {{"no_shard", "none"},
                       {"optim", "zero1"},
                       {"optim_grads", "zero2"},
                       {"optim_grads_params", "zero3"}},
                      "optim_grads_params")
        .read(said);
  if (said.on("use_layer_wise_distributed_optimizer") || said.word("optimizer") == "dist_muon")
    return "zero1";
  const std::optional<bool> is_sharded = said.is_on("use_distributed_optimizer");
  return is_sharded ? Found(*is_sharded ? "zero1" : "none") : std::nullopt;
}

Mapping with_experts(const Mapping& row) {
  return only_if([](Said& said) { return says_experts(said) || !said.knows("num_experts"); },
                 [](const Written& out) { return out.job.model().moe.has_value(); }, row);
}

std::vector<Mapping> layout_rows() {
  return {
      count_row("parallelism.tensor", "tensor_model_parallel_size", 1),
      {"parallelism.context",
       [](Said& said) {
         return found(degree(said, "ds_sequence_parallel_size") > 1 ? said.count("ds_sequence_parallel_size")
                                                                    : said.count("context_parallel_size", 1));
       },
       count_row("parallelism.context", "context_parallel_size", 1).write},
      count_row("parallelism.pipeline", "pipeline_model_parallel_size", 1),
      {"parallelism.virtual_stages", [](Said& said) { return found(virtual_stages(said)); }, write_chunks},
      {"parallelism.stage_layers", read_split},
      with_experts(count_row("parallelism.expert", "expert_model_parallel_size", 1)),
      with_experts({"parallelism.expert_tensor",
                    [](Said& said) {
                      return found(said.count("expert_tensor_parallel_size",
                                              says_experts(said)
                                                  ? Count(degree(said, "tensor_model_parallel_size"))
                                                  : std::nullopt));
                    },
                    count_row("parallelism.expert_tensor", "expert_tensor_parallel_size", 1).write}),
      {"parallelism.sharding", read_sharding, write_sharding},
      {"parallelism.shard_group",
       [](Said& said) {
         const Count replicas = data_replicas(said);
         const std::int64_t copies = degree(said, "num_distributed_optimizer_instances");
         return replicas && copies > 1 ? found(Count(*replicas / copies)) : std::nullopt;
       },
       [](Written& out) {
         if (out.layout.shard_group > 0)
           out.set("num_distributed_optimizer_instances", out.layout.data / out.layout.shard_group);
       }},
      only_if([](Said& said) { return degree(said, "context_parallel_size") > 1; },
              [](const Written& out) { return out.layout.context > 1; },
              choice_row("parallelism.context_method", "cp_comm_type",
                         {{"p2p", "ring"},
                          {"all_gather", "all-gather"},
                          {"allgather", "all-gather"},
                          {"a2a", "all-to-all"},
                          {"a2a+p2p", "ring"}},
                         "p2p")),
      {"parallelism.context_method",
       [](Said& said) {
         return degree(said, "ds_sequence_parallel_size") > 1 ? Found("all-to-all") : std::nullopt;
       }},
      {"parallelism.order",
       [](Said& said) { return said.on("use_tp_pp_dp_mapping") ? Found("tp-cp-pp-dp") : std::nullopt; },
       [](Written& out) {
         if (out.layout.pipeline > 1 && out.layout.stride(Axis::pipeline) < out.layout.stage_gpus())
           out.set("use_tp_pp_dp_mapping", true);
       }},
  };
}

}  // namespace trainsim::megatron
