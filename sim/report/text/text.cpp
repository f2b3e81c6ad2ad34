#include <utility>

#include "sim/report/text/report.hpp"

namespace trainsim {
namespace {

constexpr std::size_t screen_width = 100;

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text,
                               [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; });
}

/// Text with line breaks of its own is left as it is.
std::string wrapped(const std::string& text, std::size_t indent = 0) {
  if (contains(text, "\n")) return text;
  std::string lines;
  std::size_t column = indent;
  const std::string safe = printable(text);
  const std::vector<std::string_view> words = words_of(safe);
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string_view word = words[index];
    // A number stays on the line of its unit.
    const bool has_unit =
        std::isdigit(static_cast<unsigned char>(word.back())) != 0 && index + 1 < words.size();
    const std::size_t needed = width_of(word) + (has_unit ? 1 + width_of(words[index + 1]) : 0);
    if (column > indent && column + 1 + needed > screen_width) {
      lines += "\n" + std::string(indent, ' ');
      column = indent;
    }
    lines.append(column > indent ? 1 : 0, ' ').append(word);
    column += width_of(word) + (column > indent ? 1 : 0);
  }
  return lines + "\n";
}

bool is_figure(const std::string& cell) {
  // A name may start with a digit too.
  constexpr std::size_t longest = 24;
  return cell.empty() || (contains("0123456789$-+<>", cell.substr(0, 1)) && cell.size() <= longest &&
                          cell.find('-', 1) == std::string::npos);
}

std::string facts_as_text(const Table& table) {
  std::size_t indent = 0;
  for (const Row& row : table.rows) indent = std::max(indent, width_of(row[0]) + 2);
  std::string text;
  for (const Row& row : table.rows)
    text += printable(row[0]) + std::string(indent - width_of(row[0]), ' ') + wrapped(row[1], indent);
  return text;
}

std::string table_as_text(const Table& table) {
  std::vector<Row> rows{table.header};
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());
  std::vector<std::string> lines(rows.size());
  for (std::size_t column = 0; column < table.header.size(); ++column) {
    std::size_t width = 0;
    for (const Row& row : rows) width = std::max(width, width_of(row[column]));
    const bool aligns_right =
        std::ranges::all_of(table.rows, [&](const Row& row) { return is_figure(row[column]); });
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const std::string cell = printable(rows[index][column]);
      const std::string padding(width - width_of(rows[index][column]), ' ');
      lines[index] += (aligns_right ? padding + cell : cell + padding) + "  ";
    }
  }
  std::string text;
  for (const std::string& line : lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  return text;
}

}  // namespace

Table without_blank_columns(const Table& table) {
  Table kept{{}, std::vector<Row>(table.rows.size()), table.is_text_chart, table.title, table.place};
  for (std::size_t column = 0; column < table.header.size(); ++column) {
    if (std::ranges::all_of(table.rows,
                            [&](const Row& row) { return row[column].empty() || row[column] == "-"; }))
      continue;
    kept.header.push_back(table.header[column]);
    for (std::size_t row = 0; row < table.rows.size(); ++row)
      kept.rows[row].push_back(table.rows[row][column]);
  }
  return kept;
}

Report whole_report(const Result& result) {
  Report report = std::visit([](const auto& each) { return report_of(each); }, result);
  const std::vector<std::string>& notes = remarks_of(result).notes;
  report.notes.insert(report.notes.begin(), notes.begin(), notes.end());
  return report;
}

std::string as_text(const Report& report) {
  std::string text = wrapped(report.headline);
  for (const std::string& line : report.verdict) text += wrapped(line);
  for (const Table& table : report.tables)
    text += "\n" + (table.title.empty() ? "" : wrapped(table.title)) +
            (table.header.empty() ? facts_as_text(table) : table_as_text(table));
  if (!report.advice.empty() || !report.notes.empty() || !report.details.empty()) text += "\n";
  for (const Advice& advice : report.advice)
    text += wrapped(advice.text + " " + advice.on_the_command_line());
  for (const std::string& note : report.notes) text += wrapped(note);
  if (!report.details.empty()) text += "Add --details for spares, checkpoints, power and the links.\n";
  return text;
}

Report in_detail(Report report) {
  std::ranges::move(std::exchange(report.details, {}), std::back_inserter(report.tables));
  return report;
}

}  // namespace trainsim
