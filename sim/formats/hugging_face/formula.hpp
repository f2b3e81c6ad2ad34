#pragma once

#include <functional>
#include <string_view>

#include "sim/formats/yaml/tree.hpp"

// The arithmetic in which families.yaml and traits.yaml state a family's shape.
namespace trainsim::hugging_face {

/// A number, a word, a list or a map. What is absent, null, false or "auto" is 0.
struct Value {
  double amount = 0;  ///< NaN unless it is a number.
  std::string_view word{};
  const Tree* written = nullptr;  ///< Where it comes from, if it was not worked out.
  std::string_view missing{};     ///< The key that would have given it, if that is absent.

  static Value of(const Tree* written);
  explicit operator bool() const { return amount != 0; }
  /// Refuses anything else, at the place where it was written.
  double number() const;
};

using Names = std::function<Value(std::string_view)>;

/// A sign with its operands, or else a number, a quoted word or a name.
struct Formula {
  std::string_view token{};
  std::vector<Formula> operands{};

  Value operator()(const Names& names) const;
};

/// `text` must outlive the formula.
Formula parse_formula(std::string_view text);

}  // namespace trainsim::hugging_face
