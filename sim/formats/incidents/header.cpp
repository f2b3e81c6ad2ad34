#include "sim/formats/incidents/header.hpp"

#include <re2/re2.h>

#include <deque>

#include "sim/formats/table/cells.hpp"

namespace trainsim {
namespace {

/// The known headings, the surest first. The word for an incident may stand before any, and its unit or zone
/// after.
constexpr std::pair<Column, const char*> known_headings[]{
    {Column::duration,
     "duration|down ?time|ttr|mttr|time to (repair|resolve|recover|fix)|(repair|recovery|resolution) "
     "(time|duration)"},
    {Column::duration,
     "(hours|hrs|minutes|mins|days)( (down|offline|out|to repair))?|(down|offline|repair) "
     "(hours|hrs|minutes|mins|days)"},
    {Column::start,
     "((date|time) )?(start|started|begin|began|failed|occurred|detected|opened|from|created|reported)( "
     "?(date|time|date ?time|timestamp|at|on))?"},
    {Column::start,
     "(failure|fault|down|outage|detection) (date|time|timestamp|at|since)|(date|time) (of "
     "(failure|fault|incident)|down)"},
    {Column::start, "timestamp|date ?time|date and time|date|time|when"},
    {Column::end,
     "((date|time) "
     ")?(end|ended|resolved|closed|repaired|restored|recovered|fixed|finished|finish|returned|stop|until|"
     "back up|back|to)( ?(date|time|date ?time|timestamp|at|on|to service|in service))?"},
    {Column::end, "(repair|recovery|resolution|fix|up) (date|timestamp|at)"},
    {Column::node,
     "((failed|faulty|bad|affected|impacted|compute|gpu|number of|num) )?(node|host|server|machine)( ?s)?( "
     "?(name|names|id|ids|list|num|number|no|count|affected|impacted))?"},
    {Column::cause, "(root )?cause|reason|category|class|type|fault|failure|component|error|description"},
};
constexpr const char* of_incident = "(?:(?:incident|event|failure|fault|error|outage|down ?time) )?";
constexpr const char* unit_or_zone =
    "(?: (?:in )?(?:s|secs?|seconds|m|mins?|minutes|h|hrs?|hours|d|days|ms|utc|gmt|local))*";

/// In lower case, with blanks between its words, and without what it has in brackets.
std::string words_in(std::string_view heading) {
  static const RE2 hump("([a-z])([A-Z])");
  static const RE2 gap(R"((\(.*?\)|\[.*?\]|[^a-zA-Z])+)");
  return lowercase(trim(replaced(replaced(std::string(heading.substr(0, 200)), hump, R"(\1 \2)"), gap, " ")));
}

/// The columns that may hold each thing, the surest first.
PerEnum<Column, std::vector<int>> columns_under(const TextTable::Cells& headings,
                                                const IncidentOptions& options) {
  static const auto patterns = [] {
    std::deque<RE2> built;
    for (const auto& [column, words] : known_headings)
      built.emplace_back(fmt::format("{}(?:{}){}", of_incident, words, unit_or_zone));
    return built;
  }();
  PerEnum<Column, std::vector<int>> found;
  std::vector<std::string> unclaimed;
  for (const std::string& heading : headings) {
    unclaimed.push_back(words_in(heading));
    for (const Column column : all_of<Column>()) {
      if (!options.columns[column] || canonical(*options.columns[column]) != canonical(heading)) continue;
      found[column] = {static_cast<int>(unclaimed.size()) - 1};
      unclaimed.back().clear();
    }
  }
  for (std::size_t row = 0; row < patterns.size(); ++row) {
    const Column column = known_headings[row].first;
    for (int index = 0; index < std::ssize(unclaimed); ++index) {
      if (options.columns[column] && found[column].empty()) break;
      if (!RE2::FullMatch(unclaimed[index], patterns[row])) continue;
      found[column].push_back(index);
      unclaimed[index].clear();
    }
  }
  return found;
}

/// Without the nodes or the ends, a list gives other figures. So a column that may have them is asked about.
void refuse_unknown_columns(const Header& header, const TextTable::Cells& values,
                            const IncidentOptions& options) {
  const TextTable& table = header.table;
  for (int index = 0; index < std::ssize(table.headings); ++index) {
    if (std::ranges::count(header.position.values, index) +
            std::ranges::count(header.time_of_day.values, index) >
        0)
      continue;
    const std::string words = lowercase(table.headings[index]);
    const bool lacks_ends =
        !header.has(Column::end) && !header.has(Column::duration) && !options.columns[Column::end];
    std::optional<Column> meant;
    if (lacks_ends && RE2::PartialMatch(words, "down|duration|repair|hour|minute") && !values[index].empty())
      meant = Column::duration;
    if (lacks_ends && read_date(values[index]).is_date()) meant = Column::end;
    if (!header.has(Column::node) && RE2::PartialMatch(words, "node|host|server|machine"))
      meant = Column::node;
    if (!meant || options.columns[*meant]) continue;
    const std::string key = fmt::format("failures.columns.{}", name_of(*meant));
    throw InputError(
        {table.file, table.heading_line},
        fmt::format("is {} the {} of a fault? Set {} to its heading if it is, and to none if it is not.",
                    in_quotes(table.headings[index]), name_of(*meant), key),
        {{"Take it", {{key, table.headings[index]}}}, {"Leave it out", {{key, "none"}}}});
  }
}

}  // namespace

std::optional<Seconds> Header::unit_of(Column column) const {
  return position[column] == absent ? std::nullopt : unit_in_heading(table.headings[position[column]]);
}

bool Header::counts_minutes_first(Column column) const {
  return position[column] != absent && unit_of(column) != hour &&
         RE2::PartialMatch(lowercase(table.headings[position[column]]),
                           R"((^|[^:a-z])(m+|mins?|minutes)\s*:\s*s)");
}

bool Header::is_of_slurm_events() const {
  const auto is_headed = [&](Column column, std::string_view words) {
    return position[column] != absent && words_in(table.headings[position[column]]) == words;
  };
  return is_headed(Column::node, "node name") && is_headed(Column::start, "time start");
}

std::string Header::describe() const {
  std::vector<std::string> parts;
  for (const Column column : all_of<Column>()) {
    std::vector<std::string> headings;
    for (const int index : {position[column], time_of_day[column]}) {
      if (index != absent) headings.push_back(in_quotes(table.headings[index]));
    }
    if (has(column))
      parts.push_back(
          fmt::format("{} = {}", column == Column::node && counts_nodes ? "number of nodes" : name_of(column),
                      fmt::join(headings, " with ")));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

Header find_header(std::string_view text, const std::string& file, const IncidentOptions& options) {
  const auto count_known = [&](const TextTable::Cells& headings) {
    const PerEnum<Column, std::vector<int>> found = columns_under(headings, options);
    return found[Column::start].empty()
               ? 0
               : static_cast<int>(std::ssize(found.values) -
                                  std::ranges::count(found.values, std::vector<int>()));
  };
  Header header{
      TextTable::find(text, file, count_known).value_or(TextTable{.file = file, .heading_line = 1})};
  const TextTable::Cells values = header.table.first_values();
  PerEnum<Column, std::vector<int>> found = columns_under(header.table.headings, options);
  // "Repair time" may be a moment as well as a length.
  if (const auto& lengths = found[Column::duration];
      !lengths.empty() && read_date(values[lengths.front()]).is_date())
    found[Column::end].push_back(std::exchange(found[Column::duration], {}).front());
  for (const Column column : all_of<Column>()) {
    const auto is_a_time = [&](int index) { return is_time_of_day(values[index]); };
    const bool has_dates = !std::ranges::all_of(found[Column::start], is_a_time);
    if (column <= Column::end)
      std::stable_partition(found[column].begin(), found[column].end(),
                            [&](int index) { return !values[index].empty(); });
    for (const int index : found[column]) {
      int& place = column <= Column::end && has_dates && is_a_time(index) ? header.time_of_day[column]
                                                                          : header.position[column];
      if (place == absent) place = index;
    }
    const std::optional<std::string>& named = options.columns[column];
    if (named && canonical(*named) != "none" && found[column].empty())
      throw InputError({file, header.table.heading_line}, "has no column {}. Correct failures.columns.{}.",
                       in_quotes(*named), name_of(column));
    if (!header.has(Column::start))
      throw InputError({file, 1},
                       "has no column that says when a fault started. Head one \"start\", or name it with "
                       "columns: {start: NAME}.");
  }
  refuse_unknown_columns(header, values, options);
  if (const int nodes = header.position[Column::node]; nodes != absent) {
    const std::string words = words_in(header.table.headings[nodes]);
    header.counts_nodes = count_in_cell(values[nodes]) &&
                          RE2::PartialMatch(words, R"(\b(nodes|hosts|servers|machines|count)\b)") &&
                          !RE2::PartialMatch(words, R"(\bids?\b)");
  }
  return header;
}

}  // namespace trainsim
