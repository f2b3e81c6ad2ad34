#include "sim/formats/incidents/header.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "sim/formats/incidents/cells.hpp"
#include "sim/text/csv.hpp"
#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

constexpr int most_title_rows = 50;
constexpr int sampled_rows = 20;
constexpr std::size_t most_candidates = 40;
constexpr std::size_t longest_heading = 5;

/// Words that give a column away, the surest first.
constexpr PerEnum<Column, std::string_view> hints{{
    "start started starttime begin began failed failure fault occurred detected opened down from outage "
    "created "
    "reported timestamp datetime date time when",
    "end ended endtime resolved resolution closed repaired restored recovered fixed finished finish returned "
    "repair "
    "recovery fix stop until back up to",
    "node nodes nodelist nodename nodenum nodeid host hostid hosts hostname hostnames server servers machine "
    "machines",
    "cause reason category class type fault failure component error description",
    "duration downtime ttr mttr",
}};
/// Beside a column of dates, these also mark a duration.
constexpr std::string_view loose_duration_hints = "repair down outage offline hours hrs minutes mins days";
/// With one of these, a column is about something else unless no other will do.
constexpr std::string_view doubts = "job expected estimated planned scheduled eta type model role rack";
/// These add nothing to a heading.
constexpr std::string_view fillers =
    "id ids name names no num number count of list s affected failed faulty bad down impacted compute gpu "
    "the";
constexpr int unhinted = 1000;
constexpr int doubt_penalty = 100;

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

std::optional<Seconds> unit_among(const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (const auto unit = length_in_cell("1" + word)) return unit;
  }
  return std::nullopt;
}

/// A column whose heading suggests something, and what its first rows hold.
struct Candidate {
  int index;
  std::vector<std::string> words;
  bool is_taken = false;
  int filled = 0;
  int dates = 0;
  int date_numbers = 0;
  int times_of_day = 0;
  int lengths = 0;
  int whole_numbers = 0;

  /// The place in `list` of the first word that the heading has.
  int rank_in(std::string_view list) const {
    const auto wanted = split(list, ' ');
    const auto found = std::ranges::find_first_of(wanted, words);
    return found == wanted.end() ? unhinted : static_cast<int>(found - wanted.begin());
  }
  bool says(std::string_view list) const { return rank_in(list) < unhinted; }
  bool says_only(std::string_view list) const {
    return std::ranges::all_of(
        words, [&](const std::string& word) { return is_listed(word, list) || is_listed(word, fillers); });
  }
  bool holds_dates() const { return dates > 0 || (date_numbers > 0 && !unit_among(words)); }

  void sample(std::string cell) {
    if (cell.empty()) return;
    ++filled;
    dates += read_date(cell).is_date() ? 1 : 0;
    times_of_day += is_time_of_day(cell) ? 1 : 0;
    whole_numbers += count_in_cell(cell) ? 1 : 0;
    const bool is_length = length_in_cell(cell).has_value();
    std::ranges::replace(cell, ',', '.');
    date_numbers += date_from_number(plain_number(cell).value_or(0)) ? 1 : 0;
    lengths += is_length || without_digits(cell).find_first_not_of('.') == std::string::npos ? 1 : 0;
  }
};

class ColumnFinder {
 public:
  ColumnFinder(Header& header, const IncidentOptions& options) : header_(header), options_(options) {
    for (int index = 0; index < std::ssize(header.cells) && candidates_.size() < most_candidates; ++index) {
      Candidate candidate{index, words_in(header.cells[index])};
      for (const Column column : all_of<Column>()) {
        if (!options.columns[column] || canonical(*options.columns[column]) != canonical(header.cells[index]))
          continue;
        header.position[column] = index;
        candidate.is_taken = true;
      }
      const bool is_hinted =
          std::ranges::any_of(hints.values, [&](std::string_view list) { return candidate.says(list); }) ||
          candidate.says(loose_duration_hints);
      if (candidate.is_taken ||
          (is_hinted && candidate.words.size() <= longest_heading && !candidate.says("by")))
        candidates_.push_back(std::move(candidate));
    }
  }

  void find() {
    const auto may_be_start = [](const Candidate& each) {
      return each.is_taken || each.says(hints[Column::start]);
    };
    if (std::ranges::none_of(candidates_, may_be_start)) return;
    sample_rows();
    const bool has_dates =
        std::ranges::any_of(candidates_,
                            [](const Candidate& each) {
                              return each.holds_dates() && !each.says(hints[Column::duration]);
                            }) ||
        std::ranges::any_of(candidates_, &Candidate::dates);
    const auto holds_moments = [&](const Candidate& each) {
      return each.filled == 0 || (has_dates ? each.holds_dates() : each.lengths > 0);
    };
    const auto is_a_span = [](const Candidate& each) {
      return each.dates == 0 && !each.says("start end node gpu");
    };
    const auto holds_times = [&](const Candidate& each) { return has_dates && each.times_of_day > 0; };
    const auto holds_anything = [](const Candidate&) { return true; };

    take(Column::duration, hints[Column::duration], is_a_span);
    for (const Column column : {Column::end, Column::start}) take(column, hints[column], holds_moments);
    for (const Column column : {Column::end, Column::start}) {
      const Candidate* dates = at(header_.position[column]);
      if (dates == nullptr || dates->dates > 0)
        header_.time_of_day[column] = best(hints[column], holds_times);
    }
    take(Column::duration, loose_duration_hints,
         [&](const Candidate& each) { return is_a_span(each) && each.lengths > 0; });
    take_node();
    // If its dates cannot be read, the rows will say so.
    take(Column::start, hints[Column::start], holds_anything);
    take(Column::cause, hints[Column::cause], [](const Candidate& each) {
      return each.dates == 0 &&
             (!each.says(hints[Column::node]) || each.says("cause reason fault failure error"));
    });

    const Candidate* nodes = at(header_.position[Column::node]);
    header_.counts_nodes = nodes != nullptr && nodes->filled > 0 &&
                           2 * nodes->whole_numbers > nodes->filled &&
                           nodes->says("nodes hosts servers machines count") && !nodes->says("id ids");
  }

