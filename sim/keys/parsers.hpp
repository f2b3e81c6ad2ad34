#pragma once

#include <functional>

#include "models/names.hpp"
#include "sim/text/quantities.hpp"
// Parsers that also check a range or a list. Bounds are written as a user would write them.

namespace trainsim {

template <class Value>
using Parser = std::function<Value(std::string_view)>;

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
/// For a bound that an earlier row sets.
inline Parser<int> whole_up_to(int least, const int& most) {
  return [least, &most](std::string_view text) { return whole(least, most)(text); };
}
std::string any_text(std::string_view text);

inline Seconds any_duration(std::string_view text) { return between(parse_duration, "0", "100y")(text); }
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

/// Of a list in brackets, or the one word that stands for such a list.
std::vector<std::string_view> items_of(std::string_view text);

template <class Enum>
PerEnum<Enum, bool> some_of(std::string_view text) {
  PerEnum<Enum, bool> chosen;
  for (const std::string_view item : items_of(text)) {
    if (canonical(item) != "none") chosen[one_of<Enum>(item)] = true;
  }
  return chosen;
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
