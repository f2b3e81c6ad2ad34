#pragma once

#include <fmt/format.h>

#include <stdexcept>

namespace trainsim {

/// Takes a message, or a format and its values.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  template <class... Values>
  explicit Refusal(fmt::format_string<Values...> format, Values&&... values) requires(sizeof...(Values) > 0)
      : std::runtime_error(fmt::format(format, std::forward<Values>(values)...)) {}
};

/// The user's input is wrong. The message names the place, the cause and the cure; the exit status is 2.
struct InputError : Refusal {
  using Refusal::Refusal;
};

/// What is wrong with a value and how to write it. The caller adds where it stands.
struct BadValue : Refusal {
  using Refusal::Refusal;
};

}  // namespace trainsim
