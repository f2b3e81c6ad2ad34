#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace trainsim {

/// How users spell each value of an enum, in the enum's order. Specialised beside the enum.
template <class Enum>
inline constexpr std::array<std::string_view, 0> names_of{};

template <class... Names>
constexpr auto spelled(Names... names) {
  return std::array<std::string_view, sizeof...(Names)>{names...};
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of<Enum>.at(static_cast<std::size_t>(value));
}

template <class Enum>
constexpr auto all_of() {
  std::array<Enum, names_of<Enum>.size()> values{};
  for (std::size_t index = 0; index < values.size(); ++index) values[index] = static_cast<Enum>(index);
  return values;
}

/// One value for each value of an enum.
template <class Enum, class Value>
struct PerEnum {
  std::array<Value, names_of<Enum>.size()> values{};

  constexpr Value& operator[](Enum key) { return values[static_cast<std::size_t>(key)]; }
  constexpr const Value& operator[](Enum key) const { return values[static_cast<std::size_t>(key)]; }
  constexpr Value sum() const {
    Value total{};
    for (const Value& value : values) total += value;
    return total;
  }
  bool operator==(const PerEnum&) const = default;
};

}  // namespace trainsim
