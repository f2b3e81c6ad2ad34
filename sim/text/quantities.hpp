#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "models/show.hpp"
#include "sim/text/text.hpp"

// Quantities as people write them.
namespace trainsim {

/// Digits, a point and an exponent, and nothing else.
std::optional<double> plain_number(std::string_view text);

/// Also with grouped digits, or as a percentage.
double parse_number(std::string_view text);
/// 16_384, 16,384, 15.6T or 70B.
double parse_count(std::string_view text);
/// 2 or 2:1.
double parse_ratio(std::string_view text);
/// 15%.
double parse_share(std::string_view text);
bool parse_flag(std::string_view text);
Seconds parse_duration(std::string_view text);
Bytes parse_bytes(std::string_view text);
Bandwidth parse_bandwidth(std::string_view text);
double parse_kilometres(std::string_view text);
Watts parse_power(std::string_view text);
Dollars parse_dollars(std::string_view text);

}  // namespace trainsim
