
#include <numeric>

#include "models/limits.hpp"
#include "sim/formats/hugging_face/decoder.hpp"
#include "sim/keys/parsers.hpp"
#include "sim/text/text.hpp"

namespace trainsim::hugging_face {
namespace {

using Layers = std::vector<int>;

/// In the order in which a layer runs them.
constexpr std::array<std::string_view, 6> sublayer_names{
    "state_space", "linear_attention", "attention", "window", "mlp", "experts"};

/// The keys of the map that the layers with some sublayer need, those that they may have, and those that are
/// written even if they are 0.
struct KeyGroup {
  std::string_view prefix{};
  std::string_view required{};
  std::string_view optional{};
  std::string_view always{};
};

class MapWriter {
 public:
  explicit MapWriter(Decoder& decoder) : decoder_(decoder), map_{Tree::map(decoder.place())} {}

  ModelMap write() {
    count_layers();
    put({.required = "layers hidden vocab", .optional = "learned_positions"}, {0});
    for (const std::string_view flag : words_of("gated_mlp tied_embeddings biases qk_norm gated_attention"))
      put_flag(flag);
    put_attention();
    put({"moe.", "experts top_k ffn", "shared_ffn latent groups top_groups"}, with_["experts"]);
    put_mlp();
    put({"linear_attention.", "key_heads value_heads key_dim value_dim", "gate_rank", "conv"},
        with_["linear_attention"]);
    put({"state_space.", "inner state conv", "heads groups step_rank"}, with_["state_space"]);
    if (!put_regular_order()) put_pattern();
    put_other_weights();
    return std::move(map_);
  }

 private:
  Value rule(std::string_view key, int layer) { return decoder_.value(fmt::format("${}", key), layer); }

  template <class Text>
  void set(std::string_view key, const Text& text, const Value& origin = {}) {
    map_.tree.set(key, Tree::scalar(fmt::format("{}", text), decoder_.place_of(origin)));
  }

  void count_layers() {
    const Value layers = rule("layers", 0);
    decoder_.require(layers, "layers");
    try {
      map_.layers = whole(1, limits::layers)(fmt::format("{}", layers.number()));
    } catch (const BadValue& error) {
      throw InputError(decoder_.place_of(layers).at(), "the number of layers: {}", error.what());
    }
    for (int layer = 0; layer < map_.layers; ++layer) {
      std::vector<std::string_view> parts;
      for (const std::string_view name : sublayer_names) {
        if (!rule(name, layer)) continue;
        parts.push_back(name);
        with_[name].push_back(layer);
      }
      pattern_.push_back(fmt::format("{}", fmt::join(parts, "+")));
    }
  }

  void put_flag(std::string_view key) {
    const Value flag = rule(key, 0);
    if (flag.word.empty()) {
      set(key, flag.number() != 0, flag);
    } else {
      set(key, flag.word, flag);
    }
  }

  /// The mean of a width gives the right count. For any other key, the first layer has to speak for all.
  Value common_value(const std::string& key, const Layers& layers) {
    const Value first = rule(key, layers.front());
    const auto add = [&](double sum, int layer) { return sum + rule(key, layer).number(); };
    if (std::ranges::all_of(layers, [&](int layer) { return add(0, layer) == first.amount; })) return first;
    if (!key.ends_with("ffn") && key != "moe.top_k") {
      map_.doubts.push_back(key + " differs between layers");
      return first;
    }
    return {std::round(std::accumulate(layers.begin(), layers.end(), 0.0, add) /
                       static_cast<double>(layers.size()))};
  }

  void put(const KeyGroup& group, const Layers& layers) {
    if (layers.empty()) return;
    for (const std::string_view names : {group.required, group.optional, group.always}) {
      for (const std::string_view name : words_of(names)) {
        const std::string key = fmt::format("{}{}", group.prefix, name);
        const Value value = common_value(key, layers);
        if (names == group.required) decoder_.require(value, key);
        if (value || names != group.optional) set(key, value.amount, value);
      }
    }
  }

