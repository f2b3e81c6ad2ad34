#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <regex>

#include "sim/formats/csv.hpp"
#include "sim/formats/hostlist.hpp"
#include "sim/formats/incidents/records.hpp"
#include "sim/formats/limits.hpp"
#include "sim/formats/quantities.hpp"
#include "sim/formats/text.hpp"

// An incident list as a spreadsheet saves it.
namespace trainsim {
namespace {

constexpr int most_title_rows = 50;

/// Words that give a column away, the surest first. Columns are claimed in this order.
constexpr std::array<std::pair<Column, std::string_view>, 5> column_words{{
    {Column::duration, "duration downtime ttr mttr"},
    {Column::end,
     "end ended endtime resolved resolution closed repaired restored recovered fixed finished finish "
     "returned stop until back up to"},
    {Column::start,
     "start started starttime begin began opened failed detected occurred created reported down from "
     "timestamp datetime date time when"},
    {Column::node,
     "node nodes nodelist nodename host hosts hostname hostnames server servers machine machines"},
    {Column::cause, "cause reason category class type fault failure component error description"},
}};

std::vector<std::string> words_in(std::string_view heading) {
  std::string spaced;
  for (const char letter : heading.substr(0, 200)) {
    if (std::isupper(static_cast<unsigned char>(letter)) != 0 && !spaced.empty() &&
        std::islower(static_cast<unsigned char>(spaced.back())) != 0)
      spaced += ' ';
    spaced += std::isalpha(static_cast<unsigned char>(letter)) != 0 ? letter : ' ';
  }
  const std::string lower = lowercase(spaced);
  const auto words = words_of(lower);
  return {words.begin(), words.end()};
}

struct Header {
  PerEnum<Column, int> position{{absent, absent, absent, absent, absent}};
  PerEnum<Column, int> time_of_day{
      {absent, absent, absent, absent, absent}};  ///< Where it has a column of its own.
  std::vector<std::string> cells;
  char separator = ',';
  std::string_view body;
  int line = 0;

