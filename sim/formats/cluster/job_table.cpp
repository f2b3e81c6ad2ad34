#include "sim/formats/cluster/job_table.hpp"

#include <re2/re2.h>

#include "models/fabric/fabric.hpp"
#include "models/show.hpp"
#include "sim/text/quantities.hpp"

namespace trainsim {
namespace {

/// The Standard Workload Format's 18 fields.
constexpr std::string_view swf_headings =
    "job submit_s wait_s run_s gpus - - asked limit_s - - - - - partition - - -";

TextTable::Cells swf_cells(std::string_view line) {
  TextTable::Cells cells;
  if (trim(line).starts_with(';')) return cells;
  for (const std::string_view word : words_of(line))
    cells.emplace_back(plain_number(word) == -1.0 ? "" : word);
  return cells;
}

/// Its first line that is no comment has 18 numbers. A few lines of titles may come before.
std::optional<TextTable> as_swf(std::string_view text, const std::string& file) {
  constexpr int most_titles = 50;
  const std::vector<std::string_view> headings = words_of(swf_headings);
  for (int line = 0, titles = 0; !text.empty() && titles < most_titles; take_line(text), ++line) {
    const TextTable::Cells cells = swf_cells(trim(text.substr(0, text.find('\n'))));
    const auto is_number = [](const std::string& cell) { return cell.empty() || plain_number(cell); };
    if (cells.size() == headings.size() && std::ranges::all_of(cells, is_number))
      return TextTable{file, {headings.begin(), headings.end()}, ' ', line, text, swf_cells};
    titles += cells.empty() ? 0 : 1;
  }
  return std::nullopt;
}

bool is_free_text(std::string_view heading) {
  return is_listed(
      heading,
      "jobname comment admincomment systemcomment constraints submitline workdir container extra wckey");
}

/// What sacct prints under a heading. It does not quote, so free text may have bars in it.
const char* sacct_pattern(std::string_view heading) {
  if (is_free_text(heading)) return ".*?";
  for (const auto& [headings, pattern] :
       {std::pair{"jobid jobidraw", R"(\d[^|]*)"},
        {"submit eligible start end", R"(\d[^|]*\d|Unknown|None|)"},
        {"elapsed timelimit cputime", R"([\d:.-]*|UNLIMITED|Partition_Limit|INVALID)"},
        {"alloctres reqtres", R"([^|]*=[^|]*|)"},
        {"nnodes ncpus allocnodes elapsedraw uid gid", R"([\d.K-]*)"},
        {"state", R"([A-Z_]+(?: by \d+)?)"}}) {
    if (is_listed(heading, headings)) return pattern;
  }
  return "[^|]*";
}

std::function<TextTable::Cells(std::string_view)> sacct_splitter(const std::vector<std::string>& headings) {
  std::vector<const char*> patterns;
  std::ranges::transform(headings, std::back_inserter(patterns), sacct_pattern);
  const auto row = std::make_shared<RE2>(fmt::format("^({})$", fmt::join(patterns, R"()\|()")));
  return [row, columns = headings.size()](std::string_view line) {
    line = trim(line);
    TextTable::Cells cells;
    for (const std::string_view cell : split(line.starts_with(';') ? "" : line, '|'))
      cells.emplace_back(trim(cell));
    if (cells.size() <= columns) return cells;
    std::vector<re2::StringPiece> groups(columns + 1);
    if (row->Match({line.data(), line.size()}, 0, line.size(), RE2::ANCHOR_BOTH, groups.data(),
                   static_cast<int>(groups.size())))
      cells = TextTable::Cells(groups.begin() + 1, groups.end());
    return cells;
  };
}

/// Any unit of time after it is spelt `_s`, as in the known headings.
std::string as_if_in_seconds(const std::string& heading) {
  static const RE2 unit(R"([_ (\[]+(?:in_)?(?:s|secs?|seconds|mins?|minutes|h|hrs?|hours|days)[)\]_]*$)");
  return replaced(canonical(heading), unit, "_s");
}

PerEnum<JobField, int> columns_under(const TextTable::Cells& headings) {
  PerEnum<JobField, int> columns;
  for (const JobField field : all_of<JobField>()) {
    columns[field] = absent;
    for (const std::string_view name : words_of(name_of(field))) {
      const auto found = std::ranges::find(headings, name, as_if_in_seconds);
      if (found != headings.end() && columns[field] == absent)
        columns[field] = static_cast<int>(found - headings.begin());
    }
  }
  return columns;
}

/// sacct's own form, in which a rule of dashes under the headings gives each column's place.
std::function<TextTable::Cells(std::string_view)> fixed_width_splitter(std::string_view rule) {
  std::vector<std::size_t> widths;
  for (const std::string_view dashes : words_of(rule)) widths.push_back(dashes.size());
  return [widths](std::string_view line) {
    TextTable::Cells cells;
    if (trim(line).find_first_not_of("- ") == std::string_view::npos) return cells;
    for (const std::size_t width : widths) {
      cells.emplace_back(trim(line.substr(0, width)));
      line.remove_prefix(std::min(line.size(), width + 1));
    }
    return cells;
  };
}

/// Without -P, or with a --delimiter that no spreadsheet uses.
std::optional<TextTable> as_other_sacct(std::string_view text, const std::string& file) {
  constexpr int most_titles = 50;
  static const RE2 has_resources(R"((?i)(alloc|req)[tg]res)");
  static const RE2 rule(R"(-+( -+)+)");
  static const RE2 first_gap(R"(^\w+([^\w"]+)\w)");
  for (int line = 1; !text.empty() && line <= most_titles; ++line) {
    const std::string_view headings = take_line(text);
    if (!RE2::PartialMatch(headings, has_resources)) continue;
    TextTable table{file, {}, ' ', line, text};
    std::string delimiter;
    if (const std::string_view below = trim(take_line(text)); RE2::FullMatch(below, rule)) {
      table.split_line = fixed_width_splitter(below);
    } else if (RE2::PartialMatch(headings, first_gap, &delimiter) && !trim(delimiter).empty() &&
               !is_listed(trim(delimiter), ", ; |") &&
               contains(headings.substr(headings.find(delimiter) + 1), delimiter)) {
      const auto gap = std::make_shared<RE2>(RE2::QuoteMeta(delimiter));
      const std::string barred = lowercase(replaced(std::string(trim(headings)), *gap, "|"));
      const std::vector<std::string_view> names = split(barred, '|');
      table.split_line = [gap, by_bars = sacct_splitter({names.begin(), names.end()})](std::string_view row) {
        return by_bars(replaced(std::string(row), *gap, "|"));
      };
      table.headings.assign(names.begin(), names.end());
      return table;
    } else {
      continue;
    }
    table.headings = table.split_line(headings);
    return table;
  }
  return std::nullopt;
}