  /// A model of experts alone has an `ffn` too, for an override of `dense_layers`.
  void put_mlp() {
    if (!with_["mlp"].empty()) return put({.required = "ffn"}, with_["mlp"]);
    if (const Tree* width = map_.tree.at_path("moe.ffn")) map_.tree.set("ffn", *width);
    put({.optional = "ffn"}, with_["experts"]);
  }

  void put_attention() {
    const Layers& windowed = with_["window"];
    const Layers& main = with_["attention"].empty() ? windowed : with_["attention"];
    if (main.empty()) return;
    put({.required = "heads", .optional = "kv_heads head_dim value_dim"}, main);
    drop_unfit_default(main.front());
    if (rule("latent_attention.kv_rank", 0))
      put({"latent_attention.", "kv_rank nope_dim value_dim", "q_rank", "rope_dim"}, main);
    put({"sliding_window.", "tokens"}, windowed);
    if (windowed.empty()) return;
    for (const std::string key : {"heads", "kv_heads", "head_dim", "value_dim"}) {
      const Value value = common_value(key, windowed);
      if (value && value.amount != rule(key, main.front()).amount)
        set("sliding_window." + key, value.amount, value);
    }
  }

  /// A family's key-value heads need not suit a config that has fewer heads than usual.
  void drop_unfit_default(int layer) {
    const Value kv_heads = rule("kv_heads", layer);
    if (!kv_heads || decoder_.written("num_key_value_heads") != nullptr ||
        std::fmod(rule("heads", layer).amount, kv_heads.amount) == 0)
      return;
    map_.tree.erase("kv_heads");
    map_.doubts.push_back(fmt::format(
        "num_key_value_heads is omitted, and its default of {} does not divide the heads", kv_heads.amount));
  }

  /// `full_every` and `dense_layers` are preferred to a pattern, because a user can override them.
  bool put_regular_order() {
    const int full_every =
        with_["window"].empty() || with_["attention"].empty() ? 0 : with_["attention"][0] + 1;
    const int dense_layers = with_["experts"].empty() ? map_.layers : with_["experts"][0];
    for (int layer = 0; layer < map_.layers; ++layer) {
      const bool is_full = with_["window"].empty() || (full_every > 0 && (layer + 1) % full_every == 0);
      if (pattern_[layer] !=
          fmt::format("{}+{}", is_full ? "attention" : "window", layer < dense_layers ? "mlp" : "experts"))
        return false;
    }
    if (!with_["window"].empty()) set("sliding_window.full_every", full_every);
    if (!with_["experts"].empty()) set("moe.dense_layers", dense_layers);
    return true;
  }

  /// One period only, so that it goes on rightly if the user adds layers.
  void put_pattern() {
    Tree list{.kind = Tree::Kind::list, .place = decoder_.place()};
    auto period_end = pattern_.begin();
    do {
      list.children.push_back(Tree::scalar(*period_end++, list.place));
    } while (!std::equal(period_end, pattern_.end(), pattern_.begin()));
    map_.tree.set("pattern", std::move(list));
  }

  void put_other_weights() {
    double total = 0;
    for (const Tree& term : decoder_.family().find("other_weights")->children) {
      double& weights = map_.other_weights[term.key];
      for (int layer = 0; layer < map_.layers; ++layer) weights += decoder_.evaluate(term, layer).number();
      total += weights;
    }
    if (const double each = std::round(total / map_.layers); each != 0)
      set("other_weights", fmt::format("{:.0f}", each));
  }

  Decoder& decoder_;
  ModelMap map_;
  std::vector<std::string> pattern_;
  std::map<std::string_view, Layers> with_;
};

}  // namespace

ModelMap map_of(Decoder& decoder) { return MapWriter(decoder).write(); }

}  // namespace trainsim::hugging_face
