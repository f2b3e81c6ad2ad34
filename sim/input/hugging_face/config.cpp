#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/input_error.hpp"
#include "sim/input/scenario/readers.hpp"

namespace trainsim {
namespace {

/// What a config.json leaves to the architecture's code.
struct Family {
  std::string_view types;  ///< Separated by spaces.
  bool gated = true;
  bool tied = false;
  bool biases = false;
  bool learned_positions = false;
  bool qk_norm = false;
  int full_every = 0;
};

constexpr std::array families{
    Family{"llama mistral mixtral qwen2 qwen2_moe qwen2_vl qwen2_vl_text qwen2_5_vl qwen2_5_vl_text deepseek "
           "deepseek_v2 deepseek_v3 kimi_k2 phi3 "
           "gpt_oss olmo olmo2 olmoe granite granitemoe glm4_moe internlm2 yi"},
    Family{.types = "qwen3 qwen3_moe qwen3_vl_text qwen3_vl_moe_text", .qk_norm = true},
    Family{.types = "gemma cohere", .tied = true},
    Family{.types = "gemma2", .tied = true, .full_every = 2},
    Family{.types = "gemma3_text", .tied = true, .qk_norm = true, .full_every = 6},
    Family{.types = "gpt2 opt gpt_bigcode",
           .gated = false,
           .tied = true,
           .biases = true,
           .learned_positions = true},
    Family{.types = "bloom starcoder2", .gated = false, .tied = true, .biases = true},
    Family{.types = "gpt_neox gptj phi", .gated = false, .biases = true},
    Family{.types = "falcon mpt", .gated = false, .tied = true},
    Family{.types = "nemotron", .gated = false},
};

/// A key that, when it is set, stands for something that the model map cannot say.
constexpr std::array<std::pair<std::string_view, std::string_view>, 19> unmodelled{{
    {"vision_config", "the vision encoder"},
    {"audio_config", "the audio encoder"},
    {"quantization_config", "quantized weights (training.precision sets the precision)"},
    {"num_nextn_predict_layers", "multi-token prediction"},
    {"topk_group", "routing limited to groups of experts"},
    {"attention_chunk_size", "chunked attention"},
    {"index_topk", "sparse attention"},
    {"linear_num_key_heads", "linear attention"},
    {"attn_type_list", "linear attention"},
    {"mamba_d_state", "state-space layers"},
    {"ssm_state_size", "state-space layers"},
    {"hybrid_override_pattern", "state-space layers"},
    {"cross_attention_layers", "cross-attention"},
    {"add_cross_attention", "cross-attention"},
    {"block_configs", "layers that differ in shape"},
    {"num_kv_shared_layers", "keys and values shared between layers"},
    {"attn_logit_softcapping", "logit soft-capping"},
    {"parallel_attn", "attention in parallel with the MLP"},
    {"use_parallel_residual", "attention in parallel with the MLP"},
}};

using Names = std::initializer_list<std::string_view>;

class ConfigReader {
 public:
  ConfigReader(const Tree& root, Remarks& remarks)
      : root_(root), text_(&root), remarks_(remarks), model_(Tree::map(root.place)) {
    for (const char* nest : {"thinker_config", "text_config", "llm_config", "language_config"}) {
      if (const Tree* nested = text_->find(nest); nested != nullptr && nested->is_map()) text_ = nested;
    }
  }

  Tree translate() {
    if (is_set("is_encoder_decoder"))
      fail(
          "is an encoder-decoder, and only decoders are modelled. Give the model as parameters and "
          "time_per_sample.");
    const Family family = find_family();
    read_shape(family);
    read_experts();
    read_latent_attention();
    read_window(family);
    for (const auto& [key, feature] : unmodelled) {
      if (is_set(key)) warn(fmt::format("{} ({})", feature, key));
    }
    if (!family.biases && (is_set("attention_bias") || is_set("mlp_bias")))
      warn("biases, which add under 0.1% to the parameters");
    return model_;
  }

 private:
  [[noreturn]] void fail(const std::string& message) const {
    throw InputError("{}: {}", text_->place.text(), message);
  }
  void warn(const std::string& feature) {
    remarks_.warn(Concern::not_modelled, "model", "{}: not modelled: {}.", root_.place.source->name, feature);
  }

  const Tree* find(Names names) const {
    for (const Tree* scope : {text_, text_->find("attn_config"), text_->find("ffn_config"), &root_}) {
      for (const std::string_view name : names) {
        if (const Tree* value = scope != nullptr ? scope->find(name) : nullptr) return value;
      }
    }
    return nullptr;
  }

  bool is_set(std::string_view key) const {
    const Tree* value = find({key});
    return value != nullptr && (value->is_scalar() ? lowercase(value->text) != "false" && value->text != "0"
                                                   : !value->children.empty());
  }

  double number(Names names, double usual = 0) const {
    const Tree* value = find(names);
    if (value == nullptr) return usual;
    try {
      return parse_number(value->text);
    } catch (const BadValue& error) {
      throw InputError("{}: {}: {}", value->place.text(), printable(value->key), error.what());
    }
  }

  template <class Value>
  void put(std::string_view key, const Value& value) {
    model_.set(key, Tree::scalar(fmt::format("{}", value), text_->place));
  }

  bool copy(std::string_view key, Names names) {
    const Tree* value = find(names);
    if (value != nullptr) model_.set(key, *value);
    return value != nullptr;
  }

  void require(std::string_view key, Names names) {
    if (!copy(key, names))
      fail(fmt::format("has no {}, so the model's {} cannot be told. Add it, or write the model as a map.",
                       *names.begin(), key));
  }