int count_known(const TextTable::Cells& headings) {
  const PerEnum<JobField, int> columns = columns_under(headings);
  const auto known =
      static_cast<int>(std::ssize(columns.values) - std::ranges::count(columns.values, absent));
  return known >= 2 ? known : 0;
}

}  // namespace

JobTable::JobTable(std::string_view text, const std::string& file) {
  converted_ = csv_of_json_history(text, file);
  std::optional<TextTable> table = as_swf(text, file);
  if (table) format_ = Format::swf;
  if (!converted_.empty())
    table = TextTable::find(converted_, file + ", as a table with a row for each job", count_known);
  if (!table) table = as_other_sacct(text, file);
  if (!table) table = TextTable::find(text, file, count_known);
  if (!table)
    throw InputError({file, 1},
                     "this is no history of jobs. Give the output of `sacct`, an SWF file, or CSV with "
                     "the headings job, submit_s, gpus and duration_s.");
  table_ = *table;
  std::ranges::transform(table_.headings, std::back_inserter(headings_), canonical);
  columns_ = columns_under(headings_);
  if (has(JobField::allocated) || has(JobField::requested)) format_ = Format::sacct;
  if (format_ == Format::sacct && table_.separator == '|') table_.split_line = sacct_splitter(headings_);

  const bool has_gpus = has(JobField::gpus) || format_ == Format::sacct ||
                        (has(JobField::nodes) && has(JobField::gpus_per_node));
  const bool has_length = has(JobField::duration) || (has(JobField::start) && has(JobField::end));
  for (const auto& [is_there, heading] : {std::pair{has(JobField::submit), "submit_s (in sacct, Submit)"},
                                          {has_gpus, "gpus (in sacct, AllocTRES)"},
                                          {has_length, "duration_s (in sacct, Elapsed)"}}) {
    if (!is_there)
      throw InputError({file, table_.heading_line}, "has no column {}. Add one, or head one so.", heading);
  }
}

int JobTable::column(std::string_view heading) const {
  const auto found = std::ranges::find(headings_, heading);
  return found == headings_.end() ? absent : static_cast<int>(found - headings_.begin());
}

bool JobTable::mend_sacct_row(CsvRow& row, std::optional<CsvRow>& begun) const {
  std::vector<std::string>& cells = row.cells;
  // With --delimiter=, a list of resources falls apart.
  for (std::size_t cell = cells.size() - 1; cell > 0 && cells.size() > headings_.size(); --cell) {
    if (table_.separator != ',' || !contains(cells[cell], "=") || !contains(cells[cell - 1], "=")) continue;
    cells[cell - 1] += "," + cells[cell];
    cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(cell));
  }
  if (begun) {
    cells.erase(cells.begin());
    cells.insert(cells.begin(), begun->cells.begin(), begun->cells.end());
    begun.reset();
  } else if (cells.size() == 1 && is_free_text(headings_.back())) {
    return false;
  }
  if (cells.size() < headings_.size() && is_free_text(headings_[cells.size() - 1])) begun = row;
  return !begun;
}

void JobTable::for_each_row(const std::function<void(const CsvRow&)>& visit) const {
  std::optional<CsvRow> begun;
  table_.for_each_row([&](CsvRow& row) {
    if (format_ == Format::sacct && !mend_sacct_row(row, begun)) return;
    while (row.cells.size() > headings_.size() && row.cells.back().empty()) row.cells.pop_back();
    if (row.cells.size() > headings_.size() ||
        (format_ != Format::csv && row.cells.size() < headings_.size()))
      throw BadValue("has {} where there should be {}. Mend the row, or remove it.",
                     counted(std::ssize(row.cells), "cell"), headings_.size());
    row.cells.resize(headings_.size());
    visit(row);
  });
  if (begun) throw InputError({table_.file, begun->line}, "is cut short. Mend the row, or remove it.");
}

}  // namespace trainsim
