#pragma once

#include <functional>
#include <optional>

#include "models/input_error.hpp"
#include "sim/text/csv.hpp"

namespace trainsim {

/// Rows under headings, as spreadsheets and schedulers save them: with any of , ; tab or |, and under title
/// rows.
struct TextTable {
  using Cells = std::vector<std::string>;

  std::string file;  ///< For messages.
  Cells headings{};
  char separator = ',';
  int heading_line = 0;
  std::string_view body{};
  /// For a format that does not quote its cells.
  std::function<Cells(std::string_view line)> split_line{};

  /// The first row, under the first separator, that has the most `known` headings. Empty if none has any.
  static std::optional<TextTable> find(std::string_view text, const std::string& file,
                                       const std::function<int(const Cells&)>& known);

  /// Leaves out empty rows and repeated headings. A BadValue from `visit` is placed at its row.
  void for_each_row(const std::function<void(CsvRow&)>& visit) const;
  /// For each column, the first cell that has a digit in it, among the first rows.
  Cells first_values() const;
};

}  // namespace trainsim
