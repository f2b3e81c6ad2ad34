#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <string_view>

#include "models/input_error.hpp"
#include "models/units.hpp"
// Quantities as people read them, for warnings and reports.

namespace trainsim {

/// To three significant digits, in a unit that suits the size. The parsers read these back.
std::string show(Seconds time);
std::string show(Bytes size);
std::string show(Bandwidth rate);
std::string show(Watts power);
std::string show(Dollars price);
std::string show(double number);
std::string show_percent(double share, int decimals = 1);
/// 16,384
std::string show_whole(double count);
/// 15.6T
std::string show_count(double count);
/// "1 node", "2,048 nodes"
std::string counted(double count, std::string_view noun);
/// The values on each side of a wrong one that would do.
struct Nearest {
  std::vector<std::int64_t> values{};

  std::string text() const;
  Cures cures(const std::string& key) const;
};
Nearest nearest_multiples(std::int64_t value, std::int64_t factor);
Nearest nearest_divisors(int total, int value);
/// 400 Gb/s
std::string show_bits(Bandwidth rate);

}  // namespace trainsim
