#include "sim/formats/section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "models/input_error.hpp"

namespace trainsim {

const Setting* Reading::find(std::string_view key) const {
  const auto found = std::ranges::find(settings, key, &Setting::key);
  return found == settings.end() ? nullptr : &*found;
}

Section::Section(Tree tree, std::string path, Reading& reading)
    : tree_(std::move(tree)), path_(std::move(path)), reading_(&reading) {
  if (tree_.is_map() || tree_.kind == Tree::Kind::null) return;
  throw InputError(fmt::format("{}: {}expected keys with values, but found {}. Write \"key: value\" lines.",
                               tree_.place.text(), path_.empty() ? "" : path_ + ": ",
                               tree_.is_scalar() ? in_quotes(tree_.text) : "a list"));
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

const Tree* Section::scalar(std::string_view key) {
  const Tree* value = raw(key);
  if (value == nullptr) return nullptr;
  if (!value->is_scalar())
    fail(key, fmt::format("takes one value, not a {}. Write \"{}: VALUE\".", value->is_map() ? "map" : "list",
                          key));
  // Inside braces, YAML ends a value at its comma and makes a key of the digits that follow.
  const Tree* next = value + 1;
  if (next != tree_.children.data() + tree_.children.size() && next->kind == Tree::Kind::null &&
      plain_number(next->key.substr(0, 1))) {
    fail(key,
         fmt::format(
             "inside braces a comma ends the value. Write {0}_{1} for thousands, or {0}.{1} for decimals.",
             printable(value->text), printable(next->key)));
  }
  reading_->settings.push_back(
      {path_of(key), printable(value->text), value->place.source->origin, value->place.text()});
  return value;
}

void Section::mark_measured(std::string_view key) const {
  if (!reading_->settings.empty() && reading_->settings.back().key == path_of(key))
    reading_->settings.back().origin = Origin::measured;
}

void Section::note_default(std::string_view key, const std::string& value) const {
  reading_->settings.push_back({path_of(key), value, Origin::assumed, "default"});
}

void Section::fail(std::string_view key, const std::string& message) const {
  const Tree* value = tree_.find(key);
  const std::string path = path_of(key);
  throw InputError(fmt::format("{}: {}{}{}", (value != nullptr ? value : &tree_)->place.text(), path,
                               path.empty() ? "" : ": ", message));
}

void Section::fail_missing(std::string_view key, std::string_view example) const {
  for (const Tree& child : tree_.children) {
    const bool is_declared = std::ranges::count(known_, canonical(child.key)) > 0;
    const bool extends_key = canonical(child.key).starts_with(key) || canonical(child.key).ends_with(key);
    if (!is_declared && !extends_key && closest(child.key, std::array{std::string(key)})) {
      throw InputError(
          fmt::format("{}: {}: unknown key. Did you mean {}?", child.place.text(), path_of(child.key), key));
    }
  }
  fail(key, fmt::format("is missing. Add it, such as \"{}: {}\".", key, example));
}

void Section::finish() const {
  for (const Tree& child : tree_.children) {
    if (std::ranges::count(known_, canonical(child.key), canonical) > 0) continue;
    throw InputError(fmt::format("{}: {}: unknown key. {}", child.place.text(), path_of(child.key),
                                 suggest(child.key, known_)));
  }
}

Parser<int> whole(int least, int most) {
  return [=](std::string_view text) {
    const double count = parse_count(text);
    if (count >= least && count <= most) return static_cast<int>(count);
    throw BadValue(fmt::format("{} is {}. Write a whole number from {} to {}.", in_quotes(text),
                               count > most ? "past the limit" : "too small", least, show_whole(most)));
  };
}

std::string any_text(std::string_view text) { return printable(trim(text)); }

std::size_t index_of_name(std::string_view text, const std::vector<std::string>& names) {
  const auto letters = [](std::string_view name) {
    std::string key = canonical(name);
    std::erase(key, '_');
    return key;
  };
  const auto found = std::ranges::find(names, letters(text), letters);
  if (found == names.end())
    throw BadValue(fmt::format("{} is not known. {}", in_quotes(text), suggest(text, names)));
  return found - names.begin();
}

}  // namespace trainsim
