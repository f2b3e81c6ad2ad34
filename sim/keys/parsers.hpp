#pragma once

#include <functional>

#include "models/names.hpp"
#include "sim/text/quantities.hpp"
// Parsers that also check a range or a list. Bounds are written as a user would write them.

namespace trainsim {

/// The words that a parser takes, for editors and the page to offer.
struct Choices {
  std::vector<std::string> words{};
  bool are_all = false;  ///< It takes nothing else.
};

template <class Value>
using Parser = std::function<Value(std::string_view)>;

/// A parser that tells its choices.
template <class Parse>
struct Offering {
  Parse parse;
  Choices offered;

  auto operator()(std::string_view text) const { return parse(text); }
  Choices choices() const { return offered; }
};
template <class Parse>
Offering<Parse> offering(Parse parse, std::vector<std::string> words, bool are_all = false) {
  return {parse, {std::move(words), are_all}};
}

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
std::vector<std::string> words_for() {
  return {names_of<Enum>.begin(), names_of<Enum>.end()};
}

template <class Enum>
struct OneOf {
  Enum operator()(std::string_view text) const {
    return static_cast<Enum>(index_of_name(text, words_for<Enum>()));
  }
  static Choices choices() { return {words_for<Enum>(), true}; }
};
template <class Enum>
inline constexpr OneOf<Enum> one_of{};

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
auto row_of(std::span<const Row> table) {
  return offering([=](std::string_view text) { return &table[index_of_name(text, names_in(table))]; },
                  names_in(table), true);
}

}  // namespace trainsim
