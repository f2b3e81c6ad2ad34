#pragma once

#include <algorithm>
#include <vector>

#include "sim/keys/parsers.hpp"

namespace trainsim {

template <class Value>
std::optional<double> number_in(const Value& value) {
  if constexpr (std::is_arithmetic_v<Value> || std::is_enum_v<Value>) {
    return static_cast<double>(value);
  } else if constexpr (requires { value.has_value(); }) {
    return value ? number_in(*value) : std::nullopt;
  } else if constexpr (requires { value.value(); }) {
    return value.value();
  } else {
    return std::nullopt;
  }
}

/// What a key is when it is left out.
struct Default {
  enum class Kind { literal, derived, required, unset };
  Kind kind;
  std::string_view text;  ///< The value; an example, if it is required; or else words for the manual.
  std::function<double()> derive{};

  Default(const char* literal) : kind(Kind::literal), text(literal) {}
  Default(Kind how, std::string_view words) : kind(how), text(words) {}
};

inline Default required(std::string_view example) { return {Default::Kind::required, example}; }
inline Default unset(std::string_view words = "") { return {Default::Kind::unset, words}; }
/// `compute` may use the members of the rows above its own.
template <class Compute>
Default derived(std::string_view words, Compute compute) {
  Default usual(Default::Kind::derived, words);
  usual.derive = [=] { return *number_in(compute()); };
  return usual;
}

/// What a fit may make of a key, in the key's unit, and what is believed of it before any measurement.
struct Plausible {
  double least = 0;
  double most = 0;
  double prior = 0;
  double doubt = 0;         ///< The prior's standard deviation.
  std::string_view like{};  ///< Another key of the same file, which the measurements cannot tell it from.
};

struct Key;
/// The rows of one map of the input, bound to the members of one object.
using Keys = std::vector<Key>;

/// The one declaration of a key. Reading, `show`, `calibrate`, the fit and the manual's tables all use it.
struct Key {
  std::string_view name;
  Default usual;
  std::string_view help;
  const void* member = nullptr;
  std::function<void(std::string_view)> assign{};
  std::function<std::optional<double>()> number{};  ///< In base units, as `set_number` takes it.
  std::function<void(double)> set_number{};
  std::function<Keys()> open{};
  std::string_view unit{};
  double unit_size = 1;
  Plausible plausible{};
  bool is_measurement = false;
  bool takes_list = false;

  template <class Member, class Parse>
  Key(std::string_view key, Member& target, Parse parse, Default left_out, std::string_view words)
      : name(key), usual(std::move(left_out)), help(words), member(&target) {
    assign = [&target, parse](std::string_view text) { target = static_cast<Member>(parse(text)); };
    number = [&target] { return number_in(target); };
    if constexpr (std::is_constructible_v<Member, double> && !std::is_aggregate_v<Member> &&
                  !std::ranges::range<Member>)
      set_number = [&target](double value) { target = static_cast<Member>(value); };
  }
  /// A map with rows of its own, which if it is `unset` is opened only where it is given. Without `rows`, a
  /// key that takes more than its row to read, such as a name, a file or a map.
  Key(std::string_view key, Default left_out, std::string_view words, std::function<Keys()> rows = {})
      : name(key), usual(std::move(left_out)), help(words), open(std::move(rows)) {}

  /// The unit in which a value that nobody wrote is shown.
  template <class Size>
  Key in(std::string_view suffix, Size size) && {
    std::tie(unit, unit_size) = std::pair(suffix, *number_in(size));
    return std::move(*this);
  }
  Key fitted(Plausible range) && {
    plausible = range;
    return std::move(*this);
  }
  /// A value that is given counts as the user's own measurement.
  Key measured() && {
    is_measurement = true;
    return std::move(*this);
  }

  /// A list or a flat map reaches the parser as it is written on one line: [a, b] or {a: 1}.
  Key listed() && {
    takes_list = true;
    return std::move(*this);
  }

  double get() const { return *number() / unit_size; }
  void set(double in_unit) const { set_number(in_unit * unit_size); }
  std::string spelled(int digits = 15) const { return fmt::format("{:.{}g}{}", get(), digits, unit); }
};

template <class Member>
Key rate_key(std::string_view name, Member& member, Default usual, std::string_view help) {
  return Key(name, member, between(parse_bandwidth, "1kB/s", "1000PB/s"), std::move(usual), help)
      .in("GB/s", gigabyte_per_second);
}

/// The row that is bound to `member`.
inline Key key_of(const Keys& keys, const void* member) {
  return *std::ranges::find(keys, member, &Key::member);
}

}  // namespace trainsim