 private:
  /// A heading such as "node type" or "node install" may be about the node, and not say which it is.
  void take_node() {
    const auto is_plain = [](const Candidate& each) {
      return each.dates == 0 && each.says_only(hints[Column::node]);
    };
    take(Column::node, hints[Column::node], is_plain);
    if (header_.position[Column::node] != absent) return;
    take(Column::node, hints[Column::node],
         [](const Candidate& each) { return each.dates == 0 && !each.says("hours days"); });
    if (const int index = header_.position[Column::node]; index != absent)
      header_.doubts.push_back(
          fmt::format("{} is taken to name the node; confirm or correct that with failures.columns.node",
                      in_quotes(header_.cells[index])));
  }

  void sample_rows() {
    std::string_view rest = header_.body;
    for (int row = 0, line = 0; row < sampled_rows && !rest.empty(); ++row) {
      const std::vector<std::string> cells = take_csv_row(rest, header_.separator, line).cells;
      for (Candidate& candidate : candidates_)
        candidate.sample(candidate.index < std::ssize(cells) ? cells[candidate.index] : "");
    }
  }

  const Candidate* at(int index) const {
    const auto found = std::ranges::find(candidates_, index, &Candidate::index);
    return found == candidates_.end() ? nullptr : &*found;
  }

  template <class Test>
  int best(std::string_view list, Test suits) {
    const auto rank = [&](const Candidate& each) {
      if (each.is_taken || !each.says(list) || !suits(each)) return unhinted;
      const bool is_doubtful = each.filled == 0 || (each.says(doubts) && list != hints[Column::cause]);
      return each.rank_in(list) + (is_doubtful ? doubt_penalty : 0);
    };
    Candidate& found = *std::ranges::min_element(candidates_, {}, rank);
    if (rank(found) == unhinted) return absent;
    found.is_taken = true;
    return found.index;
  }

  template <class Test>
  void take(Column column, std::string_view list, Test suits) {
    if (header_.position[column] == absent && !options_.columns[column])
      header_.position[column] = best(list, suits);
  }

  Header& header_;
  const IncidentOptions& options_;
  std::vector<Candidate> candidates_;
};

/// A title may mention a date too, but it has fewer cells.
std::pair<std::ptrdiff_t, std::ptrdiff_t> merit_of(const Header& header) {
  if (header.position[Column::start] == absent) return {};
  return {std::ranges::count_if(all_of<Column>(), [&](Column column) { return header.has(column); }),
          std::ssize(header.cells) - std::ranges::count(header.cells, "")};
}

}  // namespace

std::optional<Seconds> Header::unit_of(Column column) const {
  return position[column] == absent ? std::nullopt : unit_among(words_in(cells[position[column]]));
}

bool Header::counts_minutes_first(Column column) const {
  return position[column] != absent && unit_of(column) != hour &&
         RE2::PartialMatch(lowercase(cells[position[column]]), R"((^|[^:a-z])(m+|mins?|minutes)\s*:\s*s)");
}

bool Header::is_of_slurm_events() const {
  const auto is_headed = [&](Column column, const std::vector<std::string>& words) {
    return position[column] != absent && words_in(cells[position[column]]) == words;
  };
  return is_headed(Column::node, {"node", "name"}) && is_headed(Column::start, {"time", "start"});
}

std::string Header::describe() const {
  std::vector<std::string> parts;
  for (const Column column : all_of<Column>()) {
    std::vector<std::string> headings;
    for (const int index : {position[column], time_of_day[column]}) {
      if (index != absent) headings.push_back(in_quotes(cells[index]));
    }
    if (has(column))
      parts.push_back(
          fmt::format("{} = {}", column == Column::node && counts_nodes ? "number of nodes" : name_of(column),
                      fmt::join(headings, " with ")));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

Header find_header(std::string_view text, const IncidentOptions& options, int line) {
  Header best;
  for (const char separator : {',', ';', '\t', '|'}) {
    std::string_view rest = text;
    // Rows after a whole header are data.
    const auto is_settled = [&] { return best.separator == separator && merit_of(best).first >= 4; };
    for (int at = line; at < most_title_rows && !rest.empty() && !is_settled();) {
      Header header;
      header.cells = take_csv_row(rest, separator, at).cells;
      header.separator = separator;
      header.body = rest;
      header.line = at;
      ColumnFinder(header, options).find();
      if (merit_of(header) > merit_of(best)) best = header;
    }
  }
  return best;
}

}  // namespace trainsim
