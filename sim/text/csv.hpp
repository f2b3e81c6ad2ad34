#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace trainsim {

struct CsvRow {
  int line = 0;
  std::vector<std::string> cells;  ///< Trimmed.
};

/// Takes one row off the front of `text`, and advances `line`. Quoted cells may span lines.
CsvRow take_csv_row(std::string_view& text, char separator, int& line);

/// With its line end. Text that a spreadsheet would run as a formula is kept as text.
std::string csv_line(const std::vector<std::string>& cells);

}  // namespace trainsim
