#include "models/limits.hpp"
#include "sim/formats/launch/megatron.hpp"
#include "sim/text/text.hpp"

// A model's shape in Megatron's flags.

namespace trainsim::megatron {
namespace {

bool says_latent(Said& said) { return said.on("multi_latent_attention"); }
bool says_window(Said& said) { return said.word("window_size").has_value(); }

Mapping of_experts(const Mapping& row) {
  return only_if(
      says_experts, [](const Written& out) { return out.job.model().moe.has_value(); }, row);
}

Mapping of_expert_groups(const Mapping& row) {
  return only_if([](Said& said) { return says_experts(said) && said.count("moe_router_num_groups") > 1; },
                 [](const Written& out) { return out.job.model().moe && out.job.model().moe->groups > 1; },
                 row);
}

Mapping of_latent(const Mapping& row) {
  return only_if(
      says_latent, [](const Written& out) { return out.job.model().latent_attention.has_value(); }, row);
}

Mapping of_plain_attention(const Mapping& row) {
  return only_if([](Said& said) { return !says_latent(said); },
                 [](const Written& out) { return !out.job.model().latent_attention; }, row);
}

/// For a model that is named besides, and has what the file has not.
Mapping absence_row(std::string_view key, std::string_view name, bool (*is_there)(Said&)) {
  return {key,
          [=](Said& said) { return !is_there(said) && said.knows(name) ? Found("null") : std::nullopt; }};
}

/// 1 for each layer that has experts.
std::string expert_layers(Said& said) {
  const std::string given = said.text("moe_layer_freq");
  const auto layers =
      static_cast<std::size_t>(std::clamp<std::int64_t>(said.layers.value_or(1), 1, limits::layers));
  if (given.find_first_of("[, ") != std::string::npos) return with_repeats(said, "moe_layer_freq");
  const auto period =
      static_cast<std::size_t>(std::max<std::int64_t>(said.count("moe_layer_freq").value_or(1), 1));
  std::string marks;
  while (marks.size() < layers) marks += marks.size() % period == 0 ? '1' : '0';
  return marks;
}

bool has_dense_layers_first(const std::string& marks) { return !contains(marks, "10"); }

/// One letter for each layer, without the marks of stages and the prediction layers.
std::string hybrid_layers(Said& said) {
  const char* name = said.word("hybrid_layer_pattern") ? "hybrid_layer_pattern" : "hybrid_override_pattern";
  if (!said.word(name)) return "";
  std::string letters = said.text(name);
  letters = letters.substr(0, letters.find('/'));
  std::erase(letters, '|');
  if (letters.find_first_not_of("MG*+D-E") != std::string::npos || std::ssize(letters) > limits::layers)
    said.fail(name, "is not a list of layers. Use M, G, *, +, D, - and E.");
  return letters;
}

bool says_state_space(Said& said) { return contains(hybrid_layers(said), "M"); }
bool has_linear_variant(Said& said) {
  return said.word("experimental_attention_variant") == "gated_delta_net";
}
bool says_linear(Said& said) { return has_linear_variant(said) || contains(hybrid_layers(said), "G"); }

/// 1 for each layer that lacks full attention. A number N gives that to every N-th.
std::string lacking_full_attention(Said& said, const char* name) {
  if (said.text(name).find_first_of("[, ") != std::string::npos) return with_repeats(said, name);
  const std::int64_t period = said.count(name).value_or(0);
  std::string marks;
  for (std::int64_t layer = 1; layer <= std::clamp<std::int64_t>(said.layers.value_or(1), 1, limits::layers);
       ++layer)
    marks += period > 0 && layer % period == 0 ? '0' : '1';
  return marks;
}

/// N, if every N-th layer has full attention and no other; 0 if none has.
std::optional<std::int64_t> full_period(const std::string& marks) {
  const std::size_t first = marks.find('0');
  if (first == std::string::npos) return 0;
  for (std::size_t layer = 0; layer < marks.size(); ++layer) {
    if ((marks[layer] == '0') != ((layer + 1) % (first + 1) == 0)) return std::nullopt;
  }
  return first + 1;
}

/// Empty where the model's other keys give the order of its layers.
Found read_pattern(Said& said) {
  static const std::map<char, const char*> sublayers{{'M', "state_space"}, {'G', "linear_attention"},
                                                     {'*', "attention"},   {'+', "attention"},
                                                     {'D', "attention"},   {'-', "mlp"},
                                                     {'E', "experts"}};
  std::vector<std::string> layers;
  for (const char letter : hybrid_layers(said)) layers.emplace_back(sublayers.at(letter));
  if (!layers.empty()) return fmt::format("[{}]", fmt::join(layers, ", "));

  const bool is_linear = has_linear_variant(said);
  const std::string experts = says_experts(said) ? expert_layers(said) : "0";
  const std::string lacking = is_linear           ? lacking_full_attention(said, "linear_attention_freq")
                              : says_window(said) ? lacking_full_attention(said, "window_attn_skip_freq")
                                                  : "0";
  if (experts.empty() || lacking.empty() ||
      (!is_linear && has_dense_layers_first(experts) && full_period(lacking)))
    return std::nullopt;
  for (std::size_t layer = 0; layer < std::max(experts.size(), lacking.size()); ++layer) {
    const char* other = is_linear ? "linear_attention" : "window";
    layers.push_back(fmt::format("{}+{}", lacking[layer % lacking.size()] == '0' ? "attention" : other,
                                 experts[layer % experts.size()] == '0' ? "mlp" : "experts"));
  }
  return fmt::format("[{}]", fmt::join(layers, ", "));
}

Found read_layers(Said& said) {
  const std::string hybrid = hybrid_layers(said);
  const Count given = said.count("num_layers");
  return found(hybrid.empty() ? given : Count(std::ssize(hybrid)));
}

Mapping of_state_space(std::string_view key, const std::function<Count(Said&)>& read) {
  return {key, [=](Said& said) { return says_state_space(said) ? found(read(said)) : std::nullopt; }};
}

Mapping of_linear(std::string_view key, const char* name, std::int64_t usual) {
  return {key, [=](Said& said) {
            return says_linear(said) ? found(Count(said.count(name).value_or(usual))) : std::nullopt;
          }};
}

/// Without a number of heads, Mamba is twice as wide as the model.
Count mamba_width(Said& said) {
  if (said.count("mamba_num_heads"))
    return degree(said, "mamba_num_heads") *
           std::min<std::int64_t>(said.count("mamba_head_dim").value_or(64), 1 << 20);
  return said.count("hidden_size") ? Count(2 * *said.count("hidden_size")) : std::nullopt;
}

Count mamba_heads(Said& said) {
  const Count width = mamba_width(said);
  return width ? Count(*width / std::max<std::int64_t>(said.count("mamba_head_dim").value_or(64), 1))
               : std::nullopt;
}

void write_expert_layers(Written& out) {
  const Model& model = out.job.model();
  std::vector<int> marks;
  marks.reserve(model.layers);
  for (int index = 0; index < model.layers; ++index)
    marks.push_back(static_cast<int>(std::ranges::count(model.layer_at(index), Sublayer::experts)));
  const auto dense = std::ranges::count(marks, 0);
  if (dense > 0)
    out.set("moe_layer_freq", std::ranges::is_sorted(marks)
                                  ? fmt::format("([0]*{}+[1]*{})", dense, model.layers - dense)
                                  : fmt::format("[{}]", fmt::join(marks, ",")));
}

Found read_ffn(Said& said) {
  if (const auto given = said.count("ffn_hidden_size"); given || !said.has_defaults()) return found(given);
  const auto hidden = said.count("hidden_size");
  if (!hidden) return std::nullopt;
  return found(std::optional(said.on("swiglu") ? *hidden * 8 / 3 / 64 * 64 : 4 * *hidden));
}

Found read_kv_heads(Said& said) {
  const std::optional<bool> is_grouped = says_latent(said) ? false : said.is_on("group_query_attention");
  // Megatron-DeepSpeed's name.
  const auto groups = said.count("num_query_groups");
  const auto own = is_grouped == true ? groups : said.count("num_key_value_heads");
  return found(own || !is_grouped ? own : said.count("num_attention_heads"));
}

Found read_positions(Said& said) {
  if (lowercase(said.text("position_embedding_type")) == "none") return "0";
  const Found kind = said.word("position_embedding_type", "learned_absolute");
  if (!kind) return std::nullopt;
  const bool is_learned = contains(*kind, "absolute") && !said.on("use_rotary_position_embeddings") &&
                          said.is_on("add_position_embedding", true) != false;
  return is_learned ? found(said.count("max_position_embeddings")) : "0";
}

void write_positions(Written& out) {
  const int learned = out.job.model().learned_positions;
  out.set("position_embedding_type", learned > 0 ? "learned_absolute" : "rope");
  out.set("max_position_embeddings", learned > 0 ? learned : out.job.training.sequence_length);
  // The step is predicted without dropout, which is on unless it is turned off.
  out.set("hidden_dropout", 0);
  out.set("attention_dropout", 0);
}

}  // namespace

bool says_experts(Said& said) { return said.count("num_experts") > 1 || said.has_experts; }

std::vector<Mapping> model_rows() {
  const auto has_window = [](const Written& out) {
    return out.job.model().sliding_window && out.job.model().pattern.empty();
  };
  return {
      {"model.layers", read_layers, count_row("model.layers", "num_layers").write},
      count_row("model.hidden", "hidden_size"),
      count_row("model.heads", "num_attention_heads"),
      {"model.kv_heads", read_kv_heads,
       [](Written& out) {
         if (out.job.model().kv_heads == out.job.model().heads) return;
         out.set("group_query_attention", true);
         out.set("num_query_groups", out.job.model().kv_heads);
       }},
      of_plain_attention(count_row("model.head_dim", "kv_channels")),
      {"model.ffn", read_ffn, count_row("model.ffn", "ffn_hidden_size").write},
      {"model.vocab",
       [](Said& said) {
         for (const char* name : {"vocab_size", "tokenizer_vocab_size", "padded_vocab_size"}) {
           if (const auto size = said.count(name)) return found(size);
         }
         return Found();
       },
       count_row("model.vocab", "vocab_size").write},
      {"model.gated_mlp",
       [](Said& said) {
         return said.on("quick_geglu") || said.word("glu_activation") ? "true" : found(said.is_on("swiglu"));
       },
       switch_row("model.gated_mlp", "swiglu").write},
      switch_row("model.tied_embeddings", "untie_embeddings_and_output_weights", false, true),
      switch_row("model.biases", "add_bias_linear", true),
      of_plain_attention(switch_row("model.qk_norm", "qk_layernorm")),
      switch_row("model.gated_attention", "attention_output_gate"),
      {"model.learned_positions", read_positions, write_positions},
      count_row("model.prediction_layers", "mtp_num_layers", 0),

      absence_row("model.sliding_window", "window_size", says_window),
      only_if(says_window, has_window,
              {"model.sliding_window.tokens",
               [](Said& said) {
                 const std::vector<std::string> sides = said.words("window_size");
                 return sides.empty() ? Found() : sides.front();
               },
               [](Written& out) {
                 out.set("window_size", fmt::format("{},0", out.job.model().sliding_window->tokens));
               }}),
      only_if(says_window, has_window,
              {"model.sliding_window.full_every",
               [](Said& said) {
                 return said.word("window_attn_skip_freq")
                            ? found(full_period(lacking_full_attention(said, "window_attn_skip_freq")))
                            : std::nullopt;
               },
               count_row("model.sliding_window.full_every", "window_attn_skip_freq").write}),

      absence_row("model.moe", "num_experts", says_experts),
      of_experts(count_row("model.moe.experts", "num_experts")),
      of_experts({"model.moe.top_k",
                  [](Said& said) {
                    const Count given = said.count("moe_router_topk");
                    return found(given ? given : said.count("topk", 2));
                  },
                  count_row("model.moe.top_k", "moe_router_topk").write}),
      of_experts(count_row("model.moe.ffn", "moe_ffn_hidden_size")),
      of_experts(count_row("model.moe.shared_ffn", "moe_shared_expert_intermediate_size", 0)),
      of_experts(count_row("model.moe.latent", "moe_latent_size", 0)),
      of_expert_groups(count_row("model.moe.groups", "moe_router_num_groups")),
      of_expert_groups(count_row("model.moe.top_groups", "moe_router_group_topk")),
      of_experts({"model.moe.dense_layers",
                  [](Said& said) {
                    const std::string marks = expert_layers(said);
                    return said.knows("moe_layer_freq") && has_dense_layers_first(marks)
                               ? found(std::optional(std::ranges::count(marks, '0')))
                               : std::nullopt;
                  },
                  write_expert_layers}),
      {"model.pattern", read_pattern},
      of_state_space("model.state_space.state",
                     [](Said& said) { return said.count("mamba_state_dim").value_or(128); }),
      of_state_space("model.state_space.groups",
                     [](Said& said) { return said.count("mamba_num_groups").value_or(8); }),
      of_state_space("model.state_space.inner", mamba_width),
      of_state_space("model.state_space.heads", mamba_heads),
      of_linear("model.linear_attention.key_heads", "linear_num_key_heads", 16),
      of_linear("model.linear_attention.value_heads", "linear_num_value_heads", 32),
      of_linear("model.linear_attention.key_dim", "linear_key_head_dim", 128),
      of_linear("model.linear_attention.value_dim", "linear_value_head_dim", 128),
      of_linear("model.linear_attention.conv", "linear_conv_kernel_dim", 4),

      absence_row("model.latent_attention", "multi_latent_attention", says_latent),
      of_latent({"model.latent_attention.kv_rank",
                 [](Said& said) { return found(said.count("kv_lora_rank", 32)); },
                 [](Written& out) {
                   out.set("multi_latent_attention", true);
                   out.set("kv_lora_rank", out.job.model().latent_attention->kv_rank);
                 }}),
      of_latent(count_row("model.latent_attention.q_rank", "q_lora_rank", 0)),
      of_latent(count_row("model.latent_attention.rope_dim", "qk_pos_emb_head_dim", 64)),
      of_latent(count_row("model.latent_attention.nope_dim", "qk_head_dim", 128)),
      of_latent(count_row("model.latent_attention.value_dim", "v_head_dim", 128)),
  };
}

}  // namespace trainsim::megatron
