#include "sim/text/csv.hpp"

#include <re2/re2.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "sim/text/quantities.hpp"

namespace trainsim {

/// A cell is quoted only if its quotes are in order, so a stray one cannot swallow the rows after it.
static const RE2& cell_pattern(char separator) {
  static std::map<char, RE2> patterns;
  const std::string pattern =
      fmt::format(R"re((?: *"((?:[^"]|"")*)" *|([^{0}\n]*))([{0}\n]|$))re", separator);
  return patterns.try_emplace(separator, pattern).first->second;
}

CsvRow take_csv_row(std::string_view& text, char separator, int& line) {
  constexpr std::size_t most_cells = 1000;
  constexpr std::size_t longest_overhang = 1U << 12U;
  CsvRow row{++line, {}};
  const std::string_view first_line = text.substr(0, text.find('\n'));
  const auto add = [&](std::string_view cell) {
    if (row.cells.size() < most_cells) row.cells.emplace_back(trim(cell));
  };
  if (!contains(first_line, "\"")) {
    if (!trim(first_line).empty()) std::ranges::for_each(split(first_line, separator), add);
    take_line(text);
    return row;
  }
  const RE2& pattern = cell_pattern(separator);
  const std::string_view window = text.substr(0, text.find('\n', first_line.size() + longest_overhang));
  re2::StringPiece rest(window.data(), window.size());
  for (std::string quoted, plain, end{separator};
       end == std::string{separator} && RE2::Consume(&rest, pattern, &quoted, &plain, &end);) {
    add(plain + boost::replace_all_copy(quoted, "\"\"", "\""));
    line += static_cast<int>(std::ranges::count(quoted, '\n'));
  }
  text.remove_prefix(std::max<std::size_t>(1, window.size() - rest.size()));
  return row;
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& given : cells) {
    std::string cell = printable(given);
    if (!trim(cell).empty() && contains("=+-@", trim(cell).substr(0, 1)) && !plain_number(cell))
      cell.insert(0, "'");
    if (cell.find_first_of(",\"") != std::string::npos)
      cell = '"' + boost::replace_all_copy(cell, "\"", "\"\"") + '"';
    line += (&given == cells.data() ? "" : ",") + cell;
  }
  return line + '\n';
}

}  // namespace trainsim
