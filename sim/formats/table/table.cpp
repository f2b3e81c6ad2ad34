#include "sim/formats/table/table.hpp"

#include "sim/text/text.hpp"

namespace trainsim {

constexpr int first_rows = 50;

std::optional<TextTable> TextTable::find(std::string_view text, const std::string& file,
                                         const std::function<int(const Cells&)>& known) {
  std::optional<TextTable> best;
  std::pair<int, std::ptrdiff_t> most{0, std::numeric_limits<int>::max()};
  for (const char separator : {',', ';', '\t', '|'}) {
    std::string_view rest = text;
    for (int line = 0, rows = 0; rows < first_rows && !rest.empty();) {
      const Cells cells = take_csv_row(rest, separator, line).cells;
      rows += cells.empty() ? 0 : 1;
      // A title may have a known word too, but it has fewer cells.
      const std::pair merit{known(cells), std::ssize(cells) - std::ranges::count(cells, "")};
      if (merit <= most) continue;
      most = merit;
      best = TextTable{file, cells, separator, line, rest};
    }
  }
  return best;
}

void TextTable::for_each_row(const std::function<void(CsvRow&)>& visit) const {
  std::string_view rest = body;
  for (int line = heading_line; !rest.empty();) {
    CsvRow row =
        split_line ? CsvRow{++line, split_line(take_line(rest))} : take_csv_row(rest, separator, line);
    if (row.cells == headings || std::ranges::count(row.cells, "") == std::ssize(row.cells)) continue;
    try {
      visit(row);
    } catch (const BadValue& error) {
      throw InputError({file, row.line}, std::string(error.what()));
    }
  }
}

TextTable::Cells TextTable::first_values() const {
  Cells values(headings.size());
  std::string_view rest = body;
  for (int line = 0; line < first_rows && !rest.empty();) {
    const Cells cells = take_csv_row(rest, separator, line).cells;
    for (std::size_t column = 0; column < std::min(values.size(), cells.size()); ++column) {
      if (values[column].empty() && without_digits(cells[column]) != cells[column])
        values[column] = cells[column];
    }
  }
  return values;
}

}  // namespace trainsim
