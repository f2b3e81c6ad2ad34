#include "models/limits.hpp"
#include "sim/keys/tables.hpp"

namespace trainsim {
namespace {

constexpr int widest = 1 << 22;

Keys expert_keys(MixtureOfExperts& moe, const Model& model) {
  return {
      {"experts", moe.experts, whole(1, 1 << 20), required("8"), "Routed ones, in each layer"},
      {"top_k", moe.top_k, whole_up_to(1, moe.experts), required("2"), "That a token goes to"},
      {"ffn", moe.ffn, whole(1, widest), derived("`ffn`", [&] { return model.ffn; }), "An expert's width"},
      {"shared_ffn", moe.shared_ffn, whole(0, widest), "0", "The width of the shared experts together"},
      {"dense_layers", moe.dense_layers, whole(0, model.layers), "0", "They come first"},
  };
}

Keys latent_keys(LatentAttention& latent) {
  return {
      {"q_rank", latent.q_rank, whole(0, widest), "0", "0 if queries are not compressed"},
      {"kv_rank", latent.kv_rank, whole(1, widest), required("512"), "Of the compressed keys and values"},
      {"rope_dim", latent.rope_dim, whole(0, widest), required("64"), "The part of a key that is rotated"},
      {"nope_dim", latent.nope_dim, whole(1, widest), required("128"), "The rest of it"},
      {"value_dim", latent.value_dim, whole(1, widest), required("128"), "Of each head"},
  };
}

Keys window_keys(SlidingWindow& window) {
  return {
      {"tokens", window.tokens, whole(1, 1 << 30), required("4096"), "That a query sees"},
      {"full_every", window.full_every, whole(0, limits::layers), "0", "Every n-th layer sees them all"},
  };
}

}  // namespace

Keys transformer_keys(Model& model) {
  return {
      {"layers", model.layers, whole(1, limits::layers), required("32"), "Decoder layers"},
      {"hidden", model.hidden, whole(1, widest), required("4096"), "The width of the residual stream"},
      {"heads", model.heads, whole(1, 1 << 16), required("32"), "Query heads"},
      {"kv_heads", model.kv_heads, whole_up_to(1, model.heads),
       derived("`heads`", [&] { return model.heads; }), "Key and value heads"},
      {"latent_attention", unset(), "DeepSeek's MLA",
       [&] { return latent_keys(model.latent_attention.emplace()); }},
      {"head_dim", model.head_dim, whole(1, widest),
       derived("`hidden / heads`", [&] { return ceil_div(model.hidden, model.heads); }), "A head's width"},
      {"ffn", model.ffn, whole(1, widest), required("14336"), "The MLP's width"},
      {"vocab", model.vocab, whole(1, 1 << 26), required("128256"), "Rows of the embedding"},
      {"gated_mlp", model.gated_mlp, parse_flag, "true", "Three matrices, and not two"},
      {"tied_embeddings", model.tied_embeddings, parse_flag, "false", "The output layer is the embedding"},
      {"biases", model.biases, parse_flag, "false", "In every linear layer and norm"},
      {"qk_norm", model.qk_norm, parse_flag, "false", "Queries and keys are normalised"},
      {"learned_positions", model.learned_positions, whole(0, 1 << 26), "0", "Rows of a position table"},
      {"sliding_window", unset(), "Local attention",
       [&] { return window_keys(model.sliding_window.emplace()); }},
      {"moe", unset(), "A mixture of experts", [&] { return expert_keys(model.moe.emplace(), model); }},
  };
}

Keys measured_workload_keys(MeasuredWorkload& workload) {
  return {
      {"parameters", workload.parameters, between(parse_count, "1", "1000T"), required("865M"),
       "All trained"},
      Key("time_per_sample", workload.time_per_sample, between(parse_duration, "1ns", "1d"),
          required("7.5ms"), "Forward and backward, on one GPU")
          .measured(),
      {"time_per_batch", workload.time_per_batch, between(parse_duration, "0", "1d"), "0",
       "What a micro-batch costs whatever its size"},
  };
}

}  // namespace trainsim
