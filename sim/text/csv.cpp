#include "sim/text/csv.hpp"

#include <csv.h>

#include <memory>
#include <utility>

#include "sim/text/quantities.hpp"

namespace trainsim {
namespace {

/// The row that starts `text`, with `line` counting the lines that it takes. Empty if libcsv refuses it, or
/// a quote stays open.
std::optional<CsvRow> first_row(std::string_view text, char separator, char quote, unsigned char options) {
  csv_parser parser{};
  csv_init(&parser, options | CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> guard(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_quote(&parser, quote);
  struct Found {
    CsvRow row;
    bool has_ended = false;
  } found;
  const auto on_cell = [](void* cell, std::size_t size, void* data) {
    constexpr std::size_t most_cells = 1000;
    auto& cells = static_cast<Found*>(data)->row.cells;
    if (cells.size() < most_cells) cells.emplace_back(trim({static_cast<const char*>(cell), size}));
  };
  const auto on_end = [](int /*last*/, void* data) { static_cast<Found*>(data)->has_ended = true; };
  for (; !found.has_ended && !text.empty(); ++found.row.line) {
    const std::string_view line = take_line(text);
    if (csv_parse(&parser, line.data(), line.size(), on_cell, on_end, &found) < line.size())
      return std::nullopt;
  }
  if (!found.has_ended) csv_parse(&parser, "\n", 1, on_cell, on_end, &found);
  return found.has_ended ? std::optional(found.row) : std::nullopt;
}

}  // namespace

CsvRow take_csv_row(std::string_view& text, char separator, int& line) {
  constexpr std::size_t longest_cell = 1U << 12U;
  const std::size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
  // Only proper quoting may span lines: a stray quote must not swallow the rows after it.
  auto row = first_row(text.substr(0, text.find('\n', end + longest_cell)), separator, '"', CSV_STRICT);
  for (const char quote : {'"', '\0'}) row = row ? row : first_row(text.substr(0, end), separator, quote, 0);
  const int lines = row ? row->line : 1;
  for (int taken = 0; taken < lines; ++taken) take_line(text);
  return {std::exchange(line, line + lines) + 1, row ? row->cells : std::vector<std::string>()};
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::string line;
  for (const std::string& given : cells) {
    std::string cell = printable(given);
    if (!trim(cell).empty() && contains("=+-@", trim(cell).substr(0, 1)) && !plain_number(cell))
      cell.insert(0, "'");
    std::string quoted(csv_write(nullptr, 0, cell.data(), cell.size()), ' ');
    csv_write(quoted.data(), quoted.size(), cell.data(), cell.size());
    line += (&given == cells.data() ? "" : ",") +
            (cell.find_first_of(",\"") == std::string::npos ? cell : quoted);
  }
  return line + '\n';
}

}  // namespace trainsim
