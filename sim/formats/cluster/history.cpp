#include <re2/re2.h>

#include <unordered_map>

#include "models/limits.hpp"
#include "sim/formats/cluster/cluster.hpp"
#include "sim/formats/cluster/job_table.hpp"
#include "sim/formats/table/cells.hpp"

namespace trainsim {
namespace {

/// The year 2001. No simulation counts that far, so such times are from 1970.
constexpr Seconds earliest_epoch{1e9};

/// From gres/gpu=8, or failing that the sum of such as gres/gpu:h100=4 and gpu:h100:4.
double gpus_among(std::string_view resources) {
  static const RE2 gpu(R"((?:gres[/:])?gpu(:[^=:]+)?[=:]([\d.]+)(K?)(?:\(.*)?)");
  double typed = 0;
  for (const std::string_view resource : split(resources, ',')) {
    std::string type;
    double count = 0;
    std::string kibi;
    if (!RE2::FullMatch(resource, gpu, &type, &count, &kibi)) continue;
    if (!kibi.empty()) count = std::round(count * 1024);
    if (type.empty()) return count;
    typed += count;
  }
  return typed;
}

class HistoryReader {
 public:
  HistoryReader(const JobTable& table, const JobRequest& usual, const std::string& usual_queue,
                QueueList& queues)
      : table_(table),
        usual_(usual),
        usual_queue_(usual_queue),
        queues_(queues),
        queue_column_(find_queue_column()) {}

  History read(const std::string& file) && {
    table_.for_each_row([&](const CsvRow& row) { add(row); });
    std::vector<std::string> skipped;
    for (const auto& [why, count] : skipped_)
      skipped.push_back(fmt::format("{} {}", counted(count, "row"), why));
    std::string skips =
        skipped.empty() ? "Nothing skipped." : fmt::format("Skipped: {}.", fmt::join(skipped, "; "));
    if (in_earlier_attempts_ > Seconds())
      skips += fmt::format(" The earlier attempts held {} GPU-hours, which are not replayed.",
                           show_count(in_earlier_attempts_ / hour));
    if (history_.jobs.empty())
      throw InputError("{}: has no job that ran on GPUs. {} Give a history that has some.", file, skips);
    std::vector<std::string> columns;
    for (const int column : used_) columns.push_back(printable(table_.heading(column)));
    const auto [first, last] = std::ranges::minmax_element(history_.jobs, {}, &JobRequest::submit);
    const std::string& submit = table_.heading(table_.column(JobField::submit));
    const auto is_a_day = [](Seconds time) {
      return time < earliest_epoch && date_from_number(time.value());
    };
    if (taken_as_seconds_.contains(submit) && is_a_day(first->submit) && is_a_day(last->submit))
      throw InputError(
          "{}: {} may be seconds, or a spreadsheet's numbers of days. Write dates as 2027-03-01 08:00, or "
          "head the column submit_s.",
          file, printable(submit));
    history_.counts_epoch = !history_.has_dates && first->submit > earliest_epoch;
    history_.summary = fmt::format("{} over {}. {} {}", counted(std::ssize(history_.jobs), "job"),
                                   show(last->submit - first->submit), skips,
                                   table_.format() == JobTable::Format::swf
                                       ? "A processor is taken as a GPU."
                                       : fmt::format("Columns: {}.", fmt::join(columns, ", ")));
    if (!taken_as_seconds_.empty())
      history_.summary += fmt::format(" Taken as seconds: {}.", fmt::join(taken_as_seconds_, ", "));
    return std::move(history_);
  }

 private:
  /// A column headed queue binds. Another is taken if it names a declared queue, or if none is declared.
  int find_queue_column() const {
    // In Acme's and Helios's traces, that column is the wait.
    bool is_wait = (table_.column("gpu_time") != absent || table_.column("vc") != absent) &&
                   table_.has(JobField::start) && table_.column("queue") != absent;
    if (is_wait)
      table_.for_each_row([&](const CsvRow& row) {
        static const RE2 letter(R"(\pL)");
        is_wait = is_wait && !RE2::PartialMatch(row.cells[table_.column("queue")], letter);
      });
    if (table_.column("queue") != absent && !is_wait) return table_.column("queue");
    for (const char* heading : {"partition", "vc", "account", "qos", "cluster"}) {
      const int column = table_.column(heading);
      bool is_it = column != absent && !queues_.is_declared() && usual_queue_.empty();
      if (column != absent && queues_.is_declared())
        table_.for_each_row([&](const CsvRow& row) { is_it = is_it || queues_.has(row.cells[column]); });
      if (is_it) return column;
    }
    return absent;
  }

