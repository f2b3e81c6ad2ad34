#pragma once

#include "sim/output/result.hpp"
#include "sim/text/text.hpp"
// A result in words and tables, before it becomes text or a page.

namespace trainsim {

using Row = std::vector<std::string>;

/// Without a header, it is a list of labelled facts.
struct Table {
  Row header{};
  std::vector<Row> rows{};
  bool is_text_chart = false;  ///< A page draws it properly instead.
};

struct Report {
  std::string headline;
  std::vector<std::string> verdict{};
  std::vector<Table> tables{};
  std::vector<std::string> notes{};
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
Report report_of(const Reading& reading);
Report report_of(const Catalogue& catalogue);
Report report_of(const ClusterResult& result);

/// With the result's notes.
Report whole_report(const Result& result);
std::string as_text(const Report& report);
/// For --attempts.
std::string attempts_as_csv(const ClusterResult& result);
std::string sizes_of(const WaitsBySize& waits);

// The verdict of a comparison, which its JSON has too.
std::string summary_of(const CompareResult& result);
std::string sentence_of(const Duel& duel, const Design& other, const Design& fastest);
std::string values_of(const Influence& influence);
inline const char* priced_unit(const Design& design) {
  return design.cost.is_rented ? "a GPU-hour" : "a node";
}

/// A dash where there is no figure.
template <class Value>
std::string shown(const std::optional<Value>& value) {
  return value ? show(*value) : "-";
}
inline std::string percent(std::optional<double> share) { return share ? show_percent(*share) : "-"; }
inline const char* unit_of_work(const RunOutcome& run) {
  return run.model && run.model->is_measured ? "samples" : "tokens";
}
inline std::string memory_cell(const RunOutcome& run) {
  return shown(run.memory.peak) + (run.memory.fits == false ? " (too much)" : "");
}

template <class Enum>
std::string in_words(Enum value) {
  std::string name(name_of(value));
  std::ranges::replace(name, '_', ' ');
  return name;
}

inline constexpr std::array memory_parts{
    std::pair{"weights", &MemoryUse::weights}, std::pair{"gradients", &MemoryUse::gradients},
    std::pair{"optimizer", &MemoryUse::optimizer}, std::pair{"activations", &MemoryUse::activations},
    std::pair{"buffers", &MemoryUse::buffers}};

}  // namespace trainsim
