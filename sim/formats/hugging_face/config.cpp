

#include "models/architecture/counts.hpp"
#include "sim/formats/hugging_face/decoder.hpp"
#include "sim/formats/scenario/readers.hpp"
#include "sim/text/quantities.hpp"

namespace trainsim {
namespace hugging_face {
namespace {

/// The keys of the family's `section` whose formula holds in some layer.
std::vector<std::string> that_hold(Decoder& decoder, std::string_view section, int layers) {
  std::vector<std::string> keys;
  for (const Tree& condition : decoder.family().find(section)->children) {
    int layer = 0;
    while (layer < layers && !decoder.evaluate(condition, layer)) ++layer;
    if (layer < layers) keys.push_back(condition.key);
  }
  return keys;
}

/// The keys that would change the count, and that the family does not read.
std::vector<std::string> stray_keys(Decoder& decoder) {
  std::vector<std::string> keys;
  for (const std::string_view key : listed_names("telling_keys")) {
    const Value value = decoder.value(key);
    if (value && (value.written->is_scalar() || !value.written->children.empty()) &&
        std::ranges::count(decoder.family().children, key, &Tree::key) == 0)
      keys.push_back(printable(value.written->key));
  }
  return keys;
}

ModelMap map_or_refusal(Decoder& decoder) {
  if (decoder.value("is_encoder_decoder"))
    throw InputError(
        decoder.place().at(),
        "is an encoder-decoder, and only decoders are modelled. Give the model as parameters and "
        "time_per_sample.");
  try {
    return map_of(decoder);
  } catch (const InputError& error) {
    const std::vector<std::string> keys = stray_keys(decoder);
    if (keys.empty()) throw;
    throw InputError("{} Not understood: {}.", error.what(), fmt::join(keys, ", "));
  }
}

bool has_a_word_of(const char* list, const Tree& key) {
  const std::string name = lowercase(key.key);
  std::vector<std::string_view> words = split(name, '_');
  words.push_back(name);
  const std::vector<std::string_view> listed = listed_names(list);
  return std::ranges::find_first_of(words, listed) != words.end();
}

/// What an unknown family's config says and nothing has read. Refuses it if that may hold weights.
std::vector<std::string> unread_keys(Decoder& decoder) {
  std::vector<std::string> keys;
  std::vector<std::string> weighty;
  const Tree* first = nullptr;
  for (const Tree* key : decoder.unread()) {
    const bool is_off = key->children.empty() && (key->text.empty() || is_listed(key->text, "0 false null"));
    if (is_off || has_a_word_of("words_of_no_weights", *key)) continue;
    keys.push_back(printable(key->key));
    const bool is_a_size = !key->children.empty() || plain_number(key->text) > 1.0;
    if (!is_a_size || !has_a_word_of("words_of_weights", *key)) continue;
    weighty.push_back(keys.back());
    if (first == nullptr) first = key;
  }
  if (first != nullptr)
    throw InputError(first->place.at(),
                     "model_type {} is not known, and these keys, which may hold weights, are not "
                     "understood: {}. Remove them from a copy of the config, and give what they mean in "
                     "trainsim's keys, as in model: {{base: COPY.json, moe: {{experts: 8, top_k: 2, ffn: "
                     "768}}}}. For a layer's weights that no key describes, there is other_weights.",
                     in_quotes(decoder.model_type()), fmt::join(weighty, ", "));
  return keys;
}

/// Why the count cannot be vouched for, if it cannot.
std::vector<std::string> doubts_of(Decoder& decoder, const ModelMap& map) {
  std::vector<std::string> doubts = map.doubts;
  if (!decoder.is_known())
    doubts.push_back(
        fmt::format("model_type {} is not known, so it is read as a decoder with {} MLP and {} embeddings",
                    in_quotes(decoder.model_type()), decoder.value("$gated_mlp") ? "a gated" : "a plain",
                    decoder.value("$tied_embeddings") ? "tied" : "untied"));
  std::vector<std::string> keys = that_hold(decoder, "doubts", map.layers);
  std::ranges::copy(stray_keys(decoder), std::back_inserter(keys));
  if (!decoder.is_known()) std::ranges::copy(unread_keys(decoder), std::back_inserter(keys));
  for (const std::string& key : keys) doubts.push_back(key + " is not understood");
  return doubts;
}

/// 0 if the map is not valid. That is reported once the user's overrides are in.
double active_weights_of(const Tree& map) {
  try {
    Reading ignored;
    Model model;
    Section(map, "model", ignored).read(transformer_keys(model, map.find("pattern") != nullptr));
    return active_parameters(model);
  } catch (const std::runtime_error&) {
    return 0;
  }
}

std::vector<std::string> features_not_modelled(Decoder& decoder, const ModelMap& map) {
  constexpr double noticeable_share = 0.01;
  std::vector<std::string> features = that_hold(decoder, "not_modelled", map.layers);
  const double active = active_weights_of(map.tree);
  for (const auto& [feature, weights] : map.other_weights) {
    if (active > 0 && std::abs(weights) > noticeable_share * active)
      features.push_back(
          fmt::format("the effect on time of {} (the count has it, in other_weights)", feature));
  }
  return features;
}

std::vector<std::string> notes_on(Decoder& decoder) {
  std::vector<std::string> notes;
  std::vector<std::string> defaults;
  for (const char* columns : {"columns.size", "columns.experts", "columns.ranks"}) {
    for (const std::string_view key : listed_names(columns)) {
      const Value value = decoder.value(key);
      if (value && value.written->is_scalar() && decoder.written(key) == nullptr)
        defaults.push_back(fmt::format("{} {}", key, value.written->text));
    }
  }
  if (!defaults.empty())
    notes.push_back(
        fmt::format("omitted, so as in {}: {}.", printable(decoder.model_type()), fmt::join(defaults, ", ")));
  if (const Value layers = decoder.value("num_nextn_predict_layers"); layers.amount > 0)
    notes.push_back(
        fmt::format("multi-token prediction ({}) is left out, as in transformers. To train it, set "
                    "model.prediction_layers to {}.",
                    printable(layers.written->key), layers.amount));
  return notes;
}

}  // namespace
}  // namespace hugging_face

bool is_hugging_face_config(const Tree& tree) {
  return std::ranges::any_of(
      std::array{"model_type", "architectures", "hidden_size", "n_embd", "text_config"},
      [&](const char* key) { return tree.find(key); });
}

Tree from_hugging_face(const Tree& config, Remarks& remarks) {
  hugging_face::Decoder decoder(config);
  hugging_face::ModelMap map = hugging_face::map_or_refusal(decoder);
  const std::string& file = config.place.source->name;
  const auto assumptions = hugging_face::that_hold(decoder, "assumed", map.layers);
  auto features = hugging_face::features_not_modelled(decoder, map);
  if (decoder.value("vision_config") && !hugging_face::add_vision_encoder(config, map.tree))
    features.emplace_back(
        "the vision encoder, as vision_config lacks its layers, width or heads (model.vision can give them)");
  const auto notes = hugging_face::notes_on(decoder);
  // Last, as it looks at what the others have left unread.
  if (const auto doubts = hugging_face::doubts_of(decoder, map); !doubts.empty())
    remarks.warn(Concern::assumed, "model",
                 "{}: the parameter count may be over 2% off: {}. Check it, and override keys with `base`.",
                 file, fmt::join(doubts, "; "));
  for (const std::string& assumption : assumptions)
    remarks.warn(Concern::assumed, "model", "{}: it is assumed that {}. If not, correct the config.", file,
                 assumption);
  for (const std::string& feature : features)
    remarks.warn(Concern::not_modelled, "model", "{}: not modelled: {}.", file, feature);
  for (const std::string& text : notes) {
    const std::string note = fmt::format("{}: {}", file, text);
    if (std::ranges::count(remarks.notes, note) == 0) remarks.notes.push_back(note);
  }
  return std::move(map.tree);
}

}  // namespace trainsim
