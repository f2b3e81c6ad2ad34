#include <fmt/format.h>

#include "sim/formats/limits.hpp"
#include "sim/formats/scenario/readers.hpp"

namespace trainsim {
namespace {

constexpr int widest = 1 << 22;
/// A measured workload's gradients become ready in this many equal parts. An assumption.
constexpr int measured_slices = 16;

void read_measured(Section& keys, Model& model) {
  MeasuredWorkload workload;
  workload.parameters = keys.required("parameters", between(parse_count, "1", "1000T"), "865M");
  workload.time_per_sample = keys.required("time_per_sample", between(parse_duration, "1ns", "1d"), "7.5ms");
  keys.mark_measured("time_per_sample");
  workload.time_per_batch = keys.value_or("time_per_batch", between(parse_duration, "0", "1d"), "0");
  model.measured = workload;
  model.layers = measured_slices;
}

MixtureOfExperts read_experts(Section keys, const Model& model) {
  MixtureOfExperts moe;
  moe.experts = keys.required("experts", whole(1, 1 << 20), "8");
  moe.top_k = keys.required("top_k", whole(1, moe.experts), "2");
  moe.ffn = keys.value_or("ffn", whole(1, widest), std::to_string(model.ffn));
  moe.shared_ffn = keys.value_or("shared_ffn", whole(0, widest), "0");
  moe.dense_layers = keys.value_or("dense_layers", whole(0, model.layers), "0");
  keys.finish();
  return moe;
}

LatentAttention read_latent_attention(Section keys) {
  LatentAttention latent;
  latent.q_rank = keys.value_or("q_rank", whole(0, widest), "0");
  latent.kv_rank = keys.required("kv_rank", whole(1, widest), "512");
  latent.rope_dim = keys.required("rope_dim", whole(0, widest), "64");
  latent.nope_dim = keys.required("nope_dim", whole(1, widest), "128");
  latent.value_dim = keys.required("value_dim", whole(1, widest), "128");
  keys.finish();
  return latent;
}

SlidingWindow read_window(Section keys) {
  SlidingWindow window;
  window.tokens = keys.required("tokens", whole(1, 1 << 30), "4096");
  window.full_every = keys.value_or("full_every", whole(0, limits::layers), "0");
  keys.finish();
  return window;
}

void read_transformer(Section& keys, Model& model) {
  model.layers = keys.required("layers", whole(1, limits::layers), "32");
  model.hidden = keys.required("hidden", whole(1, widest), "4096");
  model.heads = keys.required("heads", whole(1, 1 << 16), "32");
  model.kv_heads = keys.value_or("kv_heads", whole(1, model.heads), std::to_string(model.heads));
  if (model.heads % model.kv_heads != 0)
    keys.fail("kv_heads",
              fmt::format("{} does not divide the {} heads. Use a divisor.", model.kv_heads, model.heads));
  if (keys.raw("latent_attention") != nullptr)
    model.latent_attention = read_latent_attention(keys.section("latent_attention"));
  if (model.hidden % model.heads != 0 && !keys.has("head_dim") && !model.latent_attention) {
    keys.fail("heads", fmt::format("{} does not divide hidden ({}). Use a divisor, or add head_dim.",
                                   model.heads, model.hidden));
  }
  model.head_dim =
      keys.value_or("head_dim", whole(1, widest), std::to_string(ceil_div(model.hidden, model.heads)));
  model.ffn = keys.required("ffn", whole(1, widest), "14336");
  model.vocab = keys.required("vocab", whole(1, 1 << 26), "128256");
  model.gated_mlp = keys.value_or("gated_mlp", parse_flag, "true");
  model.tied_embeddings = keys.value_or("tied_embeddings", parse_flag, "false");
  model.biases = keys.value_or("biases", parse_flag, "false");
  model.qk_norm = keys.value_or("qk_norm", parse_flag, "false");
  model.learned_positions = keys.value_or("learned_positions", whole(0, 1 << 26), "0");
  if (keys.raw("sliding_window") != nullptr)
    model.sliding_window = read_window(keys.section("sliding_window"));
  if (keys.raw("moe") != nullptr) model.moe = read_experts(keys.section("moe"), model);
}

}  // namespace

Model read_model(Section& scenario) {
  const auto load = [&](const std::filesystem::path& path) {
    Tree tree = load_yaml_file(std::filesystem::is_directory(path) ? path / "config.json" : path);
    return is_hugging_face_config(tree) ? from_hugging_face(tree, scenario.reading().warnings) : tree;
  };
  auto [keys, name] = open_reusable(scenario, "model", Presets::models, "", load);
  Model model;
  model.name = name;
  if (keys.has("parameters") || keys.has("time_per_sample")) {
    read_measured(keys, model);
  } else {
    read_transformer(keys, model);
  }
  keys.finish();
  return model;
}

}  // namespace trainsim
