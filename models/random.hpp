#pragma once

#include <boost/random/uniform_int_distribution.hpp>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

namespace trainsim {

/// SplitMix64's finaliser (Steele, Lea and Flood, 2014) over a key and one more value.
constexpr std::uint64_t mix(std::uint64_t key, std::uint64_t value) {
  std::uint64_t bits = key + 0x9e3779b97f4a7c15ULL * (value + 1);
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31U);
}

constexpr std::uint64_t mix(std::uint64_t key, std::string_view text) {
  for (const char letter : text) key = mix(key, static_cast<unsigned char>(letter));
  return key;
}

/// A counter-based generator. It costs nothing to seed, so every source of chance has a stream of its own.
class RandomStream {
 public:
  using result_type = std::uint64_t;

  explicit RandomStream(std::uint64_t key) : key_(key) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
  result_type operator()() { return mix(key_, drawn_++); }

  /// In [0, 1).
  double uniform() { return static_cast<double>((*this)() >> 11U) * 0x1p-53; }
  int below(int bound) { return boost::random::uniform_int_distribution<int>(0, bound - 1)(*this); }

  /// std::shuffle's result differs between standard libraries.
  template <class Item>
  void shuffle(std::vector<Item>& items) {
    for (int left = static_cast<int>(items.size()); left > 1; --left)
      std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t key_;
  std::uint64_t drawn_ = 0;
};

}  // namespace trainsim
