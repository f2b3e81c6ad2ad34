#include "models/show.hpp"
#include "sim/report/page/chart_parts.hpp"
#include "sim/report/page/page.hpp"

namespace trainsim {
namespace {

constexpr int slices = 600;
constexpr int most_rows = 320;
constexpr int shades = 3;

/// The job that holds most of each cell in the middle of its slice of time.
std::vector<std::vector<const Attempt*>> holders(const ClusterOutcome& outcome, int nodes, int rows) {
  std::vector cells(rows, std::vector<const Attempt*>(slices));
  const auto slice_at = [&](Seconds time) {
    return static_cast<int>(std::lround(time / outcome.first_span * slices));
  };
  for (const Attempt& attempt : outcome.attempts) {
    for (const int node : attempt.nodes) {
      std::vector<const Attempt*>& row = cells[std::int64_t{node} * rows / nodes];
      for (int slice = slice_at(attempt.start); slice < slice_at(attempt.end); ++slice) {
        if (row[slice] == nullptr || row[slice]->gpus < attempt.gpus) row[slice] = &attempt;
      }
    }
  }
  return cells;
}

}  // namespace

Chart occupancy_drawing(const ClusterOutcome& outcome) {
  const std::vector<JobEntry>& entries = outcome.cluster->entries;
  const int nodes = outcome.cluster->platform->fabric.node_count();
  const int rows = std::min(nodes, most_rows);
  const bool is_one_entry = entries.size() == 1;
  // One path for each colour and shade.
  std::map<std::pair<int, int>, std::string> paths;
  for (int row = 0; const auto& cells : holders(outcome, nodes, rows)) {
    for (auto from = cells.begin(); from != cells.end();) {
      const Attempt* holder = *from;
      const auto to = std::find_if(from, cells.end(), [&](const Attempt* other) { return other != holder; });
      if (holder != nullptr)
        paths[is_one_entry ? std::pair(holder->index % static_cast<int>(palette.size()), 0)
                           : std::pair(holder->entry, holder->index % shades)] +=
            fmt::format("M{} {}h{}v1h-{}z", from - cells.begin(), row, to - from, to - from);
      from = to;
    }
    ++row;
  }
  std::string drawing = fmt::format(
      R"(<div class="plot"><div class="ticks" style="flex-direction:column;text-align:right"><span>node 0</span><span>{}</span></div>)"
      R"(<svg viewBox="0 0 {} {}" preserveAspectRatio="none" shape-rendering="crispEdges" role="img" aria-label="Nodes against time">)",
      show_whole(nodes - 1), slices, rows);
  for (const auto& [look, path] : paths)
    drawing += fmt::format(R"(<path fill="{}" fill-opacity="{:.2f}" d="{}"/>)", colour(look.first),
                           1 - 0.22 * look.second, path);
  drawing += R"(</svg><span></span><div class="ticks">)";
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0})
    drawing += fmt::format("<span>{}</span>", show(outcome.first_span * share));
  drawing += R"(</div><div class="key">)";
  for (std::size_t index = 0; index < entries.size() && !is_one_entry; ++index)
    drawing += fmt::format(R"(<span><span style="color:{}">&#9632;</span> {}</span>)", colour(index),
                           escape_markup(entries[index].name));
  return {"Nodes against time: " + outcome.name,
          fmt::format("One trial. {} A shared node shows its largest job, and pale grey is idle or down.",
                      is_one_entry ? "Colours tell jobs apart." : "Shades tell apart the jobs of one kind."),
          "",
          0,
          true,
          drawing + "</div></div>"};
}

}  // namespace trainsim
