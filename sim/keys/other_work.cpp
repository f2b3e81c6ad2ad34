#include "models/limits.hpp"
#include "sim/keys/tables.hpp"

// The keys of reinforcement learning, of data, and of models that are no decoders.

namespace trainsim {
namespace {

Key size_key(std::string_view name, int& member, Default usual, std::string_view help, int least = 1) {
  return {name, member, whole(least, 1 << 20), std::move(usual), help};
}

Parser<std::vector<int>> short_list(std::size_t longest, int most) {
  return [=](std::string_view text) {
    std::vector<int> numbers;
    for (const std::string_view item : items_of(text)) numbers.push_back(whole(1, most)(item));
    if (numbers.empty() || numbers.size() > longest)
      throw BadValue("takes a list of 1 to {} numbers.", longest);
    return numbers;
  };
}

Keys response_keys(ResponseLengths& lengths) {
  const auto up_to_the_cap = [&](std::string_view text) {
    const double mean = between(parse_count, "1", "16M")(text);
    if (mean > lengths.longest)
      throw BadValue("is more than max, at which responses are cut. Lower it, or raise max.");
    return mean;
  };
  return {
      {"max", lengths.longest, whole(1, 1 << 24), required("4096"),
       "The length at which a response is cut off"},
      {"mean", lengths.mean, up_to_the_cap, required("1000"), "The mean length of a response, after the cut"},
      {"spread", lengths.spread, between(parse_number, "0", "3"), "0.8",
       "The standard deviation of the logarithm of a response's length. The default fits published samples"}};
}

Keys generation_keys(Reinforcement& work, EngineLayout& engines) {
  const auto shared_or_count = [](std::string_view text) {
    if (canonical(text) == "auto" || contains(text, "%"))
      throw BadValue(
          "takes a number of GPUs, or shared. To have the split searched for, leave it out and give a lag.");
    return word_or<int>("shared", whole(1, limits::gpus))(text).value_or(0);
  };
  return {
      {"gpus", engines.own_gpus, offering(shared_or_count, {"shared"}), "shared",
       "How many of the GPUs only generate. With `shared`, all of them take turns at generating and "
       "training"},
      {"tensor", engines.tensor, whole(1, 1024), unset("the fastest"),
       "The number of GPUs over which an engine splits each matrix"},
      {"expert", engines.expert, whole(1, 1024), unset("the fastest"),
       "The number of GPUs over which an engine spreads its experts. Above `tensor`, attention is "
       "data-parallel"},
      {"precision", work.engine_precision, one_of<Precision>, unset("the trainer's"),
       "The precision of the engines' weights. With `fp8` or `fp4`, keys and values are kept in FP8"},
      {"memory", work.engine_memory, between(parse_share, "1%", "100%"), unset("60% if shared, else 80%"),
       "The share of a GPU's memory that an engine may use for weights, keys and values"},
  };
}

Keys u_net_keys(UNet& net) {
  return {size_key("latent", net.latent, required("64"), "The side of the latent image, in pixels"),
          size_key("latent_channels", net.latent_channels, "4", "The channels of the latent image"),
          Key("channels", net.channels, short_list(8, 1 << 16), required("[320, 640, 1280]"),
              "A list of the channels at each level. A level has half the side of the one before")
              .listed(),
          {"blocks", net.blocks, whole(1, 64), "2", "The residual blocks of a level, on the way down"},
          size_key("attention_levels", net.attention_levels, required("3"),
                   "How many levels, from the first, have a transformer after each block", 0),
          size_key("head_dim", net.head_dim, "64", "The width of an attention head"),
          size_key("text_tokens", net.text_tokens, "77", "The tokens of the caption"),
          size_key("text_width", net.text_width, required("1024"), "The width of a caption's embeddings")};
}

Keys diffusion_transformer_keys(DiffusionTransformer& net) {
  return {{"double_blocks", net.double_blocks, whole(0, 1000), "0",
           "The blocks in which text and image have separate weights"},
          {"single_blocks", net.single_blocks, whole(0, 1000), required("38"),
           "The blocks in which text and image share their weights"},
          size_key("hidden", net.hidden, required("3072"), "The width of the residual stream"),
          {"heads", net.heads, whole_up_to(1, net.hidden), required("24"), "The number of attention heads"},
          {"ffn", net.ffn, whole(1, 1 << 22), derived("4 x `hidden`", [&] { return 4 * net.hidden; }),
           "The width of the MLP"},
          size_key("image_tokens", net.image_tokens, required("256"), "The tokens of one image or clip"),
          size_key("text_tokens", net.text_tokens, required("256"), "The tokens of the caption"),
          size_key("text_width", net.text_width, required("4096"), "The width of a caption's embeddings")};
}

Keys graph_keys(GraphAttention& net) {
  return {
      Key("fanout", net.fanout, short_list(6, 1000), required("[15, 10, 5]"),
          "A list of how many neighbours each layer draws for a node in each relation, from the seed "
          "outwards")
          .listed(),
      {"branching", net.branching, between(parse_number, "0.01", "100"), "1",
       "The mean number of relations in which a node has that many neighbours"},
      {"relations", net.relations, whole(1, 1000), "1",
       "The kinds of edge, each of which has its own weights"},
      size_key("features", net.features, required("1024"), "The features of a node, which take a byte each"),
      size_key("hidden", net.hidden, required("512"), "The width of a layer"),
      size_key("classes", net.classes, required("2983"), "The labels that a seed can have"),
      {"nodes", net.nodes, between(parse_count, "1", "1000T"), required("547M"),
       "The nodes of the whole graph"}};
}

}  // namespace

Keys reinforcement_keys(Reinforcement& work, EngineLayout& engines) {
  const auto samples = [&](std::string_view text) {
    return whole(1, limits::responses / work.prompts)(text);
  };
  const auto mini_batch = [&](std::string_view text) {
    const int size = whole(1, limits::responses)(text);
    const int responses = work.prompts * work.samples;
    if (responses % size == 0) return size;
    throw BadValue("{} does not divide the {} responses of a step. {}", size, responses,
                   nearest_divisors(responses, size).text());
  };
  return {
      {"prompts", work.prompts, whole(1, limits::responses), required("64"),
       "The number of prompts in a step"},
      {"samples", work.samples, samples, required("16"), "The number of responses to each prompt"},
      {"prompt_tokens", work.prompt_tokens, whole(1, 1 << 24), required("200"),
       "The mean length of a prompt"},
      {"response_tokens", required("{mean: 1000, max: 4096}"), "How long the responses are",
       [&] { return response_keys(work.responses); }},
      {"mini_batch", work.mini_batch, mini_batch, derived("all", [&] { return work.prompts * work.samples; }),
       "The number of responses in one optimizer step"},
      Key("passes", work.passes, offering(some_of<Scoring>, {"none", "old_logprobs", "reference"}),
          "[old_logprobs, reference]", "A list of the forward passes that come before training, or `none`")
          .listed(),
      {"lag", work.lag, whole(0, limits::lag), "0",
       "The number of steps by which generation may run ahead of training, if it has GPUs of its own"},
      {"generation", "{}", "The engines that generate the responses",
       [&] { return generation_keys(work, engines); }},
  };
}

Keys data_keys(DataSet& data) {
  return {
      {"bytes_per_sample", data.sample, between(parse_bytes, "1B", "1TB"), unset("the model's"),
       "What must reach the GPUs for one sample. Diffusion and graph models know their own"},
      {"size", data.size, between(parse_bytes, "1B", "100000PB"), unset("the graph's"),
       "The size of the whole data set. Without it, `auto` reads from the store"},
      {"from", data.source,
       offering(word_or<DataSource>("auto", one_of<DataSource>), {"auto", "gpu", "host", "storage"}, true),
       "auto",
       "Where the data is kept: `gpu`, `host` or `storage`. With `auto`, it is the nearest that holds it"}};
}

Keys vision_keys(VisionEncoder& net) {
  return {{"layers", net.layers, whole(1, 1000), required("27"), "The layers of the vision encoder"},
          size_key("hidden", net.hidden, required("1152"), "The width of the vision encoder"),
          size_key("ffn", net.ffn, derived("4 x `hidden`", [&] { return 4 * net.hidden; }),
                   "The width of the vision encoder's MLP"),
          {"heads", net.heads, whole_up_to(1, net.hidden), required("16"),
           "The attention heads of the vision encoder"},
          {"gated_mlp", net.gated_mlp, parse_flag, "false",
           "Whether the vision encoder's MLP has three matrices, and not two"},
          {"patch", net.patch, whole(1, 1024), "14", "The side of a patch, in pixels"},
          {"patches_per_token", net.patches_per_token, whole(1, 4096), "1",
           "The patches that are merged into one token of the decoder"},
          size_key("patches_per_image", net.patches_per_image, "4096",
                   "The patches that attend to each other. The default is an assumption"),
          {"projectors", net.projectors, whole(1, 64), "1",
           "The MLPs that bring the encoder's output to the decoder's width"}};
}

Keys diffusion_keys(Diffusion& work) {
  return {{"u_net", unset(), "The denoiser of latent diffusion, such as Stable Diffusion",
           [&] { return u_net_keys(work.net.emplace<UNet>()); }},
          {"diffusion_transformer", unset(), "A denoiser that is a transformer, such as FLUX",
           [&] { return diffusion_transformer_keys(work.net.emplace<DiffusionTransformer>()); }}};
}

Keys graph_learning_keys(GraphLearning& work) {
  return {{"graph", unset(), "A graph attention network on sampled neighbours, such as R-GAT",
           [&] { return graph_keys(work.net); }}};
}

}  // namespace trainsim
