#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "models/names.hpp"
#include "models/units.hpp"

namespace trainsim {

enum class DateOrder { day_first, month_first };
template <>
inline constexpr auto names_of<DateOrder> = spelled("day-first", "month-first");

/// What a date, with or without a time, can mean: seconds since 1970 under each order. A spelling that names
/// its month or starts with its year means the same under both. Without a zone it is taken as UTC.
struct DateReading {
  PerEnum<DateOrder, std::optional<Seconds>> under;

  bool is_date() const { return under[DateOrder::day_first] || under[DateOrder::month_first]; }
  bool is_ambiguous() const {
    return under[DateOrder::day_first] && under[DateOrder::month_first] &&
           under[DateOrder::day_first] != under[DateOrder::month_first];
  }
};

DateReading read_date(std::string_view text);

/// What the dates of one file tell of their order.
class DateOrderClues {
 public:
  void learn_from(std::string_view text);
  /// Empty unless exactly one order reads them all.
  std::optional<DateOrder> order() const;

 private:
  PerEnum<DateOrder, bool> is_ruled_out_;
};

/// Throws BadValue unless it has one meaning.
std::chrono::sys_days parse_date(std::string_view text);
std::string show_date(std::chrono::sys_days start, Seconds later);

}  // namespace trainsim
