#include "sim/text/quantities.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace trainsim {
namespace {

struct Unit {
  std::string_view names;  ///< Separated by spaces; the first is the one shown.
  double size;
};

constexpr std::array<Unit, 10> time_units{{{"ps", 1e-12},
                                           {"ns", 1e-9},
                                           {"us µs μs", 1e-6},
                                           {"ms", 1e-3},
                                           {"s sec secs second seconds", 1},
                                           {"min mins minute minutes", 60},
                                           {"h hr hrs hour hours", 3600},
                                           {"d day days", 86400},
                                           {"w wk week weeks", 604800},
                                           {"y yr yrs year years", year.value()}}};
constexpr std::array<Unit, 10> size_prefixes{{{"k", 1e3},
                                              {"m", 1e6},
                                              {"g", 1e9},
                                              {"t", 1e12},
                                              {"p", 1e15},
                                              {"ki", 0x1p10},
                                              {"mi", 0x1p20},
                                              {"gi", 0x1p30},
                                              {"ti", 0x1p40},
                                              {"pi", 0x1p50}}};
constexpr std::array<Unit, 4> power_units{{{"w watt watts", 1}, {"kw", 1e3}, {"mw", 1e6}, {"gw", 1e9}}};
constexpr std::array<Unit, 3> count_units{
    {{"m million", 1e6}, {"b g bn billion", 1e9}, {"t trillion", 1e12}}};

std::optional<double> size_of(std::string_view name, std::span<const Unit> units) {
  const std::string lower = lowercase(name);
  for (const Unit& unit : units) {
    if (is_listed(lower, unit.names)) return unit.size;
  }
  return std::nullopt;
}

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

struct Measure {
  double number;
  std::string_view unit;
};

/// A comma, space or apostrophe groups thousands only before exactly three digits.
bool groups_thousands(std::string_view rest, const std::string& digits) {
  const bool three_follow = rest.size() >= 4 && std::all_of(rest.begin() + 1, rest.begin() + 4, is_digit) &&
                            (rest.size() == 4 || !is_digit(rest[4]));
  return contains(", '", rest.substr(0, 1)) && three_follow && !digits.empty() && digits != "0" &&
         !contains(digits, ".");
}

Measure split_measure(std::string_view whole, std::string_view example) {
  std::string_view rest = trim(whole);
  if (rest.starts_with('+')) rest.remove_prefix(1);
  std::string digits;
  for (; !rest.empty(); rest.remove_prefix(1)) {
    const char letter = rest.front();
    const bool after_e = digits.ends_with('e') || digits.ends_with('E');
    const bool starts_exponent = (letter == 'e' || letter == 'E') && rest.size() > 1 &&
                                 (is_digit(rest[1]) || rest[1] == '-' || rest[1] == '+');
    if (is_digit(letter) || letter == '.' || starts_exponent || (letter == '-' && digits.empty()) ||
        (after_e && (letter == '-' || letter == '+'))) {
      digits += letter;
    } else if (letter != '_' && !groups_thousands(rest, digits)) {
      break;
    }
  }
  const auto number = plain_number(digits);
  if (!number) throw BadValue("{} is not a number. Write {}.", in_quotes(whole), example);
  if (rest.starts_with(','))
    throw BadValue(
        "{} has a comma that does not group thousands. Write decimals with a point, and one value only.",
        in_quotes(whole));
  return {*number, trim(rest)};
}

[[noreturn]] void throw_bad_unit(std::string_view text, const Measure& measure, std::string_view example) {
  throw BadValue("{} has {} unit. Write {}.", in_quotes(text), measure.unit.empty() ? "no" : "an unknown",
                 example);
}

double with_unit(std::string_view text, std::span<const Unit> units, std::string_view example) {
  const Measure measure = split_measure(text, example);
  if (measure.unit.empty() && measure.number == 0) return 0;
  if (const auto size = size_of(measure.unit, units)) return measure.number * *size;
  throw_bad_unit(text, measure, example);
}

/// Takes `ending` off a unit such as GiB/s, and returns what the prefix that is left stands for.
std::optional<double> prefix_before(std::string_view unit, std::string_view ending) {
  if (!lowercase(unit).ends_with(ending)) return std::nullopt;
  unit.remove_suffix(ending.size());
  return unit.empty() ? 1 : size_of(unit, size_prefixes);
}

}  // namespace

std::optional<double> plain_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
  return number;
}

double parse_number(std::string_view text) {
  const Measure measure = split_measure(text, "one such as 1.5");
  if (measure.unit == "%") return measure.number / 100;
  if (!measure.unit.empty()) throw BadValue("{} takes no unit. Write {}.", in_quotes(text), measure.number);
  return measure.number;
}

