#include "sim/keys/grid.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/input_error.hpp"
#include "sim/text/quantities.hpp"

namespace trainsim {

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
  return items;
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

std::string Grid::label(int point) const {
  std::vector<std::string> parts = values(point);
  for (std::size_t axis = 0; axis < keys_.size(); ++axis)
    parts[axis] = fmt::format("{}={}", split(keys_[axis], '.').back(), parts[axis]);
  return printable(fmt::format("{}", fmt::join(parts, ", ")));
}

}  // namespace trainsim
