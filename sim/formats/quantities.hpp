#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "models/units.hpp"

// Quantities as people write and read them.
namespace trainsim {

/// What is wrong with a value and how to write it. The caller adds where it stands.
class BadValue : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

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
Watts parse_power(std::string_view text);
Dollars parse_dollars(std::string_view text);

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

}  // namespace trainsim
