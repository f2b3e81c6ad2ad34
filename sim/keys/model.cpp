#include "models/limits.hpp"
#include "sim/keys/idleness.hpp"
#include "sim/keys/tables.hpp"

namespace trainsim {
namespace {

constexpr int widest = 1 << 22;

template <Sublayer Kind>
bool lacks(const Deployment& of) {
  return !of.job.model().has(Kind);
}
constexpr Idleness no_mlp{
    [](const Deployment& of) { return lacks<Sublayer::mlp>(of) && lacks<Sublayer::experts>(of); },
    "no layer has an MLP"};
constexpr Idleness only_experts{[](const Deployment& of) {
                                  const Model& model = of.job.model();
                                  return lacks<Sublayer::mlp>(of) && model.moe && model.moe->ffn != model.ffn;
                                },
                                "no layer has a plain MLP. An expert's width is model.moe.ffn"};
constexpr Idleness latent_kv{[](const Deployment& of) {
                               const Model& model = of.job.model();
                               return model.latent_attention && model.kv_heads != model.heads;
                             },
                             "latent attention has a key and a value for each head"};
constexpr Idleness latent_shape{
    [](const Deployment& of) { return of.job.model().latent_attention.has_value(); },
    "model.latent_attention gives the heads their shape"};
constexpr Idleness no_attention{[](const Deployment& of) { return !of.job.model().attends(); },
                                "no layer has attention"};
constexpr Idleness patterned{[](const Deployment& of) { return !of.job.model().pattern.empty(); },
                             "model.pattern orders the layers"};

constexpr Idleness every_group{[](const Deployment& of) {
                                 return of.job.is_transformer() && of.job.model().moe &&
                                        of.job.model().moe->top_groups == of.job.model().moe->groups;
                               },
                               "model.moe.top_groups lets a token go to all of them"};
constexpr Idleness sends_to_each_expert{
    [](const Deployment& of) { return of.job.training.software.dispatcher == Dispatcher::all_to_all; },
    "the all-to-all dispatcher sends a token once for each expert, wherever it is"};

Keys expert_keys(MixtureOfExperts& moe, const Model& model) {
  return {
      {"experts", moe.experts, whole(1, 1 << 20), required("8"),
       "The number of routed experts in each layer"},
      {"top_k", moe.top_k, whole_up_to(1, moe.experts), required("2"),
       "The number of experts that each token goes to"},
      {"ffn", moe.ffn, whole(1, widest), derived("`ffn`", [&] { return model.ffn; }),
       "The width of one expert's MLP"},
      {"shared_ffn", moe.shared_ffn, whole(0, widest), "0",
       "The total width of the shared experts, which every token goes to"},
      Key("dense_layers", moe.dense_layers, whole(0, model.layers), "0",
          "The number of layers at the start that have a plain MLP in place of experts")
          .idle_if({patterned}),
      {"latent", moe.latent, whole(0, widest), "0",
       "The width of the vectors that the routed experts work on. 0 means `hidden`"},
      Key("groups", moe.groups, whole_up_to(1, moe.experts), "1",
          "The number of equal groups that the experts are divided into for routing")
          .idle_if({every_group, idle::experts_whole, sends_to_each_expert}),
      Key("top_groups", moe.top_groups, whole(1, 1 << 20), derived("all", [&] { return moe.groups; }),
          "The most groups that one token's experts may be in")
          .idle_if({idle::experts_whole, sends_to_each_expert}),
  };
}

Keys latent_keys(LatentAttention& latent) {
  return {
      {"q_rank", latent.q_rank, whole(0, widest), "0",
       "The width of the compressed queries, or 0 if queries are not compressed"},
      {"kv_rank", latent.kv_rank, whole(1, widest), required("512"),
       "The width of the compressed keys and values"},
      {"rope_dim", latent.rope_dim, whole(0, widest), required("64"),
       "The width of the part of a key that is rotated by its position"},
      {"nope_dim", latent.nope_dim, whole(1, widest), required("128"),
       "The width of the part of a key that is not rotated"},
      {"value_dim", latent.value_dim, whole(1, widest), required("128"), "The width of one head's values"},
  };
}

Keys window_keys(SlidingWindow& window, const Heads& usual) {
  const auto like = [](const int& member) { return derived("the model's", [&member] { return member; }); };
  const auto value_dim = [&] {
    return usual.value_dim == usual.head_dim ? window.head_dim : usual.value_dim;
  };
  return {
      {"tokens", window.tokens, whole(1, 1 << 30), required("4096"),
       "The number of earlier tokens that a query sees in a windowed layer"},
      Key("full_every", window.full_every, whole(0, limits::layers), "0",
          "Every layer whose number is a multiple of this sees the whole sequence. 0 means that none does")
          .idle_if({patterned}),
      {"heads", window.heads, whole(1, 1 << 16), like(usual.heads),
       "The number of query heads in the windowed layers"},
      {"kv_heads", window.kv_heads, whole_up_to(1, window.heads), like(usual.kv_heads),
       "The number of key and value heads in the windowed layers"},
      {"head_dim", window.head_dim, whole(1, widest), like(usual.head_dim),
       "The width of one head in the windowed layers"},
      {"value_dim", window.value_dim, whole(1, widest), derived("as in the other layers", value_dim),
       "The width of one head's values in the windowed layers"},
  };
}

Keys linear_attention_keys(LinearAttention& linear) {
  return {
      {"key_heads", linear.key_heads, whole(1, 1 << 16), required("16"),
       "The number of query and key heads of linear attention"},
      {"value_heads", linear.value_heads, whole(1, 1 << 16),
       derived("`key_heads`", [&] { return linear.key_heads; }),
       "The number of value heads of linear attention, each of which has a state"},
      {"key_dim", linear.key_dim, whole(1, widest), required("128"),
       "The width of one head's keys in linear attention"},
      {"value_dim", linear.value_dim, whole(1, widest), derived("`key_dim`", [&] { return linear.key_dim; }),
       "The width of one head's values in linear attention"},
      {"conv", linear.conv, whole(0, 1024), "4", "The length of linear attention's short convolution"},
      {"gate_rank", linear.gate_rank, whole(0, widest), "0",
       "The rank of linear attention's output gate, or 0 for full rank"},
  };
}

Keys state_space_keys(StateSpace& space, const Model& model) {
  return {
      {"inner", space.inner, whole(1, 2 * widest), derived("2 x `hidden`", [&] { return 2 * model.hidden; }),
       "The number of channels inside a state-space layer"},
      {"state", space.state, whole(1, 1 << 16), required("128"), "The size of each channel's state"},
      {"heads", space.heads, whole(1, widest),
       derived("`inner / 64`", [&] { return ceil_div(space.inner, 64); }),
       "The number of heads of a Mamba-2 layer"},
      {"groups", space.groups, whole(1, 1 << 16), "1",
       "The number of groups of heads that share their input and output projections of the state"},
      {"conv", space.conv, whole(0, 1024), "4", "The length of a state-space layer's short convolution"},
      {"step_rank", space.step_rank, whole(0, widest), "0",
       "The rank of Mamba-1's projection of the step size, or 0 for Mamba-2"},
  };
}

std::vector<Layer> parse_pattern(std::string_view text) {
  constexpr std::size_t most_sublayers = 8;
  std::vector<Layer> pattern;
  for (const std::string_view item : items_of(text)) {
    Layer& layer = pattern.emplace_back();
    for (const std::string_view name : split(item, '+')) layer.push_back(one_of<Sublayer>(trim(name)));
    if (layer.size() > most_sublayers)
      throw BadValue("{} has over {} sublayers. Split it into layers.", in_quotes(item), most_sublayers);
  }
  if (pattern.empty()) throw BadValue("is empty. Write layers such as [window+mlp, attention+experts].");
  return pattern;
}

}  // namespace

Keys transformer_keys(Model& model, bool has_pattern) {
  const auto if_used = [=](const char* example) { return has_pattern ? Default("1") : required(example); };
  return {
      {"layers", model.layers, whole(1, limits::layers), required("32"), "The number of decoder layers"},
      Key("pattern", model.pattern, offering(parse_pattern, words_for<Sublayer>()),
          unset("attention and an MLP"),
          "A list of layers, which repeats. Each joins some of `attention`, `window`, `linear_attention`, "
          "`state_space`, `mlp` and `experts` with `+`")
          .listed(),
      {"prediction_layers", model.prediction_layers, whole(0, 16), "0",
       "The number of extra layers for multi-token prediction. Each is like the last layer, and has its own "
       "loss"},
      {"hidden", model.hidden, whole(1, widest), required("4096"), "The width of the residual stream"},
      Key("heads", model.heads, whole(1, 1 << 16), if_used("32"), "The number of query heads")
          .idle_if({no_attention}),
      Key("kv_heads", model.kv_heads, whole_up_to(1, model.heads),
          derived("`heads`", [&] { return model.heads; }), "The number of key and value heads")
          .idle_if({latent_kv, no_attention}),
      Key("latent_attention", unset(), "Multi-head latent attention (MLA), as in DeepSeek",
          [&] { return latent_keys(model.latent_attention.emplace()); })
          .idle_if({no_attention}),
      Key("head_dim", model.head_dim, whole(1, widest),
          derived("`hidden / heads`", [&] { return ceil_div(model.hidden, model.heads); }),
          "The width of one attention head")
          .idle_if({latent_shape, no_attention}),
      Key("value_dim", model.value_dim, whole(1, widest),
          derived("`head_dim`", [&] { return model.head_dim; }), "The width of one head's values")
          .idle_if({latent_shape, no_attention}),
      Key("gated_attention", model.gated_attention, parse_flag, "false",
          "Whether the output of attention has a gate")
          .idle_if({no_attention}),
      Key("ffn", model.ffn, whole(1, widest), if_used("14336"), "The width of the MLP")
          .idle_if({no_mlp, only_experts}),
      {"vocab", model.vocab, whole(1, 1 << 26), required("128256"), "The number of tokens in the vocabulary"},
      Key("gated_mlp", model.gated_mlp, parse_flag, "true",
          "Whether the MLP has three matrices, as in SwiGLU, and not two")
          .idle_if({no_mlp}),
      {"tied_embeddings", model.tied_embeddings, parse_flag, "false",
       "Whether the output layer shares its weights with the embedding"},
      {"biases", model.biases, parse_flag, "false", "Whether every linear layer and norm has a bias"},
      Key("qk_norm", model.qk_norm, parse_flag, "false", "Whether queries and keys are normalised")
          .idle_if({latent_shape, no_attention}),
      {"learned_positions", model.learned_positions, whole(0, 1 << 26), "0",
       "The number of rows in a table of learned positions"},
      Key("sliding_window", unset(), "Attention over a window of recent tokens",
          [&] { return window_keys(model.sliding_window.emplace(), model); })
          .idle_if({{lacks<Sublayer::window>, "no layer has a window"}}),
      Key("linear_attention", unset(), "Linear attention, such as Gated DeltaNet",
          [&] { return linear_attention_keys(model.linear_attention.emplace()); })
          .idle_if({{lacks<Sublayer::linear_attention>, "no layer of model.pattern has it"}}),
      Key("state_space", unset(), "State-space layers, such as Mamba",
          [&] { return state_space_keys(model.state_space.emplace(), model); })
          .idle_if({{lacks<Sublayer::state_space>, "no layer of model.pattern has it"}}),
      {"vision", unset(), "A vision encoder, which runs on `training.image_tokens`",
       [&] { return vision_keys(model.vision.emplace()); }},
      {"other_weights", model.other_weights, between(parse_number, "-1e12", "1e12"), "0",
       "The number of weights in each layer that no other key describes. They are held and counted, but no "
       "kernel multiplies them"},
      Key("moe", unset(), "A mixture of experts", [&] { return expert_keys(model.moe.emplace(), model); })
          .idle_if({{lacks<Sublayer::experts>, "no layer has experts"}}),
  };
}

static Keys trace_keys(Trace& trace) {
  return {Key("chakra", trace.prefix, any_text, required("traces/job"),
              "The start of the names of [Chakra traces](traces.md), which are replayed as the step")
              .naming({.file = Named::File::traces})};
}

static Keys per_sample_keys(PerSample& work) {
  return {
      {"parameters", work.weights, between(parse_count, "1", "1000T"), required("865M"),
       "The number of parameters, all of which are trained"},
      Key("time_per_sample", work.time_per_sample, between(parse_duration, "1ns", "1d"), required("7.5ms"),
          "The time that one GPU takes for the forward and backward pass of one sample")
          .measured(),
      {"time_per_batch", work.time_per_batch, between(parse_duration, "0", "1d"), "0",
       "The time that each micro-batch takes on top of that of its samples"},
  };
}

std::span<const WorkForm> work_forms() {
  static const std::vector<WorkForm> forms{
      {"chakra", [](Workload& workload) { return trace_keys(workload.emplace<Trace>()); }},
      {"u_net diffusion_transformer",
       [](Workload& workload) { return diffusion_keys(workload.emplace<Diffusion>()); }},
      {"graph", [](Workload& workload) { return graph_learning_keys(workload.emplace<GraphLearning>()); }},
      {"time_per_sample parameters",
       [](Workload& workload) { return per_sample_keys(workload.emplace<PerSample>()); }},
  };
  return forms;
}

}  // namespace trainsim
