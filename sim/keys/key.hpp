#pragma once

#include <algorithm>
#include <vector>

#include "models/deployment.hpp"
#include "sim/keys/amounts.hpp"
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
  std::string_view like{};  ///< Another key of the same file, which it is expected to stay near.
};

/// The kinds of built-in file, by their folder. Scenarios and platforms have none.
enum class Presets { gpus, models, software, failures, recovery, schedulers, none };
template <>
inline constexpr auto names_of<Presets> = spelled("gpus", "models", "software", "failures", "recovery",
                                                  "schedulers", "none");

/// What the value of a key may name.
struct Named {
  enum class File { settings, table, traces };
  Presets presets = Presets::none;
  File file = File::settings;
};

/// When a key changes nothing in a job, and why.
struct Idleness {
  bool (*holds)(const Deployment&);
  std::string_view why;
  bool depends_on_layout = false;
};

/// What a user may have measured, which then hides the effect of the keys that shape it.
enum class Pin { step, mtbf, saves };

/// What a row says of its key, besides how to read it.
struct KeyFacts {
  std::optional<Named> names{};
  std::vector<Idleness> idle{};
  std::optional<std::vector<Pin>> shapes{};  ///< If it is empty, the same as the map that holds the key.
};

struct Key;
/// The rows of one map of the input, bound to the members of one object.
using Keys = std::vector<Key>;

/// The one declaration of a key. Reading, `show`, `calibrate`, the fit and the manual's tables all use it.
struct Key : KeyFacts {
  std::string_view name;
  Default usual;
  std::string_view help;
  const void* member = nullptr;
  std::function<void(std::string_view)> assign{};
  std::function<std::optional<double>()> number{};  ///< In base units, as `set_number` takes it.
  std::function<void(double)> set_number{};
  std::function<bool(double)> scale{};  ///< Multiplies the value, and says whether it is an amount.
  std::function<Keys()> open{};
  Choices choices{};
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
    if constexpr (requires { parse.choices(); }) choices = parse.choices();
    if constexpr (std::is_same_v<decltype(parse("")), bool>) choices = {{"true", "false"}, true};
    if constexpr (requires { multiply(target, 1.0); })
      scale = [&target](double factor) { return multiply(target, factor); };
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

  Key naming(Named named) && {
    names = named;
    return std::move(*this);
  }
  Key idle_if(std::initializer_list<Idleness> cases) && {
    idle = cases;
    return std::move(*this);
  }
  Key shaping(std::initializer_list<Pin> pins) && {
    shapes = pins;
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

/// Every kind of file is at its first format.
inline Key format_key() {
  static int format = 1;
  const auto known = [](std::string_view text) {
    if (whole(1, 1000)(text) > 1) throw BadValue("is newer than this trainsim reads. Upgrade trainsim.");
    return 1;
  };
  return {"format", format, known, unset("1"), "The version of this file's format"};
}

/// The row that is bound to `member`.
inline Key key_of(const Keys& keys, const void* member) {
  return *std::ranges::find(keys, member, &Key::member);
}

}  // namespace trainsim
