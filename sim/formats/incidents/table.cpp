#include <re2/re2.h>

#include "models/limits.hpp"
#include "sim/formats/incidents/header.hpp"
#include "sim/formats/incidents/records.hpp"
#include "sim/formats/table/cells.hpp"

// An incident list as a spreadsheet saves it.
namespace trainsim {
namespace {

class TableReader {
 public:
  TableReader(IncidentRecords records, Header header, const IncidentOptions& options)
      : records_(std::move(records)), header_(std::move(header)), order_(options.date_order) {}

  IncidentFile read() {
    if (!order_) find_date_order();
    for_each_row([&](const CsvRow& row) { hosts_.learn_from(cell(row, Column::node)); });
    for_each_row([&](const CsvRow& row) { read_row(row); });
    for (const Column column : {Column::node, Column::end}) {
      if (column == Column::end ? has_ends() : header_.has(column)) continue;
      records_.remark(
          fmt::format("no {0} column; name it with failures.columns.{0} if there is one", name_of(column)),
          header_.table.heading_line);
    }

    // Slurm starts a new event when a drained node goes down.
    if (header_.is_of_slurm_events()) records_.join_adjacent();
    IncidentFile list = records_.finish(has_dates_.value_or(false));
    list.columns = header_.describe();
    return list;
  }

 private:
  bool has_ends() const { return header_.has(Column::end) || header_.has(Column::duration); }

  void for_each_row(const std::function<void(CsvRow&)>& visit) const {
    header_.table.for_each_row([&](CsvRow& row) {
      if (row.line > 2 * limits::incidents)
        throw BadValue("is past the limit of {} faults. Keep a shorter period.",
                       show_whole(limits::incidents));
      visit(row);
    });
  }

  /// An end that is only a time of day is on the start's date.
  std::string cell(const CsvRow& row, Column column) const {
    const auto at = [&](int index) {
      return index != absent && index < std::ssize(row.cells) ? row.cells[index] : "";
    };
    const std::string time = at(header_.time_of_day[column]);
    const std::string date = at(header_.position[column]);
    if (static const RE2 clock(R"((?i)([ T])\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?)");
        column == Column::end && (time.empty() || date.empty()) && is_time_of_day(date + time)) {
      std::string moment = cell(row, Column::start);
      if (read_date(moment).is_date())
        return RE2::Replace(&moment, clock, "\\1" + date + time) ? moment : moment + " " + date + time;
    }
    return time.empty() ? date : (date.empty() ? at(header_.position[Column::start]) : date) + " " + time;
  }

  /// One date that can be read only one way settles all the others.
  void find_date_order() {
    DateOrderClues clues;
    for_each_row([&](const CsvRow& row) {
      for (const Column column : {Column::start, Column::end}) clues.learn_from(cell(row, column));
    });
    order_ = clues.order();
  }

  std::optional<Seconds> length_in(const CsvRow& row, Column column) const {
    const std::string text = cell(row, column);
    const auto number = number_in_cell(text, header_.table.separator);
    if (!number && std::ranges::count(text, ':') == 1 && header_.counts_minutes_first(column)) {
      const auto as_hours = length_in_cell(text);
      return as_hours ? std::optional(*as_hours / 60) : std::nullopt;
    }
    if (!number || *number == 0) return number ? Seconds() : length_in_cell(text);
    if (const auto unit = units_[column]) return *unit * *number;
    throw BadValue("{} has no unit. Add one to the value or to the heading, as in \"{} (hours)\".",
                   in_quotes(text), name_of(column));
  }

  std::optional<Seconds> calendar_time_in(const CsvRow& row, Column column) const {
    const std::string text = cell(row, column);
    const DateReading reading = read_date(text);
    if (reading.is_ambiguous() && !order_)
      throw BadValue(
          "the date {} is ambiguous: day first or month first? Set failures.date_order to day-first or "
          "month-first.",
          in_quotes(text));
    if (reading.is_date()) {
      const auto& preferred = reading.under[order_.value_or(DateOrder::day_first)];
      return preferred || order_ ? preferred : reading.under[DateOrder::month_first];
    }
    const double number = number_in_cell(text, header_.table.separator).value_or(0);
    return units_[column] && number < 1e9 ? std::nullopt : date_from_number(number);
  }

  std::optional<Seconds> moment_in(const CsvRow& row, Column column) {
    if (cell(row, column).empty()) return std::nullopt;
    auto moment = calendar_time_in(row, column);
    if (!moment && (has_dates_ == true || is_time_of_day(cell(row, column)))) return std::nullopt;
    const bool is_date = moment.has_value();
    if (!moment) moment = length_in(row, column);
    if (!moment || *moment < Seconds() || *moment > 300 * year) return std::nullopt;
    if (has_dates_.value_or(is_date) != is_date)
      throw BadValue("dates are mixed with times since the start. Use one or the other.");
    has_dates_ = is_date;
    return moment;
  }

  std::vector<std::string> nodes_in(const CsvRow& row) {
    const std::string text = cell(row, Column::node);
    if (header_.counts_nodes) {
      const std::optional<int> count = count_in_cell(text);
      if (!count && !text.empty()) records_.remark("no readable number of nodes, so taken as one", row.line);
      return std::vector<std::string>(std::min(count.value_or(1), limits::incidents + 1));
    }
    HostCells::Hosts hosts = hosts_.read(text);
    if (hosts.may_be_more) records_.remark("taken as one node; write several as gpu[01-04]", row.line);
    return std::move(hosts.names);
  }

  void read_row(const CsvRow& row) {
    const auto start = moment_in(row, Column::start);
    if (!start) return records_.skip("no readable start", row.line);
    if (header_.is_of_slurm_events() && cell(row, Column::node).empty())
      return records_.skip("an event of the cluster, and of no node", row.line);
    auto end = moment_in(row, Column::end);
    const int end_at = header_.position[Column::end];
    const bool lacks_date =
        end_at == absent || (end_at < std::ssize(row.cells) && is_time_of_day(row.cells[end_at]));
    if (end && *end < *start && lacks_date) *end += day;
    if (const auto length = end ? std::nullopt : length_in(row, Column::duration))
      end = *start + std::min(*length, 100 * year);
    if (end && *end < *start) return records_.skip("ends before it starts", row.line);
    for (const std::string& node : nodes_in(row)) records_.add(*start, end, node, cell(row, Column::cause));
    if (!end && has_ends()) records_.remark("no readable end, so repaired as recovery.repair says", row.line);
  }

  IncidentRecords records_;
  Header header_;
  PerEnum<Column, std::optional<Seconds>> units_{{header_.unit_of(Column::start),
                                                  header_.unit_of(Column::end),
                                                  {},
                                                  {},
                                                  header_.unit_of(Column::duration)}};
  std::optional<DateOrder> order_;
  std::optional<bool> has_dates_;
  HostCells hosts_;
};

}  // namespace

IncidentFile read_incident_table(std::string_view text, IncidentRecords records,
                                 const IncidentOptions& options, int heading_place) {
  Header header = find_header(text, records.file(), options);
  if (heading_place != absent) header.table.heading_line = heading_place;
  return TableReader(std::move(records), std::move(header), options).read();
}

}  // namespace trainsim
