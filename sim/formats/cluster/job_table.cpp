#include "sim/formats/cluster/job_table.hpp"

#include <re2/re2.h>

#include "models/fabric/fabric.hpp"
#include "models/show.hpp"
#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

/// The Standard Workload Format's 18 fields.
constexpr std::string_view swf_headings =
    "job submit_s wait_s run_s gpus - - asked limit_s - - - - - partition - - -";

bool is_swf_row(std::string_view line) {
  const auto words = words_of(line);
  return words.size() == words_of(swf_headings).size() &&
         std::ranges::all_of(words, [](std::string_view word) { return plain_number(word).has_value(); });
}

/// Whether a cell is what sacct prints under this heading.
bool suits_heading(std::string_view heading, const std::string& cell) {
  static const RE2 id(R"(\d\S*)");
  static const RE2 moment(R"(\d.*\d|Unknown|None)");
  static const RE2 length(R"((\d+-)?\d+(:\d\d)+|UNLIMITED|Partition_Limit)");
  static const RE2 resources(R"(\S+=\S+)");
  static const RE2 count(R"(\d+)");
  static const RE2 state(R"([A-Z_]+( by \d+)?)");
  for (const auto& [headings, pattern] : {std::pair{"jobid jobidraw", &id},
                                          {"submit eligible start end", &moment},
                                          {"elapsed timelimit cputime", &length},
                                          {"alloctres reqtres", &resources},
                                          {"nnodes ncpus allocnodes elapsedraw timelimitraw uid gid", &count},
                                          {"state", &state}}) {
    if (is_listed(heading, headings)) return RE2::FullMatch(cell, *pattern);
  }
  return false;
}

}  // namespace

JobTable::JobTable(std::string_view text, std::string file) : file_(std::move(file)) {
  constexpr int most_titles = 50;
  std::pair<int, std::string> complaint{1,
                                        "this is no history of jobs. Give the output of `sacct -P`, an SWF "
                                        "file, or CSV with the headings job, submit_s, gpus and duration_s."};
  for (int titles = 0; !text.empty() && titles < most_titles; take_line(text), ++heading_line_) {
    const std::string_view line = trim(text.substr(0, text.find('\n')));
    if (line.empty() || line.starts_with(';')) continue;
    ++titles;
    if (is_swf_row(line)) {
      const auto words = words_of(swf_headings);
      take_headings({words.begin(), words.end()});
      std::tie(format_, body_) = std::pair(Format::swf, text);
      return;
    }
    for (const char separator : {',', ';', '\t', '|'}) {
      std::tie(separator_, body_) = std::pair(separator, text);
      int last = heading_line_;
      take_headings(take_csv_row(body_, separator, last).cells);
      const std::array lacks{
          std::pair{!has(JobField::submit), "submit_s (in sacct, Submit)"},
          std::pair{!has(JobField::gpus) && !has(JobField::allocated) && !has(JobField::requested) &&
                        !(has(JobField::nodes) && has(JobField::gpus_per_node)),
                    "gpus (in sacct, AllocTRES)"},
          std::pair{!has(JobField::duration) && !(has(JobField::start) && has(JobField::end)),
                    "duration_s (in sacct, Elapsed)"}};
      const auto* lacking = std::ranges::find(lacks, true, &std::pair<bool, const char*>::first);
      if (lacking == lacks.end()) {
        heading_line_ = last;
        if (has(JobField::allocated) || has(JobField::requested)) format_ = Format::sacct;
        return;
      }
      if (std::ranges::count(columns_.values, absent) + 2 <= std::ssize(columns_.values))
        complaint = {last, fmt::format("has no column {}. Add one, or head one so.", lacking->second)};
    }
  }
  fail(complaint.first, complaint.second);
}

void JobTable::take_headings(const std::vector<std::string>& cells) {
  written_ = cells;
  headings_.clear();
  std::ranges::transform(cells, std::back_inserter(headings_), canonical);
  for (const JobField field : all_of<JobField>()) {
    columns_[field] = absent;
    for (const std::string_view name : words_of(name_of(field)))
      columns_[field] = has(field) ? columns_[field] : column(name);
  }
}

int JobTable::column(std::string_view heading) const {
  const auto found = std::ranges::find(headings_, heading);
  return found == headings_.end() ? absent : static_cast<int>(found - headings_.begin());
}

/// sacct does not quote, so a bar in a job's name or command splits its cell. The extra cells go to the
/// columns of free text in the way that leaves most of the others as they should look.
void JobTable::join_split_cells(std::vector<std::string>& cells) const {
  const std::size_t extra = cells.size() - headings_.size();
  // For each count of extra cells so far: the best score, and where each column starts.
  std::vector<std::pair<int, std::vector<std::size_t>>> best(extra + 1,
                                                             {std::numeric_limits<int>::min(), {}});
  best[0].first = 0;
  for (std::size_t column = 0; column < headings_.size(); ++column) {
    const bool is_free = is_listed(
        headings_[column],
        "jobname comment admincomment systemcomment constraints submitline workdir container extra wckey");
    for (std::size_t shift = 0; shift <= extra; ++shift) {
      best[shift].first += suits_heading(headings_[column], cells[column + shift]) ? 1 : 0;
      best[shift].second.push_back(column + shift);
      if (is_free && shift > 0 && best[shift - 1].first > best[shift].first) best[shift] = best[shift - 1];
    }
  }
  if (best.back().first < 0) return;
  for (std::size_t column = 0; column < headings_.size(); ++column)
    cells[column] = cells[best.back().second[column]];
  cells.resize(headings_.size());
}

CsvRow JobTable::take_row(std::string_view& text, int& line) const {
  constexpr std::size_t most_bars = 200;
  if (format_ != Format::swf && separator_ != '|') return take_csv_row(text, separator_, line);
  CsvRow row{++line, {}};
  const std::string_view written = trim(take_line(text));
  if (written.empty() || written.starts_with(';')) return row;
  for (const std::string_view cell : format_ == Format::swf ? words_of(written) : split(written, '|'))
    row.cells.emplace_back(format_ == Format::swf && plain_number(cell) == -1.0 ? "" : trim(cell));
  if (format_ == Format::sacct && row.cells.size() > headings_.size() &&
      row.cells.size() < headings_.size() + most_bars)
    join_split_cells(row.cells);
  return row;
}

void JobTable::for_each_row(const std::function<void(const CsvRow&)>& visit) const {
  std::string_view rest = body_;
  for (int line = heading_line_; !rest.empty();) {
    CsvRow row = take_row(rest, line);
    if (row.cells == written_ || std::ranges::count(row.cells, "") == std::ssize(row.cells)) continue;
    while (row.cells.size() > headings_.size() && row.cells.back().empty()) row.cells.pop_back();
    if (row.cells.size() > headings_.size() ||
        (format_ != Format::csv && row.cells.size() < headings_.size()))
      fail(row.line, fmt::format("has {} where there should be {}. Mend the row, or remove it.",
                                 counted(std::ssize(row.cells), "cell"), headings_.size()));
    row.cells.resize(headings_.size());
    try {
      visit(row);
    } catch (const BadValue& error) {
      fail(row.line, error.what());
    }
  }
}

}  // namespace trainsim
