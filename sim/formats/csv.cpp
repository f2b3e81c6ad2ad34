#include "sim/formats/csv.hpp"

#include <algorithm>

#include "sim/formats/quantities.hpp"
#include "sim/formats/text.hpp"

namespace trainsim {
namespace {

/// Where the quote that opens `text` closes; npos if it is only a stray one.
std::size_t closing_quote(std::string_view text, char separator) {
  constexpr std::size_t longest_cell = 1U << 12U;
  text = text.substr(0, longest_cell);
  std::size_t at = text.find('"', 1);
  while (at != std::string_view::npos && text.substr(at, 2) == "\"\"") at = text.find('"', at + 2);
  if (at == std::string_view::npos) return at;
  const std::size_t next = text.find_first_not_of(' ', at + 1);
  return next == std::string_view::npos || text[next] == separator || text[next] == '\n'
             ? at
             : std::string_view::npos;
}

}  // namespace

CsvRow take_csv_row(std::string_view& text, char separator, int& line) {
  constexpr std::size_t most_cells = 1000;
  const std::string ends{separator, '\n'};
  CsvRow row{++line, {}};
  for (bool more = true; more;) {
    while (text.starts_with(' ')) text.remove_prefix(1);
    std::string cell;
    if (const std::size_t close =
            text.starts_with('"') ? closing_quote(text, separator) : std::string_view::npos;
        close != std::string_view::npos) {
      for (std::size_t at = 1; at < close; at += text[at] == '"' ? 2 : 1) {
        cell += text[at];
        line += text[at] == '\n' ? 1 : 0;
      }
      text.remove_prefix(close + 1);
    }
    const std::size_t end = std::min(text.find_first_of(ends), text.size());
    if (row.cells.size() < most_cells) row.cells.emplace_back(trim(cell.append(text.substr(0, end))));
    more = end < text.size() && text[end] == separator;
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return row;
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& given : cells) {
    std::string cell = printable(given);
    if (!trim(cell).empty() && contains("=+-@", trim(cell).substr(0, 1)) && !plain_number(cell))
      cell.insert(0, "'");
    if (&given != cells.data()) line += ',';
    if (cell.find_first_of(",\"") == std::string::npos) {
      line += cell;
      continue;
    }
    line += '"';
    for (const char letter : cell) line.append(letter == '"' ? 2 : 1, letter);
    line += '"';
  }
  return line + '\n';
}

}  // namespace trainsim
