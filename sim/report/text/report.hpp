#pragma once

#include "sim/report/result.hpp"
#include "sim/text/text.hpp"
// A result in words and tables, before it becomes text or a page.

namespace trainsim {

using Row = std::vector<std::string>;

/// Without a header, it is a list of facts, each with a label or an empty one.
struct Table {
  Row header{};
  std::vector<Row> rows{};
  bool is_text_chart = false;  ///< A page draws it properly instead.
  std::string title{};
  /// Where a page puts it.
  enum class Place { before_charts, after_charts, folded };
  Place place = Place::before_charts;
};

/// Something worth changing, and the command that looks into it.
struct Advice {
  std::string text;
  std::string_view command;
  std::string_view what_it_does;

  std::string on_the_command_line() const { return fmt::format("`trainsim {}` {}.", command, what_it_does); }
};

struct Report {
  std::string headline;
  std::vector<std::string> verdict{};
  std::vector<Table> tables{};
  std::vector<std::string> notes{};
  std::vector<Advice> advice{};
  std::vector<Table> details{};     ///< Text has them only on request. A page has them after its charts.
  bool leads_with_a_chart = false;  ///< On a page, its first chart comes before its tables.
  bool folds_warnings = false;      ///< On a page, they go to the end with its notes and its folded tables.
  /// A result that is a file's text. It alone goes to the standard output, so that it can be redirected.
  std::optional<std::string> file{};
};

Report report_of(const RunOutcome& outcome);
Report report_of(const CompareResult& result);
Report report_of(const TuneResult& result);
Report report_of(const SearchResult& result);
Report report_of(const SweepResult& sweep);
Report report_of(const SlurmSubmission& submitted);
Report report_of(const SizeAnswer& size);
Report report_of(const PlatformResult& result);
Report report_of(const CollectiveResult& result);
Report report_of(const CheckResult& result);
Report report_of(const CalibrateResult& result);
Report report_of(const JobImport& job);
Report report_of(const JobExport& job);
Report report_of(const Reading& reading);
Report report_of(const Catalogue& catalogue);
Report report_of(const ClusterResult& result);
Report report_of(const PlanResult& result);

/// With the result's notes.
Report whole_report(const Result& result);
std::string as_text(const Report& report);
/// With its details among its tables.
Report in_detail(Report report);
std::vector<Advice> advice_on(const RunOutcome& outcome);
/// Leaves out the columns that have only dashes, or nothing.
Table without_blank_columns(const Table& table);
/// For --attempts.
std::string attempts_as_csv(const ClusterResult& result);
std::string sizes_of(const WaitsBySize& waits);

/// The key that takes a measurement of it.
const char* key_of(const Unknown& unknown);

// The verdict of a comparison, which its JSON has too.
std::string summary_of(const CompareResult& result);
std::string sentence_of(const Duel& duel, const CompareResult& result);
std::string values_of(const Influence& influence);
// And of a plan.
std::string summary_of(const PlanResult& result);
std::string sentence_of(const Sensitivity& sensitivity, const PlanResult& result);
/// "GB200, 2:1 fabric"
std::string title_of(const RankedDesign& design);
/// "21 GB200 racks (1,512 GPUs)"
std::string hardware_in_words(const std::string& gpu, int gpus, int racks, bool has_rack_domains);
/// "23% shorter to 17% longer"
std::string range_of(const StepError& error);
/// Each candidate's best design.
std::vector<const RankedDesign*> leaders_of(const PlanResult& result);
/// The recommendation, or why there is none.
std::vector<std::string> verdict_of(const PlanResult& result);
inline const char* priced_unit(const Design& design) { return design.is_rented ? "a GPU-hour" : "a node"; }

/// A dash where there is no figure.
template <class Value>
std::string shown(const std::optional<Value>& value) {
  return value ? show(*value) : "-";
}
inline std::string percent(std::optional<double> share) { return share ? show_percent(*share) : "-"; }
/// Never rounded to a certainty, nor up to the odds that a verdict asks for.
inline std::string show_odds(double odds) {
  constexpr double high = 0.85;
  if (odds > 0.995 && odds < 1) return ">99%";
  if (odds > 0 && odds < 0.005) return "<1%";
  return show_percent(odds > high ? std::floor(100 * odds + 1e-9) / 100 : odds, 0);
}

/// No deadline is met for certain.
inline std::string show_deadline_odds(double odds) { return show_odds(std::min(odds, 0.999)); }
/// A prediction, to three digits.
inline std::string show_about(Dollars cost) {
  return show(Dollars(cost > Dollars() ? to_significant(cost.value(), 3) : 0));
}

inline std::string limits_cell(const std::vector<Limit>& limits) {
  std::string cell;
  for (const Limit limit : limits) cell.append(cell.empty() ? "" : ", ").append(name_of(limit));
  return cell;
}

inline const char* unit_of_work(const RunOutcome& run) {
  return run.model && !run.model->has_tokens ? "samples" : "tokens";
}
inline std::string memory_cell(const RunOutcome& run) {
  return shown(run.memory.reserved) + (run.memory.fits == false ? " (too much)" : "");
}

template <class Enum>
std::string in_words(Enum value) {
  std::string name(name_of(value));
  std::ranges::replace(name, '_', ' ');
  return name;
}

/// "compute 76.1%, tensor 13.4%": the parts that are not too small to matter, with the largest first.
template <class Part>
std::string largest_shares(const PerEnum<Part, Seconds>& parts, double too_small = 0.0005) {
  auto order = all_of<Part>();
  std::ranges::stable_sort(order, std::greater(), [&](Part part) { return parts[part]; });
  std::vector<std::string> words;
  for (const Part part : order) {
    if (parts[part] > too_small * parts.sum())
      words.push_back(fmt::format("{} {}", in_words(part), show_percent(parts[part] / parts.sum())));
  }
  return words.empty() ? "-" : fmt::format("{}", fmt::join(words, ", "));
}

inline constexpr PerEnum<StepPart, const char*> step_part_in_words{
    {"compute", "recompute", "exposed tensor-parallel traffic", "exposed context-parallel traffic",
     "exposed expert all-to-all", "exposed pipeline traffic", "exposed data-parallel traffic",
     "the pipeline bubble", "optimizer", "waiting for the host's launches", "copying to the host", "input",
     "generating, or waiting for it", "sending the weights"}};

inline constexpr PerEnum<CostPart, const char*> cost_in_words{
    {"nodes", "network", "storage", "interest", "support", "building", "energy", "rent"}};

inline constexpr std::array memory_parts{
    std::pair{"weights", &MemoryUse::weights}, std::pair{"gradients", &MemoryUse::gradients},
    std::pair{"optimizer", &MemoryUse::optimizer}, std::pair{"activations", &MemoryUse::activations},
    std::pair{"buffers", &MemoryUse::buffers}};

}  // namespace trainsim