  bool is_claimed(int index) const {
    return std::ranges::count(position.values, index) + std::ranges::count(time_of_day.values, index) > 0;
  }
  int score() const {
    return position[Column::start] == absent
               ? 0
               : static_cast<int>(std::ssize(position.values) - std::ranges::count(position.values, absent));
  }
};

/// "Start date" with "Start time", or "Date" with "Time".
void pair_date_with_time(Header& header, Column column, const std::vector<std::vector<std::string>>& words) {
  int& position = header.position[column];
  for (int other = 0; position != absent && other < std::ssize(words); ++other) {
    if (header.is_claimed(other)) continue;
    for (const auto& [date, time] : {std::pair{position, other}, std::pair{other, position}}) {
      std::vector<std::string> renamed = words[date];
      std::ranges::replace(renamed, std::string("date"), std::string("time"));
      if (renamed == words[date] || renamed != words[time]) continue;
      position = date;
      header.time_of_day[column] = time;
      return;
    }
  }
}

void find_columns(Header& header, const IncidentOptions& options) {
  std::vector<std::vector<std::string>> words;
  for (int index = 0; index < std::ssize(header.cells); ++index) {
    words.push_back(words_in(header.cells[index]));
    for (const Column column : all_of<Column>()) {
      if (options.columns[column] && canonical(*options.columns[column]) == canonical(header.cells[index]))
        header.position[column] = index;
    }
  }
  for (const auto& [column, hints] : column_words) {
    for (const std::string_view hint : split(hints, ' ')) {
      for (int index = 0;
           index < std::ssize(words) && header.position[column] == absent && !options.columns[column];
           ++index) {
        const bool is_about_people = std::ranges::count(words[index], "by") > 0;
        if (!header.is_claimed(index) && !is_about_people && words[index].size() <= 5 &&
            std::ranges::count(words[index], hint) > 0)
          header.position[column] = index;
      }
    }
    if (column == Column::start || column == Column::end) pair_date_with_time(header, column, words);
  }
}

/// The row, and the separator, under which the most columns are recognised.
Header find_header(std::string_view text, const IncidentOptions& options) {
  Header best;
  for (const char separator : {',', ';', '\t', '|'}) {
    std::string_view rest = text;
    for (int line = 0; line < most_title_rows && !rest.empty();) {
      Header header;
      header.cells = take_csv_row(rest, separator, line).cells;
      header.separator = separator;
      header.body = rest;
      header.line = line;
      find_columns(header, options);
      // A title may mention a date too, but it has fewer cells.
      const auto filled = [](const Header& row) {
        return std::ssize(row.cells) - std::ranges::count(row.cells, "");
      };
      if (header.score() > 0 &&
          std::pair(header.score(), filled(header)) > std::pair(best.score(), filled(best)))
        best = header;
    }
  }
  return best;
}

/// A number with either decimal mark.
std::optional<double> loose_number(std::string cell) {
  if (!contains(cell, ".")) std::ranges::replace(cell, ',', '.');
  return plain_number(cell);
}

/// Also "gpu01-gpu04", "gpu01..gpu04", and lists with other separators.
std::vector<std::string> hosts_in(std::string cell) {
  static const std::regex spelled_out(R"(^([A-Za-z][\w-]*?)(\d+) ?(?:-|\.\.|to|–) ?\1(\d+)$)");
  constexpr std::size_t longest_range = 100;
  if (cell.size() < longest_range) cell = std::regex_replace(cell, spelled_out, "$1[$2-$3]");
  // Blanks separate hosts in "a1 a2", but not in "node 7" or "rack 3 top".
  const auto is_host = [](std::string_view word) {
    return word.find_first_of("0123456789") != std::string_view::npos && !plain_number(word);
  };
  if (cell.find_first_of(",;|[") == std::string::npos && !std::ranges::all_of(words_of(cell), is_host))
    return {cell};
  std::ranges::replace_if(
      cell, [](char letter) { return letter == ';' || letter == '|'; }, ',');
  std::vector<std::string> hosts = expand_hostlist(cell);
  if (hosts.empty()) hosts.emplace_back();
  return hosts;
}

class TableReader {
 public:
  TableReader(std::string_view text, const std::string& file, const IncidentOptions& options)
      : records_(file, "line"), header_(find_header(text, options)), order_(options.date_order) {
    for (const Column column : all_of<Column>()) {
      if (options.columns[column] && header_.position[column] == absent &&
          (column == Column::start || header_.score() > 0)) {
        records_.fail(std::max(header_.line, 1),
                      fmt::format("has no column {}. Correct failures.columns.{}.",
                                  in_quotes(*options.columns[column]), name_of(column)));
      }
    }
    if (header_.score() == 0)
      records_.fail(1,
                    "has no column that says when a fault started. Head one \"start\", or name it with "
                    "columns: {start: NAME}.");
  }

  IncidentList read() {
    if (!order_) find_date_order();
    for_each_row([&](const CsvRow& row) { read_row(row); });
    for (const Column column : {Column::node, Column::end}) {
      if (header_.position[column] != absent ||
          (column == Column::end && header_.position[Column::duration] != absent))
        continue;
      records_.remark(
          fmt::format("header with no {0} column; name it with failures.columns.{0} if there is one",
                      name_of(column)),
          header_.line);
    }
    return records_.finish(has_dates_.value_or(false));
  }

 private:
  template <class Visit>
  void for_each_row(Visit visit) const {
    std::string_view rest = header_.body;
    for (int line = header_.line; !rest.empty();) {
      const CsvRow row = take_csv_row(rest, header_.separator, line);
      if (line > 2 * limits::incidents)
        records_.fail(line, fmt::format("is past the limit of {} faults. Keep a shorter period.",
                                        show_whole(limits::incidents)));
      if (row.cells != header_.cells &&
          std::ranges::any_of(row.cells, [](const std::string& cell) { return !cell.empty(); }))
        visit(row);
    }
  }

  std::string cell(const CsvRow& row, Column column) const {
    const auto at = [&](int index) {
      return index != absent && index < std::ssize(row.cells) ? row.cells[index] : "";
    };
    const std::string time = at(header_.time_of_day[column]);
    return at(header_.position[column]) + (time.empty() ? "" : " " + time);
  }

  /// One date that can be read only one way settles all the others.
  void find_date_order() {
    for_each_row([&](const CsvRow& row) {
      for (const Column column : {Column::start, Column::end}) {
        const DateReading reading = read_date(cell(row, column));
        for (const DateOrder order : all_of<DateOrder>())
          evidence_[order] =
              evidence_[order] ||
              (reading.is_date() &&
               !reading.under[order == DateOrder::day_first ? DateOrder::month_first : DateOrder::day_first]);
      }
    });
    if (evidence_[DateOrder::day_first] != evidence_[DateOrder::month_first])
      order_ = evidence_[DateOrder::day_first] ? DateOrder::day_first : DateOrder::month_first;
  }

