#pragma once

#include <functional>
#include <optional>
#include <span>

#include "sim/formats/quantities.hpp"
#include "sim/formats/text.hpp"
#include "sim/formats/tree.hpp"

namespace trainsim {

/// One resolved input, for `show` and the report.
struct Setting {
  std::string key;
  std::string value;
  Origin origin;
  std::string source;
};

/// What reading an input has to say besides its result.
struct Reading {
  std::vector<Setting> settings;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;

  const Setting* find(std::string_view key) const;
};

template <class Value>
using Parser = std::function<Value(std::string_view)>;

/// A map of the input. Each key is declared by reading it, with its check and its default; `finish` then
/// refuses any other.
class Section {
 public:
  Section(Tree tree, std::string path, Reading& reading);

  const Tree& tree() const { return tree_; }
  Reading& reading() const { return *reading_; }
  std::string path_of(std::string_view key) const;

  /// Declares a key, and returns its value if there is one.
  const Tree* raw(std::string_view key);
  bool has(std::string_view key) const { return tree_.find(key) != nullptr; }
  Section section(std::string_view key);

  template <class Parse>
  auto optional(std::string_view key, const Parse& parse) -> std::optional<decltype(parse(""))> {
    const Tree* value = scalar(key);
    if (value == nullptr) return std::nullopt;
    return parsed(key, value->text, parse);
  }

  template <class Parse>
  auto value_or(std::string_view key, const Parse& parse, const std::string& usual) {
    if (auto value = optional(key, parse)) return *std::move(value);
    note_default(key, usual);
    return parsed(key, usual, parse);
  }

  template <class Parse>
  auto required(std::string_view key, const Parse& parse, std::string_view example) {
    if (!has(key)) fail_missing(key, example);
    return *optional(key, parse);
  }

  /// Marks a value that was just read as the user's own measurement.
  void mark_measured(std::string_view key) const;
  void note_default(std::string_view key, const std::string& value) const;
  [[noreturn]] void fail(std::string_view key, const std::string& message) const;
  [[noreturn]] void fail_missing(std::string_view key, std::string_view example) const;
  void finish() const;

 private:
  const Tree* scalar(std::string_view key);

  template <class Parse>
  auto parsed(std::string_view key, std::string_view text, const Parse& parse) const {
    try {
      return parse(text);
    } catch (const BadValue& error) {
      fail(key, error.what());
    }
  }

  Tree tree_;
  std::string path_;
  Reading* reading_;
  std::vector<std::string> known_;
};

/// Parsers that also check a range. The bounds are written as a user would write them.
template <class Value>
Parser<Value> between(Value (*parse)(std::string_view), std::string_view least, std::string_view most) {
  return [=](std::string_view text) {
    const Value value = parse(text);
    if (value >= parse(least) && value <= parse(most)) return value;
    throw BadValue(in_quotes(text) + " is out of range. Write a value from " + std::string(least) + " to " +
                   std::string(most) + ".");
  };
}

Parser<int> whole(int least, int most);
std::string any_text(std::string_view text);
/// For "`word`, or else a value".
template <class Value>
Parser<std::optional<Value>> word_or(std::string_view word, Parser<Value> parse) {
  return [=](std::string_view text) -> std::optional<Value> {
    if (canonical(text) == word) return std::nullopt;
    try {
      return parse(text);
    } catch (const BadValue& error) {
      throw BadValue(error.what() + (" Or write " + std::string(word) + "."));
    }
  };
}

std::size_t index_of_name(std::string_view text, const std::vector<std::string>& names);

template <class Enum>
Enum one_of(std::string_view text) {
  return static_cast<Enum>(index_of_name(text, {names_of<Enum>.begin(), names_of<Enum>.end()}));
}

template <class Row>
std::vector<std::string> names_in(std::span<const Row> table) {
  std::vector<std::string> names;
  for (const Row& row : table) names.emplace_back(row.name);
  return names;
}

template <class Row>
Parser<const Row*> row_of(std::span<const Row> table) {
  return [=](std::string_view text) { return &table[index_of_name(text, names_in(table))]; };
}

}  // namespace trainsim