  std::string_view cell(const CsvRow& row, int column) {
    if (column == absent ||
        is_listed(lowercase(row.cells[column]), "unknown none unlimited partition_limit infinite n/a nan"))
      return {};
    // A spreadsheet that separates with semicolons also groups thousands with points.
    static const RE2 grouped(R"([1-9]\d{0,2}(\.\d{3})+)");
    if (table_.separator() == ';' && RE2::FullMatch(row.cells[column], grouped))
      throw BadValue(
          "{}: {} may be thousands or decimals. Save the file with no separator of thousands, or with "
          "commas between its columns.",
          table_.heading(column), in_quotes(row.cells[column]));
    if (!row.cells[column].empty()) used_.insert(column);
    return row.cells[column];
  }
  std::string_view cell(const CsvRow& row, JobField field) { return cell(row, table_.column(field)); }

  [[noreturn]] void refuse(const CsvRow& row, JobField field, std::string_view cure) const {
    const int column = table_.column(field);
    throw BadValue("{}: cannot read {}. {}", table_.heading(column), in_quotes(row.cells[column]), cure);
  }

  std::optional<double> number(const CsvRow& row, JobField field, double least = 0) {
    constexpr double most = 1e9;
    const std::string_view text = cell(row, field);
    const bool is_in_kibi = table_.format() == JobTable::Format::sacct && text.ends_with('K');
    auto value = text.empty()
                     ? std::nullopt
                     : number_in_cell(std::string(text.substr(0, text.size() - (is_in_kibi ? 1 : 0))),
                                      table_.separator());
    if (value && is_in_kibi) value = std::round(*value * 1024);
    if (!text.empty() && !(value >= least && value <= most))
      refuse(row, field, fmt::format("Write a number from {} to {}.", show_whole(least), show_whole(most)));
    return value;
  }

  std::optional<Seconds> length(const CsvRow& row, JobField field) {
    // Slurm reads 2:30 as minutes, and a spreadsheet as hours.
    static const RE2 clock(R"((\d+-)?\d+:\d\d:\d\d)");
    const std::string_view text = cell(row, field);
    if (text.empty()) return std::nullopt;
    const std::string& heading = table_.heading(table_.column(field));
    std::optional<Seconds> found;
    if (const auto count = number_in_cell(std::string(text), table_.separator())) {
      const std::optional<Seconds> unit = unit_in_heading(heading);
      if (is_listed(heading, "timelimit time_limit") && *count > 0)
        refuse(row, field, "Is it in seconds or minutes? Head the column time_limit_s, or add units.");
      if (!unit && !heading.ends_with("raw")) taken_as_seconds_.insert(heading);
      found = *count * (heading == "timelimitraw" ? minute : unit.value_or(Seconds(1)));
    } else if (!contains(text, ":") || RE2::FullMatch(text, clock)) {
      found = length_in_cell(std::string(text));
    }
    if (!(found >= Seconds() && found < 300 * year))
      refuse(row, field, "Write seconds, a length such as 90min, or 1-02:30:00.");
    return found;
  }

  /// Reading a date is slow, so each day is read once.
  std::optional<Seconds> date_in(std::string_view text) {
    static const RE2 iso(R"((\d{4}-\d\d-\d\d)[T ]([01]\d|2[0-3]):([0-5]\d):([0-5]\d)(Z|[+-][\d:]+|))");
    std::string date;
    std::string zone;
    if (double hours = 0, minutes = 0, seconds = 0;
        RE2::FullMatch(text, iso, &date, &hours, &minutes, &seconds, &zone)) {
      const auto [midnight, is_new] = midnights_.try_emplace(date + " 00:00:00" + zone);
      if (is_new) midnight->second = read_date(midnight->first).under[DateOrder::day_first];
      return midnight->second
                 ? std::optional(*midnight->second + hour * hours + minute * minutes + Seconds(seconds))
                 : std::nullopt;
    }
    if (number_in_cell(std::string(text), table_.separator())) return std::nullopt;
    const DateReading reading = read_date(text);
    if (!reading.is_ambiguous()) return reading.under[order_of(reading)];
    if (!order_) order_ = order_of_all_dates();
    if (!order_)
      throw BadValue("the date {} is ambiguous: day first or month first? Write dates as 2027-03-01.",
                     in_quotes(text));
    return reading.under[*order_];
  }

