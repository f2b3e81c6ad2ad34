#pragma once

#include <map>
#include <optional>
#include <set>

#include "sim/formats/hugging_face/formula.hpp"
#include "sim/formats/yaml/tree.hpp"

namespace trainsim::hugging_face {

/// The model_types of families.yaml.
std::vector<std::string> family_names();

/// A family's entry, with all that it is `like` merged in and its columns spelled out as keys.
std::optional<Tree> find_family(std::string_view model_type);
Tree unknown_family();

/// A list in traits.yaml, such as other_names.head_dim. Empty if there is none.
std::vector<std::string_view> listed_names(std::string_view path);

/// The decoder in a config.json, read by the defaults and formulas of its family.
class Decoder {
 public:
  explicit Decoder(const Tree& config);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  const Place& place() const { return keys_->place; }
  const std::string& model_type() const { return model_type_; }
  bool is_known() const { return is_known_; }
  const Tree& family() const { return family_; }

  /// The key under any of its names, even if it is null there.
  const Tree* written(std::string_view key) const;
  /// The decoder's keys that nothing has asked for yet.
  std::vector<const Tree*> unread() const;
  /// A key of the config or else its default; or, after a `$`, what the family's formula gives.
  Value value(std::string_view name, int layer = 0);
  Value evaluate(const Tree& formula, int layer);

  /// Where to blame `value`.
  const Place& place_of(const Value& value) const;
  /// Refuses a 0, and names the key that is missing.
  void require(const Value& value, std::string_view map_key) const;

 private:
  const Tree& config_;
  const Tree* keys_;
  std::string model_type_;
  bool is_known_ = false;
  Tree family_;
  std::map<std::string_view, const Tree*> entries_;
  mutable std::set<std::string> asked_;
  std::map<const Tree*, Formula> formulas_;
  std::map<std::string, Value, std::less<>> values_;
};

struct ModelMap {
  Tree tree;
  int layers = 0;
  std::vector<std::string> doubts{};              ///< Where the map could not follow the config.
  std::map<std::string, double> other_weights{};  ///< In all layers together, by what they are for.
};

ModelMap map_of(Decoder& decoder);
/// Returns false if the config has none, or leaves its size to defaults.
bool add_vision_encoder(const Tree& config, Tree& map);

}  // namespace trainsim::hugging_face
