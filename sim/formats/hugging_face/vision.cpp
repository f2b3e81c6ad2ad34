#include "sim/formats/hugging_face/decoder.hpp"
#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

namespace trainsim::hugging_face {

bool add_vision_encoder(const Tree& config, Tree& map) {
  const Tree* vision = config.find("vision_config");
  if (vision == nullptr) vision = config.at_path("thinker_config.vision_config");
  if (vision == nullptr || !vision->is_map()) return false;
  // Under the first of these names that `scope` has; 0 if it has none.
  const auto number_in = [](const Tree& scope, std::string_view names) {
    for (const std::string_view name : words_of(names)) {
      const Tree* value = scope.find(name);
      if (const auto number = value != nullptr ? plain_number(value->text) : std::nullopt) return *number;
    }
    return 0.0;
  };
  const auto own = [&](std::string_view names) { return number_in(*vision, names); };
  const auto anywhere = [&](std::string_view names) {
    return own(names) > 0 ? own(names) : number_in(config, names);
  };
  const double layers = own("depth num_hidden_layers num_layers layers vt_num_hidden_layers");
  const double hidden = own("embed_dim vt_hidden_size hidden_size width");
  const double heads = own("num_heads num_attention_heads heads vt_num_attention_heads");
  if (layers <= 0 || hidden <= 0 || heads <= 0) return false;

  const double patch = own("patch_size");
  const double patches = patch > 0 ? std::pow(std::floor(own("image_size") / patch), 2) : 0;
  double merged = std::pow(anywhere("spatial_merge_size pooling_kernel_size scale_factor"), 2);
  if (const double ratio = anywhere("pixel_shuffle_ratio downsample_ratio"); ratio > 0)
    merged = std::pow(ratio, -2);
  if (const double tokens = anywhere("mm_tokens_per_image"); tokens > 0) merged = patches / tokens;
  const double ffn = own("intermediate_size vt_intermediate_size");
  const Tree* taps = vision->find("deepstack_visual_indexes");
  for (const auto& [key, value] : {std::pair{"layers", layers},
                                   {"hidden", hidden},
                                   {"heads", heads},
                                   {"ffn", ffn > 0 ? ffn : hidden * own("mlp_ratio")},
                                   {"patch", patch},
                                   {"patches_per_token", merged},
                                   {"patches_per_image", patches},
                                   {"projectors", taps != nullptr ? 1.0 + std::ssize(taps->children) : 0}}) {
    if (value >= 1)
      map.set(fmt::format("vision.{}", key), Tree::scalar(fmt::format("{:.0f}", value), vision->place));
  }
  const Tree* activation = vision->find("hidden_act");
  if (activation != nullptr && is_listed(activation->text, "silu swiglu"))
    map.set("vision.gated_mlp", Tree::scalar("true", activation->place));
  return true;
}

}  // namespace trainsim::hugging_face