  static DateOrder order_of(const DateReading& reading) {
    return reading.under[DateOrder::day_first] ? DateOrder::day_first : DateOrder::month_first;
  }

  std::optional<DateOrder> order_of_all_dates() const {
    DateOrderClues clues;
    table_.for_each_row(
        [&](const CsvRow& row) { clues.learn_from(row.cells[table_.column(JobField::submit)]); });
    return clues.order();
  }

  std::optional<Seconds> moment(const CsvRow& row, JobField field) {
    const std::string_view text = cell(row, field);
    if (text.empty()) return std::nullopt;
    const std::optional<Seconds> date = date_in(text);
    const std::optional<Seconds> found = date ? date : length(row, field);
    if (std::exchange(has_moments_, true) && history_.has_dates != date.has_value())
      refuse(row, field, "Dates are mixed with times since the start. Use one or the other.");
    history_.has_dates = date.has_value();
    return found;
  }

  /// Returns whether the row says.
  bool read_gpus(const CsvRow& row, JobRequest& job) {
    const std::optional<double> nodes = number(row, JobField::nodes);
    const std::optional<double> on_each = number(row, JobField::gpus_per_node);
    std::optional<double> gpus = number(row, JobField::gpus);
    if (!gpus && table_.format() == JobTable::Format::swf)
      gpus = plain_number(cell(row, table_.column("asked")));
    if (!gpus && nodes && on_each) gpus = *nodes * *on_each;
    if (!gpus && table_.format() == JobTable::Format::sacct) {
      const JobField field =
          cell(row, JobField::allocated).empty() ? JobField::requested : JobField::allocated;
      if (cell(row, field).ends_with('+'))
        refuse(row, field, "sacct has cut it short. Export it again with -P.");
      gpus = gpus_among(cell(row, field));
    }
    job.gpus = gpus.value_or(0);
    if (on_each >= 1.0 || nodes >= 1.0)
      job.gpus_per_node =
          static_cast<int>(std::clamp(std::ceil(on_each ? *on_each : job.gpus / *nodes), 1.0, 1e6));
    return gpus.has_value();
  }

  int queue_of(const CsvRow& row) {
    const std::string_view name = cell(row, queue_column_);
    const bool may_fall_back =
        !usual_queue_.empty() && queue_column_ != table_.column("queue") && !queues_.has(name);
    return queues_.number_for(name.empty() || may_fall_back ? usual_queue_ : name);
  }

  void skip(const char* why) { ++skipped_[why]; }

