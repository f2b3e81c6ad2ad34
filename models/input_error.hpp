#pragma once

#include <fmt/format.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace trainsim {

/// A key, and its new value as a scenario would write it.
struct Change {
  std::string key;
  std::string value;
  bool operator==(const Change&) const = default;
};
using Changes = std::vector<Change>;

/// Changes that would answer an error or a warning.
struct Cure {
  std::string text;  ///< An order, such as "Use 46".
  Changes set;
  bool operator==(const Cure&) const = default;
};
using Cures = std::vector<Cure>;

/// For a scenario that stands under the key `outer` of a larger file.
inline Cures cures_under(const std::string& outer, Cures cures) {
  for (Cure& cure : cures) {
    for (Change& change : cure.set) change.key.insert(0, outer + ".");
  }
  return cures;
}

/// Where in the input something stands.
struct Location {
  std::string source{};  ///< A file, a flag or a scenario's name.
  int line = 0;          ///< Only in a file.
  std::string key{};

  Location at(std::string other_key) const { return {source, line, std::move(other_key)}; }
  /// "run.yaml:12: training.global_batch"
  std::string text() const {
    return source + (line > 0 ? ":" + std::to_string(line) : "") +
           (source.empty() || key.empty() ? "" : ": ") + key;
  }
};

/// The user's input is wrong. The message names the place, the cause and the cure; the exit status is 2.
class InputError : public std::runtime_error {
 public:
  InputError(Location place, std::string why, Cures known_cures)
      : std::runtime_error(place.text().empty() ? why : place.text() + ": " + why),
        location(std::move(place)),
        text(std::move(why)),
        cures(std::move(known_cures)) {}
  InputError(Location place, std::string why) : InputError(std::move(place), std::move(why), Cures()) {}
  explicit InputError(std::string why) : InputError(Location(), std::move(why)) {}
  template <class... Values>
  InputError(Location place, fmt::format_string<Values...> format,
             Values&&... values) requires(sizeof...(Values) > 0)
      : InputError(std::move(place), fmt::format(format, std::forward<Values>(values)...)) {}
  template <class... Values>
  explicit InputError(fmt::format_string<Values...> format,
                      Values&&... values) requires(sizeof...(Values) > 0)
      : InputError(fmt::format(format, std::forward<Values>(values)...)) {}

  /// The same error, met in a part of a larger input, such as "phase 2".
  InputError met_in(std::string_view part, Cures its_cures = {}) const {
    return {location, fmt::format("{} (In {}.)", text, part), std::move(its_cures)};
  }

  Location location;
  std::string text;
  Cures cures;
};

/// What is wrong with a value and how to write it. The caller adds where it stands.
struct BadValue : std::runtime_error {
  using std::runtime_error::runtime_error;
  template <class... Values>
  explicit BadValue(fmt::format_string<Values...> format, Values&&... values) requires(sizeof...(Values) > 0)
      : std::runtime_error(fmt::format(format, std::forward<Values>(values)...)) {}

  std::optional<std::string> meant;  ///< What it is probably a misspelling of.
};

}  // namespace trainsim