  /// As in "Downtime (hours)".
  std::optional<Seconds> unit_of(Column column) const {
    for (const std::string& word : words_in(header_.cells[header_.position[column]])) {
      try {
        return parse_duration("1" + word);
      } catch (const BadValue&) {
        continue;
      }
    }
    return std::nullopt;
  }

  std::optional<Seconds> length_in(const CsvRow& row, Column column) const {
    const std::string text = cell(row, column);
    if (const auto number = loose_number(text); number && *number != 0) {
      if (const auto unit = unit_of(column)) return *unit * *number;
      records_.fail(
          row.line,
          fmt::format("{} has no unit. Add one to the value or to the heading, as in \"{} (hours)\".",
                      in_quotes(text), name_of(column)));
    }
    if (const auto parts = split(text, ':'); parts.size() == 2 || parts.size() == 3) {
      const auto part = [&](std::size_t index) {
        return index < parts.size() ? plain_number(parts[index]) : 0;
      };
      if (column == Column::duration && part(0) && part(1) && part(2))
        return hour * *part(0) + minute * *part(1) + Seconds(*part(2));
    }
    try {
      return parse_duration(text);
    } catch (const BadValue&) {
      return std::nullopt;
    }
  }

  /// Large bare numbers are Unix times or a spreadsheet's day numbers.
  std::optional<Seconds> calendar_time_in(const CsvRow& row, Column column) const {
    const std::string text = cell(row, column);
    const DateReading reading = read_date(text);
    if (reading.is_ambiguous() && !order_) {
      records_.fail(row.line, fmt::format("the date {} is ambiguous: day first or month first? Set "
                                          "failures.date_order to day-first or month-first.",
                                          in_quotes(text)));
    }
    if (reading.is_date()) {
      const auto& preferred = reading.under[order_.value_or(DateOrder::day_first)];
      return preferred || order_ ? preferred : reading.under[DateOrder::month_first];
    }
    const double number = loose_number(text).value_or(0);
    constexpr double days_from_1900_to_1970 = 25569;
    if (number > 1e12 && number < 7e12) return Seconds(number / 1000);
    if (number > 1e9 && number < 7e9) return Seconds(number);
    if (number > 36500 && number < 73000 && !unit_of(column))
      return Seconds(std::round((day * (number - days_from_1900_to_1970)).value()));
    return std::nullopt;
  }

  std::optional<Seconds> moment_in(const CsvRow& row, Column column) {
    if (cell(row, column).empty()) return std::nullopt;
    auto moment = calendar_time_in(row, column);
    if (!moment && has_dates_ == true) return std::nullopt;
    const bool is_date = moment.has_value();
    if (!moment) moment = length_in(row, column);
    if (!moment || *moment < Seconds() || *moment > 300 * year) return std::nullopt;
    if (has_dates_.value_or(is_date) != is_date)
      records_.fail(row.line, "dates are mixed with times since the start. Use one or the other.");
    has_dates_ = is_date;
    return moment;
  }

  void read_row(const CsvRow& row) {
    const auto start = moment_in(row, Column::start);
    if (!start) return records_.skip("no readable start", row.line);
    auto end = moment_in(row, Column::end);
    if (const auto length =
            end || cell(row, Column::duration).empty() ? std::nullopt : length_in(row, Column::duration))
      end = *start + std::min(*length, 100 * year);
    if (end && *end < *start) return records_.skip("ends before it starts", row.line);
    try {
      for (const std::string& host : hosts_in(cell(row, Column::node)))
        records_.add(*start, end, host, cell(row, Column::cause));
    } catch (const BadValue& error) {
      records_.fail(row.line, error.what());
    }
    const bool has_ends =
        header_.position[Column::end] != absent || header_.position[Column::duration] != absent;
    if (!end && has_ends) records_.remark("with no readable end, repaired as recovery.repair says", row.line);
  }

  IncidentRecords records_;
  Header header_;
  std::optional<DateOrder> order_;
  PerEnum<DateOrder, bool> evidence_;
  std::optional<bool> has_dates_;
};

}  // namespace

IncidentList read_incident_table(std::string_view text, const std::string& file,
                                 const IncidentOptions& options) {
  return TableReader(text, file, options).read();
}

}  // namespace trainsim
