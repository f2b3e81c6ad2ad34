#pragma once

#include <string>

#include "models/architecture/operation.hpp"

namespace trainsim {

/// What is run again in the backward pass, in place of being kept.
struct Recompute {
  PerEnum<Module, bool> modules{};
  int layers = 0;       ///< Whole ones, of all the model's...
  double share = 0;     ///< ...or as a share of them.
  bool per_op = false;  ///< torchtitan's: all but attention and every second matrix.

  /// Megatron's: the attention core.
  static Recompute selective();
  /// Norms and activation functions.
  static Recompute cheap();
  static Recompute full() { return {.share = 1}; }

  int whole_layers(int depth) const;
  /// Whole layers are spread evenly, so that each stage has its part.
  bool covers_layer(int index, int depth) const;
  bool covers(const Operation& operation) const;
  /// As it is written in a scenario.
  std::string in_words() const;
  bool operator==(const Recompute&) const = default;
};

}  // namespace trainsim
