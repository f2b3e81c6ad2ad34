#include "sim/formats/yaml/section.hpp"

namespace trainsim {

std::string on_one_line(const Tree& value) {
  if (value.kind == Tree::Kind::null || value.is_scalar()) return value.text;
  std::vector<std::string> items;
  for (const Tree& child : value.children) {
    // A map that was merged over a word keeps that as its base, but here it replaces the word.
    if (child.key != "base") items.push_back((value.is_map() ? child.key + ": " : "") + on_one_line(child));
  }
  return value.is_map() ? fmt::format("{{{}}}", fmt::join(items, ", "))
                        : fmt::format("[{}]", fmt::join(items, ", "));
}

Cures cures_for_misspelling(const std::string& key, const std::optional<std::string>& meant) {
  return meant ? Cures{{"Use " + *meant, {{key, *meant}}}} : Cures();
}

Section::Section(Tree tree, std::string path, Reading& reading)
    : tree_(std::move(tree)), path_(std::move(path)), reading_(&reading) {
  if (tree_.is_map() || tree_.kind == Tree::Kind::null) return;
  throw InputError(tree_.place.at(path_),
                   "expected keys with values, but found {}. Write \"key: value\" lines.",
                   tree_.is_scalar() ? in_quotes(tree_.text) : "a list");
}

std::string Section::path_of(std::string_view key) const {
  return fmt::format("{}{}{}", path_, path_.empty() || key.empty() ? "" : ".", printable(key));
}

const Tree* Section::raw(std::string_view key) {
  if (std::ranges::count(known_, key) == 0) known_.emplace_back(key);
  return tree_.find(key);
}

Section Section::section(std::string_view key) {
  const Tree* value = raw(key);
  return {value != nullptr ? *value : Tree::map(tree_.place), path_of(key), *reading_};
}

Section& Section::read(const Keys& keys, const Readers& readers) {
  for (const Key& key : keys) {
    const bool is_given = raw(key.name) != nullptr;
    if (const auto reader = readers.find(key.name); reader != readers.end()) {
      reader->second();
    } else if (key.assign) {
      read_value(key);
    } else if (key.open && (is_given || key.usual.kind != Default::Kind::unset)) {
      const Keys inner = key.open();
      if (const Tree* given = tree_.find(key.name); given != nullptr && given->is_scalar()) {
        std::vector<std::string_view> names;
        std::ranges::transform(inner, std::back_inserter(names), &Key::name);
        fail(key.name, "expected keys with values, but found {}. Write a map with some of: {}.",
             in_quotes(given->text), fmt::join(names, ", "));
      }
      section(key.name).read(inner).finish();
    }
  }
  return *this;
}

void Section::read_value(const Key& key) {
  const Tree* given = tree_.find(key.name);
  if (given == nullptr && key.usual.kind == Default::Kind::unset) return;
  if (given == nullptr && key.usual.kind == Default::Kind::required) fail_missing(key.name, key.usual.text);
  if (given != nullptr && (given->is_scalar() || !key.takes_list)) check_is_one_value(*given);
  const bool is_derived = given == nullptr && key.usual.derive;
  const std::string text = given != nullptr ? on_one_line(*given) : std::string(key.usual.text);
  try {
    is_derived ? key.set_number(key.usual.derive()) : key.assign(text);

  } catch (const BadValue& error) {
    fail_with_cures(
        key.name, error.what(),
        cures_for_misspelling(path_of(key.name), key.choices.are_all ? error.meant : std::nullopt));
  }
  const bool is_amount = key.scale && key.scale(given != nullptr ? given->scale : 1);
  static const Place defaults = Place::in({"default", {}, Origin::assumed});
  record(key.name, is_derived ? key.spelled() : text, given != nullptr ? given->place : defaults,
         key.number());
  reading_->settings.back().is_amount = is_amount;
  if (key.is_measurement) reading_->settings.back().origin = Origin::measured;
}

void Section::check_is_one_value(const Tree& value) const {
  const std::string key = canonical(value.key);
  if (!value.is_scalar())
    fail(key, "takes one value, not a {}. Write \"{}: VALUE\".", value.is_map() ? "map" : "list", key);
  // Inside braces, YAML ends a value at its comma and makes a key of the digits that follow.
  const Tree* next = &value + 1;
  if (&value != &tree_.children.back() && next->kind == Tree::Kind::null &&
      plain_number(next->key.substr(0, 1)))
    fail(key, "inside braces a comma ends the value. Write {0}_{1} for thousands, or {0}.{1} for decimals.",
         printable(value.text), printable(next->key));
}

void Section::record(std::string_view key, std::string_view text, const Place& place,
                     std::optional<double> number) const {
  reading_->settings.push_back(
      {path_of(key), printable(text), place.source->origin, place.text(), number, place.source->preset});
}

void Section::fail_with_cures(std::string_view key, const std::string& message, const Cures& cures) const {
  const Tree* value = tree_.find(key);
  throw InputError((value != nullptr ? value : &tree_)->place.at(path_of(key)), message, cures);
}

void Section::fail_missing(std::string_view key, std::string_view example) const {
  for (const Tree& child : tree_.children) {
    const bool is_declared = std::ranges::count(known_, canonical(child.key)) > 0;
    const bool extends_key = canonical(child.key).starts_with(key) || canonical(child.key).ends_with(key);
    if (!is_declared && !extends_key && closest(child.key, std::array{std::string(key)}))
      throw InputError(child.place.at(path_of(child.key)), "unknown key. Did you mean {}?", key);
  }
  fail(key, "is missing. Add it, such as \"{}: {}\".", key, example);
}

void Section::finish() const {
  for (const Tree& child : tree_.children) {
    if (std::ranges::count(known_, canonical(child.key), canonical) > 0) continue;
    throw InputError(child.place.at(path_of(child.key)), "unknown key. {}", suggest(child.key, known_));
  }
}

}  // namespace trainsim