  void add(const CsvRow& row) {
    const bool is_log = table_.format() != JobTable::Format::csv;
    JobRequest job = usual_;
    job.id = table_.has(JobField::id) ? printable(cell(row, JobField::id))
                                      : std::to_string(history_.jobs.size() + 1);
    if (table_.format() == JobTable::Format::sacct && contains(job.id, ".")) return skip("of job steps");
    const auto label = std::ranges::find_if_not(row.cells, &std::string::empty);
    if (!is_log && is_listed(canonical(*label), "total totals total: subtotal grand_total"))
      return skip("of totals");
    if (!read_gpus(row, job) && !is_log)
      throw BadValue("the row does not say how many GPUs the job has. Fill that in, or remove it.");
    if (job.gpus <= 0) return skip("with no GPUs");
    const auto submit = moment(row, JobField::submit);
    if (!submit) refuse(row, JobField::submit, "Write when the job was submitted, or remove the row.");
    const auto start = moment(row, JobField::start);
    const auto end = moment(row, JobField::end);
    // Some traces' durations include the wait. sacct's times are local, and so jump twice a year.
    auto duration = start && end && !(is_log && table_.has(JobField::duration))
                        ? *end - *start
                        : length(row, JobField::duration);
    if (duration < Seconds() && duration)
      refuse(row, JobField::end, "It is before the start. Correct one of them.");
    if ((table_.has(JobField::start) && !start && (is_log || !duration)) || (is_log && duration <= Seconds()))
      return skip("of jobs that never ran");
    if (!duration && start) return skip("of jobs that had not ended");
    if (!duration) refuse(row, JobField::duration, "Write how long the job ran, or remove the row.");
    std::tie(job.submit, job.duration) = std::pair(*submit, *duration);
    job.recorded_wait = start ? std::max(Seconds(), *start - *submit) : length(row, JobField::wait);
    if (const auto limit = length(row, JobField::limit); limit > Seconds())
      job.time_limit = is_log ? std::max(*limit, *duration) : *limit;
    // sacct's is what the scheduler worked out, and not what the user asked for.
    if (!is_log)
      job.priority = static_cast<int>(number(row, JobField::priority, -1e9).value_or(job.priority));
    job.queue = queue_of(row);
    if (table_.format() == JobTable::Format::sacct && joins_its_first_part(job))
      return skip("of later parts of heterogeneous jobs, whose GPUs count in the first");
    if (table_.format() == JobTable::Format::sacct && is_another_attempt(row, job))
      return skip("of earlier attempts");
    if (std::ssize(history_.jobs) == limits::jobs)
      throw BadValue("this is past the limit of {} jobs. Keep a shorter period.", show_whole(limits::jobs));
    history_.jobs.push_back(std::move(job));
  }

  /// The parts of a heterogeneous job, 101+0 and 101+1, start together.
  bool joins_its_first_part(const JobRequest& part) {
    if (!contains(part.id, "+")) return false;
    auto& [index, ids] =
        parts_
            .try_emplace(part.id.substr(0, part.id.find('+')), history_.jobs.size(), std::set<std::string>())
            .first->second;
    const bool is_new = ids.insert(part.id).second;
    if (index == history_.jobs.size() || history_.jobs[index].id == part.id) return false;
    JobRequest& whole = history_.jobs[index];
    if (is_new) whole.gpus += part.gpus;
    whole.gpus_per_node = std::max(whole.gpus_per_node, part.gpus_per_node);
    return true;
  }

  /// A requeued job has several rows. It keeps its first submit time and its last duration.
  bool is_another_attempt(const CsvRow& row, const JobRequest& job) {
    if (!table_.has(JobField::id)) return false;
    const auto [entry, is_new] = last_rows_.try_emplace(job.id);
    auto& [index, was_stopped] = entry->second;
    const bool is_same = !is_new && (was_stopped || history_.jobs[index].submit == job.submit);
    was_stopped = !table_.has(JobField::state) ||
                  is_listed(lowercase(cell(row, JobField::state)), "requeued preempted node_fail resizing");
    if (!is_same) index = history_.jobs.size();
    if (!is_same) return false;
    JobRequest& whole = history_.jobs[index];
    in_earlier_attempts_ += whole.duration * whole.gpus;
    whole.duration = job.duration;
    whole.time_limit = job.time_limit;
    return true;
  }

  const JobTable& table_;
  const JobRequest& usual_;
  const std::string& usual_queue_;
  QueueList& queues_;
  int queue_column_;
  History history_;
  bool has_moments_ = false;
  std::optional<DateOrder> order_;
  std::map<std::string, std::pair<std::size_t, std::set<std::string>>> parts_;
  std::set<int> used_;
  std::set<std::string> taken_as_seconds_;
  std::map<std::string_view, int> skipped_;
  Seconds in_earlier_attempts_;  ///< Of GPU time.
  std::unordered_map<std::string, std::optional<Seconds>> midnights_;
  std::unordered_map<std::string, std::pair<std::size_t, bool>> last_rows_;
};

}  // namespace

History read_history(std::string_view text, const std::string& file, const JobRequest& usual,
                     const std::string& usual_queue, QueueList& queues) {
  return HistoryReader(JobTable(text, file), usual, usual_queue, queues).read(file);
}

}  // namespace trainsim
