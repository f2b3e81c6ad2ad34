#include "sim/formats/dates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <regex>

#include "sim/formats/quantities.hpp"
#include "sim/formats/text.hpp"

namespace trainsim {
namespace {

std::optional<Seconds> midnight(int year_number, int month, int day_number) {
  if (year_number < 100) year_number += 2000;
  if (year_number < 1970 || year_number > 2200 || month > 12 || day_number > 31) return std::nullopt;
  const std::chrono::year_month_day date{std::chrono::year(year_number), std::chrono::month(month),
                                         std::chrono::day(day_number)};
  if (!date.ok()) return std::nullopt;
  return day * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

double number_in(const std::ssub_match& match) { return plain_number(match.str()).value_or(0); }

/// Cuts the time of day and its zone out of `text`. Empty if they make no sense.
std::optional<Seconds> take_time(std::string& text) {
  static const std::regex time(
      R"(t?(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:([ap])(?:\.?m\b\.?|\b))? ?(?:z\b|utc|gmt)? ?(?:([+-])(\d\d?):?(\d\d)?)?)");
  std::smatch match;
  if (!std::regex_search(text, match, time)) return Seconds();
  double hours = number_in(match[1]);
  if (hours > (match[5].matched ? 12 : 24) || number_in(match[2]) > 59 || number_in(match[3]) > 60)
    return std::nullopt;
  if (match[5].matched) hours = std::fmod(hours, 12) + (match[5] == "p" ? 12 : 0);
  const Seconds zone =
      (hour * number_in(match[7]) + minute * number_in(match[8])) * (match[6] == "-" ? -1 : 1);
  const Seconds since_midnight =
      hour * hours + minute * number_in(match[2]) +
      Seconds(number_in(match[3]) + plain_number("0." + match[4].str()).value_or(0));
  text = match.prefix().str() + " " + match.suffix().str();
  return since_midnight - zone;
}

int month_named(std::string_view word) {
  constexpr std::string_view months = "jan feb mar apr may jun jul aug sep oct nov dec";
  const std::size_t at = word.size() < 3 ? std::string_view::npos : months.find(word.substr(0, 3));
  return at == std::string_view::npos ? 0 : static_cast<int>(at / 4) + 1;
}

/// Hours ahead of UTC. Where a name has two meanings, the other would only shift a whole list.
std::optional<double> zone_named(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, double>, 14> zones{{{"pst pt", -8},
                                                                       {"pdt mst mt", -7},
                                                                       {"mdt cst ct", -6},
                                                                       {"cdt est et", -5},
                                                                       {"edt", -4},
                                                                       {"wet", 0},
                                                                       {"cet bst west mez", 1},
                                                                       {"cest eet mesz", 2},
                                                                       {"eest msk", 3},
                                                                       {"ist", 5.5},
                                                                       {"sgt hkt awst", 8},
                                                                       {"jst kst", 9},
                                                                       {"aest", 10},
                                                                       {"aedt", 11}}};
  for (const auto& [names, hours] : zones) {
    if (is_listed(word, names)) return hours;
  }
  return std::nullopt;
}

bool is_filler(std::string_view word) {
  return is_listed(word.substr(0, 3), "mon tue wed thu fri sat sun st nd rd th at of utc gmt");
}

}  // namespace

DateReading read_date(std::string_view text) {
  constexpr std::size_t longest = 64;
  if (text.size() > longest || without_digits(text).size() + 3 > text.size()) return {};
  static const std::regex compact(R"(^(\d{4})(\d\d)(\d\d)[t ]?(\d\d)(\d\d)(\d\d)z?$)");
  std::string rest = std::regex_replace(lowercase(trim(text)), compact, "$1-$2-$3 $4:$5:$6");
  auto time = take_time(rest);
  if (!time) return {};

  static const std::regex piece(R"(\d{1,8}|[a-z]+)");
  std::vector<int> numbers;
  int month = 0;
  for (std::sregex_iterator found(rest.begin(), rest.end(), piece); found != std::sregex_iterator();
       ++found) {
    const std::string word = found->str();
    if (const auto number = plain_number(word)) {
      numbers.push_back(static_cast<int>(*number));
    } else if (const auto zone = zone_named(word)) {
      *time -= hour * *zone;
    } else if (month_named(word) > 0) {
      month = month_named(word);
    } else if (!is_filler(word)) {
      return {};
    }
  }
  if (numbers.size() == 1 && numbers[0] > 19700000 && month == 0)
    numbers = {numbers[0] / 10000, numbers[0] / 100 % 100, numbers[0] % 100};
  if (numbers.size() != (month > 0 ? 2U : 3U)) return {};

  DateReading reading;
  const bool year_first = numbers[0] > 31;
  if (month > 0) {
    reading.under.values.fill(year_first ? midnight(numbers[0], month, numbers[1])
                                         : midnight(numbers[1], month, numbers[0]));
  } else if (year_first) {
    reading.under.values.fill(midnight(numbers[0], numbers[1], numbers[2]));
  } else {
    reading.under[DateOrder::day_first] = midnight(numbers[2], numbers[1], numbers[0]);
    // Those who write dates with points put the day first.
    reading.under[DateOrder::month_first] = contains(rest, ".")
                                                ? reading.under[DateOrder::day_first]
                                                : midnight(numbers[2], numbers[0], numbers[1]);
  }
  for (auto& moment : reading.under.values) {
    if (moment) *moment += *time;
  }
  return reading;
}

std::chrono::sys_days parse_date(std::string_view text) {
  const DateReading reading = read_date(text);
  if (!reading.is_date()) throw BadValue(fmt::format("{} is not a date. Write 2027-03-01.", in_quotes(text)));
  const auto& day_first = reading.under[DateOrder::day_first];
  const auto& month_first = reading.under[DateOrder::month_first];
  if (reading.is_ambiguous()) {
    throw BadValue(fmt::format("{} is ambiguous. Write {} or {}.", in_quotes(text), show_date({}, *day_first),
                               show_date({}, *month_first)));
  }
  return std::chrono::sys_days(
      std::chrono::days(static_cast<int>((day_first ? *day_first : *month_first) / day)));
}

std::string show_date(std::chrono::sys_days start, Seconds later) {
  const std::chrono::year_month_day date(start + std::chrono::days(static_cast<int>(later / day)));
  return fmt::format("{}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

}  // namespace trainsim