double parse_count(std::string_view text) {
  constexpr std::string_view example = "a count such as 4096, 16_384 or 15.6T";
  const Measure measure = split_measure(text, example);
  if (lowercase(measure.unit) == "k")
    throw BadValue("{} is ambiguous. Write {:.0f} or {:.0f}.", in_quotes(text), measure.number * 1000,
                   measure.number * 1024);
  const std::string_view shown = trim(text);
  if (shown.size() > 4 && shown.ends_with(".000") && measure.number > 0 && measure.number < 1000)
    throw BadValue("{} is ambiguous. Write {:.0f} or {:.0f}.", in_quotes(text), measure.number,
                   measure.number * 1000);
  const double count = measure.unit.empty() ? measure.number : with_unit(text, count_units, example);
  if (!(std::abs(count - std::round(count)) <= 1e-12 * std::abs(count)))
    throw BadValue("{} is not a whole number. Write {}.", in_quotes(text), example);
  return std::round(count);
}

double parse_ratio(std::string_view text) {
  const auto sides = split(text, ':');
  if (sides.size() != 2) return parse_number(text);
  const double ratio = parse_number(sides[0]) / parse_number(sides[1]);
  if (ratio > 0 && ratio < 1)
    throw BadValue(
        "{} has its smaller side first. Write {}:{} for fewer uplinks than NICs, or {:.3g} for more.",
        in_quotes(text), trim(sides[1]), trim(sides[0]), ratio);
  return ratio;
}

double parse_share(std::string_view text) {
  return with_unit(text, std::array{Unit{"%", 1}}, "a percentage, such as 15%") / 100;
}

bool parse_flag(std::string_view text) {
  if (const auto value = size_of(trim(text), std::array{Unit{"true yes on", 1}, Unit{"false no off", 0}}))
    return *value > 0;
  throw BadValue("{} is neither true nor false. Write one of them.", in_quotes(text));
}

Seconds parse_duration(std::string_view text) {
  constexpr std::string_view example = "600s, 10min, 12.4h or 54d";
  Seconds total;
  double last_size = std::numeric_limits<double>::infinity();
  // As in 1h30min.
  for (std::string_view rest = trim(text);;) {
    const Measure measure = split_measure(rest, example);
    if (measure.unit.empty() && measure.number == 0) return total;
    const std::string_view unit = trim(measure.unit.substr(0, measure.unit.find_first_of("0123456789")));
    if (lowercase(unit) == "m")
      throw BadValue("{} could be minutes or months. Write {}min, or days.", in_quotes(text), measure.number);
    const auto size = size_of(unit, time_units);
    if (!size) throw_bad_unit(text, measure, example);
    if (*size >= last_size)
      throw BadValue("{} looks like several durations. Write one, or put commas between them.",
                     in_quotes(text));
    last_size = *size;
    total += Seconds(measure.number * *size);
    rest = trim(measure.unit.substr(unit.size()));
    if (rest.empty()) return total;
  }
}

Bytes parse_bytes(std::string_view text) {
  constexpr std::string_view example = "80GB, 1GiB or 512B";
  const Measure measure = split_measure(text, example);
  if (measure.unit.empty() && measure.number == 0) return {};
  const auto size = prefix_before(measure.unit, lowercase(measure.unit).ends_with("bytes") ? "bytes" : "b");
  if (!size) throw_bad_unit(text, measure, example);
  if (measure.unit.ends_with('b') && measure.unit != lowercase(measure.unit))
    throw BadValue("{} is in bits. Write sizes in bytes, such as {}.", in_quotes(text), example);
  return Bytes(measure.number * *size);
}

Bandwidth parse_bandwidth(std::string_view text) {
  constexpr std::string_view example = "400Gbps or 50GB/s";
  const Measure measure = split_measure(text, example);
  const std::string_view unit = measure.unit;
  if (unit.empty() && measure.number == 0) return {};
  for (const std::string_view ending : {"bit/s", "bits/s"}) {
    if (const auto size = prefix_before(unit, ending)) return Bandwidth(measure.number * *size / 8);
  }
  const auto size = prefix_before(unit, contains(unit, "/") ? "b/s" : "bps");
  if (!size) throw_bad_unit(text, measure, example);
  // The b's case decides, unless the whole unit was typed in one case against that spelling's habit.
  if (unit.ends_with("BPS") || (unit.ends_with("b/s") && unit == lowercase(unit)))
    throw BadValue("{} could be bits or bytes. Write Gbps for bits or GB/s for bytes.", in_quotes(text));
  return Bandwidth(measure.number * *size / (unit[unit.size() - 3] == 'B' ? 1 : 8));
}

double parse_kilometres(std::string_view text) {
  return with_unit(text, std::array{Unit{"km", 1}, Unit{"m", 1e-3}, Unit{"mi mile miles", 1.609344}},
                   "100km or 500m");
}

Watts parse_power(std::string_view text) { return Watts(with_unit(text, power_units, "700W, 10kW or 8MW")); }

Dollars parse_dollars(std::string_view text) {
  constexpr std::string_view example = "US dollars, such as 2.50 or 250000";
  text = trim(text);
  if (text.starts_with('$')) text.remove_prefix(1);
  const Measure measure = split_measure(text, example);
  return Dollars(measure.unit.empty()
                     ? measure.number
                     : with_unit(text,
                                 std::array{Unit{"usd $", 1}, Unit{"k", 1e3}, Unit{"m", 1e6}, Unit{"b", 1e9}},
                                 example));
}

}  // namespace trainsim
