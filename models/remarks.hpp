#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "models/input_error.hpp"
#include "models/names.hpp"
#include "models/show.hpp"
// What a result has to say besides its figures.

namespace trainsim {

enum class Concern {
  not_modelled,
  assumed,
  no_effect,
  doubtful_input,
  does_not_fit,
  imprecise,
  hopeless,
  past_a_limit,
  unfair,
  slow,
  failed
};
template <>
inline constexpr auto names_of<Concern> = spelled("not_modelled", "assumed", "no_effect", "doubtful_input",
                                                  "does_not_fit", "imprecise", "hopeless", "past_a_limit",
                                                  "unfair", "slow", "failed");

struct Warning {
  Concern concern;
  std::string key;  ///< Of the input to look at; empty if there is none.
  std::string text;
  Cures cures{};
  bool operator==(const Warning&) const = default;
};

struct Remarks {
  std::vector<Warning> warnings;
  std::vector<std::string> notes;

  bool has(const Warning& warning) const { return std::ranges::count(warnings, warning) > 0; }
  void warn(Warning warning) {
    if (!has(warning)) warnings.push_back(std::move(warning));
  }
  template <class... Values>
  void warn(Concern concern, std::string key, fmt::format_string<Values...> format, Values&&... values) {
    warn({concern, std::move(key), fmt::format(format, std::forward<Values>(values)...)});
  }
  void take_warnings(const Remarks& other) {
    for (const Warning& warning : other.warnings) warn(warning);
  }
};

/// The warnings of several variants. One that not all of them have says whose it is.
inline std::vector<Warning> gather_warnings(
    const std::vector<std::pair<std::string, const Remarks*>>& variants) {
  Remarks all;
  for (const auto& [name, own] : variants) {
    for (Warning warning : own->warnings) {
      const auto has_it = [&](const auto& other) { return other.second->has(warning); };
      if (!std::ranges::all_of(variants, has_it)) warning.text.insert(0, name + ": ");
      all.warn(warning);
    }
  }
  return all.warnings;
}

/// Whose word a value is.
enum class Origin { user, measured, assumed };
template <>
inline constexpr auto names_of<Origin> = spelled("user", "measured", "default");

/// One resolved input.
struct Setting {
  std::string key;
  std::string text;  ///< As it was written, or would be.
  Origin origin;
  std::string source;
  std::optional<double> number{};  ///< In base units, unless it is a name.
  std::string preset{};            ///< The built-in file that gave it, if one did.
  bool is_amount = false;          ///< Above 0, so that it can be scaled.
  bool is_translated = false;      ///< Made from a file in another program's format.

  bool agrees_with(const Setting& other) const {
    return number && other.number ? number == other.number : text == other.text;
  }
};

struct Reading : Remarks {
  std::vector<Setting> settings;

  /// Null if the key was given, or does not apply.
  const Setting* default_of(std::string_view key) const {
    const auto found = std::ranges::find(settings, key, &Setting::key);
    return found != settings.end() && found->origin == Origin::assumed ? &*found : nullptr;
  }
};

}  // namespace trainsim
