#pragma once

#include "sim/study/decision/design.hpp"
#include "sim/study/decision/odds.hpp"

namespace trainsim {

/// The draws that all the designs of a decision share.
class Chances {
 public:
  explicit Chances(std::span<const UncertainInput> inputs = {});

  /// They depend on no other design.
  Prospects prospects_of(const Design& design) const;
  /// For each design, how it can be expected to do in each draw. The luck of single faults is left out: it
  /// is no reason to buy one design and not another.
  std::vector<std::vector<Turnout>> turnouts_of(std::span<const Design* const> designs) const;

 private:
  Shift shift_of(const Design& design, int draw) const;

  std::vector<Draws> inputs_;
};

/// Whether one job runs on both, and on `slow` every draw is slower and no part of the step is faster. The
/// model's error can then make the gap larger or smaller, but cannot reverse it.
bool only_adds_time(const Piece& slow, const Piece& fast);

}  // namespace trainsim