  Family find_family() {
    const Tree* type = find({"model_type"});
    const std::string name = type != nullptr ? lowercase(type->text) : "";
    for (const Family& family : families) {
      if (is_listed(name, family.types)) return family;
    }
    const Tree* activation = find({"hidden_act", "hidden_activation", "activation_function"});
    const std::string function = activation != nullptr ? lowercase(activation->text) : "silu";
    const bool gated = contains(function, "silu") || contains(function, "swi") || contains(function, "glu");
    remarks_.warn(Concern::assumed, "model",
                  "{}: model_type {} is not known. It is read as a decoder with {} MLP; check the parameter "
                  "count, and override keys with `base`.",
                  root_.place.source->name, in_quotes(name), gated ? "a gated" : "a plain");
    return {.types = "", .gated = gated};
  }

  void read_shape(const Family& family) {
    const Names hidden{"hidden_size", "n_embd", "d_model", "n_embed"};
    require("layers", {"num_hidden_layers", "n_layer", "n_layers", "num_layers"});
    require("hidden", hidden);
    require("heads", {"num_attention_heads", "n_head", "n_heads"});
    require("vocab", {"vocab_size", "padded_vocab_size"});
    if (!copy("kv_heads",
              {"num_key_value_heads", "num_kv_heads", "n_head_kv", "kv_n_heads", "multi_query_group_num"}) &&
        is_set("multi_query"))
      put("kv_heads", 1);
    copy("head_dim", {"head_dim", "kv_channels"});
    const Names ffn{"intermediate_size_mlp", "intermediate_size", "n_inner", "ffn_dim", "ffn_hidden_size"};
    if (family.gated) {
      require("ffn", ffn);
    } else if (!copy("ffn", ffn)) {
      put("ffn", number({"expansion_ratio"}, 4) * number(hidden));
    }
    if (!copy("tied_embeddings", {"tie_word_embeddings"})) put("tied_embeddings", family.tied);
    put("gated_mlp", family.gated);
    put("biases", family.biases);
    put("qk_norm", family.qk_norm);
    if (family.learned_positions) copy("learned_positions", {"n_positions", "max_position_embeddings"});
  }

  void read_experts() {
    const Names experts{"num_local_experts", "n_routed_experts", "num_experts", "moe_num_experts"};
    const Names ffn{"moe_intermediate_size", "intermediate_size", "ffn_hidden_size"};
    if (number(experts) <= 1) return;
    copy("moe.experts", experts);
    require("moe.top_k", {"num_experts_per_tok", "experts_per_token", "moe_top_k", "moe_topk", "moe_k"});
    copy("moe.ffn", ffn);
    const Tree* type = find({"model_type"});
    // Llama 4's one shared expert is in its code, not its config.
    const double implied_shared = type != nullptr && type->text.starts_with("llama4") ? 1 : 0;
    if (!copy("moe.shared_ffn", {"shared_expert_intermediate_size", "shared_intermediate_size"})) {
      put("moe.shared_ffn",
          number({"n_shared_experts", "num_shared_experts", "moe_num_shared_experts"}, implied_shared) *
              number(ffn));
    }
    const double layers = number({"num_hidden_layers", "n_layer", "n_layers", "num_layers"});
    const double every = std::max(1.0, number({"decoder_sparse_step", "moe_layer_freq",
                                               "interleave_moe_layer_step", "expert_layer_period"},
                                              1));
    const Tree* listed = find({"mlp_only_layers"});
    const double first_dense = number({"first_k_dense_replace"}) +
                               (listed != nullptr ? static_cast<double>(listed->children.size()) : 0);
    put("moe.dense_layers", layers - std::floor((layers - first_dense) / every));
    if (every > 1) warn("dense layers between the expert layers, which are counted but put first");
  }

  void read_latent_attention() {
    if (!copy("latent_attention.kv_rank", {"kv_lora_rank"})) return;
    copy("latent_attention.q_rank", {"q_lora_rank"});
    require("latent_attention.rope_dim", {"qk_rope_head_dim"});
    require("latent_attention.nope_dim", {"qk_nope_head_dim"});
    require("latent_attention.value_dim", {"v_head_dim"});
  }

  void read_window(const Family& family) {
    double full_every = number({"sliding_window_pattern"}, family.full_every);
    if (const Tree* types = find({"layer_types"})) {
      const auto count = [&](std::string_view type) {
        return static_cast<double>(std::ranges::count(types->children, type, &Tree::text));
      };
      const double full = count("full_attention");
      const double sliding = count("sliding_attention");
      if (full + sliding < static_cast<double>(types->children.size()))
        warn("layer_types other than full and sliding attention, which are timed as full");
      if (sliding == 0) return;
      full_every = full > 0 ? std::round((full + sliding) / full) : 0;
    }
    if (!is_set("sliding_window") ||
        (find({"use_sliding_window"}) != nullptr && !is_set("use_sliding_window")))
      return;
    copy("sliding_window.tokens", {"sliding_window"});
    put("sliding_window.full_every", full_every);
  }

  const Tree& root_;
  const Tree* text_;
  Remarks& remarks_;
  Tree model_;
};

}  // namespace

bool is_hugging_face_config(const Tree& tree) {
  return std::ranges::any_of(
      std::array{"model_type", "architectures", "hidden_size", "n_embd", "text_config"},
      [&](const char* key) { return tree.find(key); });
}

Tree from_hugging_face(const Tree& config, Remarks& remarks) {
  return ConfigReader(config, remarks).translate();
}

}  // namespace trainsim
