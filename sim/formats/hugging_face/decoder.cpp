#include "sim/formats/hugging_face/decoder.hpp"

#include "sim/text/text.hpp"

namespace trainsim::hugging_face {
namespace {

const Tree* find_even_null(const Tree& map, std::string_view key) {
  const auto found = std::ranges::find(map.children, key, &Tree::key);
  return found != map.children.end() ? &*found : nullptr;
}

}  // namespace

Decoder::Decoder(const Tree& config) : config_(config), keys_(&config), family_(unknown_family()) {
  const auto take_type = [&] {
    const Tree* type = keys_->find("model_type");
    // A multimodal family has one decoder, whatever the nested config calls it.
    if (type == nullptr || (is_known_ && family_.find("any_decoder") == nullptr)) return;
    std::optional<Tree> family = find_family(trim(type->text));
    model_type_ = type->text;
    is_known_ = family.has_value();
    family_ = family ? std::move(*family) : unknown_family();
  };
  take_type();
  for (const std::string_view nest : listed_names("nests")) {
    if (const Tree* nested = keys_->find(nest); nested != nullptr && nested->is_map()) {
      keys_ = nested;
      take_type();
    }
  }
  for (const Tree& entry : family_.children) entries_[entry.key] = &entry;
}

const Tree* Decoder::written(std::string_view key) const {
  std::vector<std::string_view> names = listed_names(fmt::format("other_names.{}", key));
  names.insert(names.begin(), key);
  for (const std::string_view name : names) asked_.emplace(split(name, '.').front());
  const bool may_be_outside = !is_known_ || std::ranges::count(listed_names("outer_keys"), key) > 0;
  for (const Tree* scope : {keys_, may_be_outside ? &config_ : keys_}) {
    for (const std::string_view name : names) {
      if (const Tree* value = scope->at_path(name)) return value;
    }
  }
  for (const std::string_view name : names) {
    if (const Tree* null = find_even_null(*keys_, name)) return null;
  }
  return nullptr;
}

std::vector<const Tree*> Decoder::unread() const {
  std::vector<const Tree*> keys;
  for (const Tree& key : keys_->children) {
    if (!asked_.contains(key.key)) keys.push_back(&key);
  }
  return keys;
}

Value Decoder::value(std::string_view name, int layer) {
  if (name == "i") return {static_cast<double>(layer)};
  const auto entry = entries_.find(name);
  const Tree* usual = entry != entries_.end() ? entry->second : nullptr;
  if (name.starts_with('$')) return usual != nullptr ? evaluate(*usual, layer) : Value();
  auto known = values_.find(name);
  if (known == values_.end()) {
    const Tree* given = written(name);
    known = values_.emplace(name, Value::of(given != nullptr ? given : usual)).first;
    if (known->second.written == nullptr) known->second.missing = known->first;
  }
  return known->second;
}

Value Decoder::evaluate(const Tree& formula, int layer) {
  Formula& parsed = formulas_[&formula];
  if (parsed.token.empty()) parsed = parse_formula(formula.text);
  return parsed([&](std::string_view name) { return value(name, layer); });
}

const Place& Decoder::place_of(const Value& value) const {
  return value.written != nullptr && value.written->place.source == place().source ? value.written->place
                                                                                   : place();
}

void Decoder::require(const Value& value, std::string_view map_key) const {
  if (!value && !value.missing.empty())
    throw InputError(place().at(),
                     "has no {}, so the model's {} cannot be told. Add it, or write the model as a map.",
                     value.missing, map_key);
}

}  // namespace trainsim::hugging_face
