#include "sim/text/dates.hpp"

#include <date/date.h>
#include <re2/re2.h>

#include <algorithm>
#include <sstream>

#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

template <class Value>
std::optional<Value> parsed(const std::string& text, const char* format) {
  std::istringstream stream(text);
  Value value{};
  date::from_stream(stream, format, value);
  return stream && stream.peek() == EOF ? std::optional(value) : std::nullopt;
}

/// Seconds since 1970, by the first format that gives a plausible year.
std::optional<Seconds> midnight(const std::string& words, std::initializer_list<const char*> formats) {
  for (const char* format : formats) {
    const auto found = parsed<date::year_month_day>(words, format);
    if (found && found->year() >= date::year(1970) && found->year() <= date::year(2200))
      return day * date::sys_days(*found).time_since_epoch().count();
  }
  return std::nullopt;
}

/// Cuts the time of day and its offset out of `text`. Empty if they make no sense.
std::optional<Seconds> take_time(std::string& text) {
  static const RE2 time(
      R"(t?(\d\d?:[0-5]\d)(:[0-5]\d|:60)?(?:[.,](\d+))? ?(?:([ap])(?:\.?m\b\.?|\b))? ?(?:z\b|utc|gmt)? ?(?:([+-]\d\d?):?(\d\d)?)?)");
  static const RE2 zero_hour("^0+:");
  std::array<std::string, 6> parts;
  auto& [clock, seconds, fraction, half, hours_ahead, minutes_ahead] = parts;
  if (!RE2::PartialMatch(text, time, &clock, &seconds, &fraction, &half, &hours_ahead, &minutes_ahead))
    return Seconds();
  RE2::Replace(&text, time, " ");
  clock += seconds.empty() ? ":00" : seconds;
  const auto since = half.empty() ? parsed<std::chrono::seconds>(clock, "%T")
                                  : parsed<std::chrono::seconds>(
                                        replaced(clock, zero_hour, "12:") + half + "m", "%I:%M:%S%p");
  if (!since || *since >= std::chrono::hours(25)) return std::nullopt;
  const auto number = [](const std::string& digits) { return plain_number(digits).value_or(0); };
  const Seconds ahead = hour * number(hours_ahead.erase(0, hours_ahead.starts_with('+') ? 1 : 0)) +
                        minute * number(minutes_ahead) * (hours_ahead.starts_with('-') ? -1 : 1);
  return Seconds(since->count() + number("0." + fraction)) - ahead;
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

}  // namespace

DateReading read_date(std::string_view text) {
  constexpr std::size_t longest = 64;
  if (text.size() > longest || without_digits(text).size() + 3 > text.size()) return {};
  static const RE2 compact(R"(^(\d{8})[t ]?(\d\d)(\d\d)(\d\d)z?$)");
  std::string rest = replaced(lowercase(trim(text)), compact, R"(\1 \2:\3:\4)");
  auto time = take_time(rest);
  if (!time) return {};

  // What is left becomes three words between slashes, a month's name cut to three letters.
  static const RE2 piece(R"((\d+|[a-z]+))");
  std::string words;
  re2::StringPiece left(rest);
  for (std::string word; RE2::FindAndConsume(&left, piece, &word);) {
    const auto zone = zone_named(word);
    *time -= hour * zone.value_or(0);
    if (!zone && !is_listed(word.substr(0, 3), "mon tue wed thu fri sat sun st nd rd th at of utc gmt"))
      words += (words.empty() ? "" : "/") + (plain_number(word) ? word : word.substr(0, 3));
  }

  DateReading reading;
  reading.under.values.fill(
      midnight(words, {"%Y/%m/%d", "%4Y%2m%2d", "%Y/%b/%d", "%d/%b/%Y", "%b/%d/%Y", "%d/%b/%y", "%b/%d/%y"}));
  if (!reading.is_date()) {
    reading.under[DateOrder::day_first] = midnight(words, {"%d/%m/%Y", "%d/%m/%y"});
    // Those who write dates with points put the day first.
    reading.under[DateOrder::month_first] =
        contains(rest, ".") ? reading.under[DateOrder::day_first] : midnight(words, {"%m/%d/%Y", "%m/%d/%y"});
  }
  for (auto& moment : reading.under.values) {
    if (moment) *moment += *time;
  }
  return reading;
}

void DateOrderClues::learn_from(std::string_view text) {
  const DateReading reading = read_date(text);
  for (const DateOrder each : all_of<DateOrder>()) {
    if (reading.is_date() && !reading.under[each]) is_ruled_out_[each] = true;
  }
}

std::optional<DateOrder> DateOrderClues::order() const {
  if (is_ruled_out_[DateOrder::day_first] == is_ruled_out_[DateOrder::month_first]) return std::nullopt;
  return is_ruled_out_[DateOrder::day_first] ? DateOrder::month_first : DateOrder::day_first;
}

std::chrono::sys_days parse_date(std::string_view text) {
  const DateReading reading = read_date(text);
  if (!reading.is_date()) throw BadValue("{} is not a date. Write 2027-03-01.", in_quotes(text));
  const auto& day_first = reading.under[DateOrder::day_first];
  const auto& month_first = reading.under[DateOrder::month_first];
  if (reading.is_ambiguous())
    throw BadValue("{} is ambiguous. Write {} or {}.", in_quotes(text), show_date({}, *day_first),
                   show_date({}, *month_first));
  return std::chrono::sys_days(
      std::chrono::days(static_cast<int>((day_first ? *day_first : *month_first) / day)));
}

std::string show_date(std::chrono::sys_days start, Seconds later) {
  return date::format("%F", start + std::chrono::days(static_cast<int>(later / day)));
}

}  // namespace trainsim
