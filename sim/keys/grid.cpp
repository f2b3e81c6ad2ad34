#include "sim/keys/grid.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "models/input_error.hpp"
#include "models/limits.hpp"
#include "sim/text/quantities.hpp"

namespace trainsim {

/// 1..8 or 0%..4%:1%. Anything else, such as a path, is one value.
static std::vector<std::string> expand_range(const std::string& item) {
  static const RE2 range(
      R"((\d+(?:\.\d+)?)\s*([a-zA-Z%/]*)\s*\.\.\s*(\d+(?:\.\d+)?)\s*([a-zA-Z%/]*)\s*(?::\s*(\d*\.?\d+)\s*([a-zA-Z%/]*))?)");
  double from = 0;
  double to = 0;
  std::string step_text;
  std::array<std::string, 3> units;
  if (!RE2::FullMatch(item, range, &from, units.data(), &to, &units[1], &step_text, &units[2])) return {item};
  const double step = plain_number(step_text).value_or(1);
  const std::string unit = std::ranges::max(units);
  if (std::ranges::any_of(units, [&](const std::string& other) { return !other.empty() && other != unit; }))
    throw InputError("{}: a range has one unit. Write it as 10min..60min:10min is.", in_quotes(item));
  if (to < from || step <= 0)
    throw InputError("{}: a range goes up, in steps above 0. Write it as 1..8 or 0%..4%:1% is.",
                     in_quotes(item));
  const double count = std::floor((to - from) / step + 1e-9) + 1;
  if (count > limits::sweep_points)
    throw InputError("{}: this range has {} values, past the limit of {}. Give it a step, as in 0..1000:100.",
                     in_quotes(item), show_whole(count), show_whole(limits::sweep_points));
  std::vector<std::string> values;
  values.reserve(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index)
    values.push_back(fmt::format("{:.12g}{}", from + index * step, unit));
  return values;
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items{""};
  int depth = 0;
  bool is_quoted = false;
  for (const char letter : text) {
    is_quoted = is_quoted != (letter == '"');
    depth += letter == '{' || letter == '[' ? 1 : letter == '}' || letter == ']' ? -1 : 0;
    if (letter == ',' && depth == 0 && !is_quoted) {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
  }
  for (std::string& item : items) item = std::string(trim(item));
  const auto is_thousands = [](const std::string& item) {
    return item.size() == 3 && item[0] == '0' && without_digits(item).empty();
  };
  if (std::any_of(items.begin() + 1, items.end(), is_thousands))
    throw InputError("{}: a comma separates values here. Write thousands as 1_024.", in_quotes(text));
  std::vector<std::string> values;
  for (const std::string& item : items) std::ranges::move(expand_range(item), std::back_inserter(values));
  return values;
}

Grid::Grid(const std::vector<std::string>& varied, int most_points) {
  for (const std::string& axis : varied) {
    const std::size_t equals = axis.find('=');
    const std::vector<std::string> values =
        split_list(equals == std::string::npos ? "" : axis.substr(equals + 1));
    if (equals == 0 || std::ranges::count(values, "") > 0)
      throw InputError("--vary {}: write KEY=A,B, such as platform.fabric.oversubscription=1,2.",
                       in_quotes(axis));

    if (std::ranges::count(keys_, axis.substr(0, equals)) > 0)
      throw InputError("--vary {}: this key is repeated. List all of its values once.", in_quotes(axis));
    if (size_ * std::ssize(values) > most_points)
      throw InputError("--vary: the grid is past the limit of {} points. Vary fewer values.",
                       show_whole(most_points));
    size_ *= static_cast<int>(values.size());
    keys_.push_back(axis.substr(0, equals));
    values_.push_back(values);
  }
}

std::vector<std::string> Grid::values(int point) const {
  std::vector<std::string> chosen(keys_.size());
  for (std::size_t axis = keys_.size(); axis-- > 0; point /= static_cast<int>(values_[axis].size()))
    chosen[axis] = values_[axis][point % values_[axis].size()];
  return chosen;
}

std::vector<std::string> Grid::assignments(int point) const {
  std::vector<std::string> chosen = values(point);
  for (std::size_t axis = 0; axis < keys_.size(); ++axis) chosen[axis].insert(0, keys_[axis] + "=");
  return chosen;
}

std::string Grid::label(int point, std::optional<std::size_t> without_key) const {
  std::vector<std::string> parts = values(point);
  for (std::size_t axis = 0; axis < keys_.size(); ++axis)
    parts[axis] = fmt::format("{}={}", split(keys_[axis], '.').back(), parts[axis]);
  if (without_key) parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(*without_key));
  return printable(fmt::format("{}", fmt::join(parts, ", ")));
}

}  // namespace trainsim
