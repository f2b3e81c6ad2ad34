#pragma once

#include <cstdint>
#include <vector>

namespace trainsim {

/// Lognormal lengths, cut at `longest`.
struct ResponseLengths {
  double mean = 0;  ///< After the cut.
  int longest = 0;
  double spread = 0;  ///< The standard deviation of the logarithm, before the cut.

  double variance() const;
  /// One batch, in which the `samples` responses to a prompt follow each other and are alike. Each slice of
  /// the distribution gets its share of the draws, so that a few batches tell the mean.
  std::vector<int> draw(int responses, int samples, std::uint64_t seed) const;
};

}  // namespace trainsim
