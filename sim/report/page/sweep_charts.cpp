#include <set>

#include "sim/report/page/chart_parts.hpp"
#include "sim/report/page/page.hpp"

// A sweep's figures against the key with the most values, with a line for each choice of the others.

namespace trainsim {
namespace {

struct Plotted {
  Figure figure;
  const char* title;
  const char* unit;
  double scale;
};

constexpr std::array plotted{Plotted{Figure::step, "Step time", "seconds", 1},
                             Plotted{Figure::goodput, "Goodput", "%", 100},
                             Plotted{Figure::time, "Wall time", "days", 1 / 86400.0},
                             Plotted{Figure::cost, "Cost of the run", "US dollars", 1},
                             Plotted{Figure::deadline_odds, "Odds of meeting the deadline", "%", 100}};

struct Series {
  std::string name;
  std::vector<const SweepPoint*> points;  ///< Null where there is no result.
};

}  // namespace

std::vector<Chart> charts_for(const SweepResult& sweep) {
  const Grid& grid = sweep.grid;
  std::size_t along = 0;
  for (std::size_t key = 0; key < grid.keys().size(); ++key)
    along = grid.values_of(key).size() > grid.values_of(along).size() ? key : along;
  const std::vector<std::string>& ticks = grid.values_of(along);

  std::vector<Series> lines;
  bool is_cut = false;
  for (const SweepPoint& each : sweep.points) {
    const std::string name = grid.label(each.index, along);
    auto found = std::ranges::find(lines, name, &Series::name);
    is_cut = is_cut || (found == lines.end() && lines.size() == palette.size());
    if (each.failure || (found == lines.end() && is_cut)) continue;
    if (found == lines.end())
      found = lines.insert(lines.end(), {name, std::vector<const SweepPoint*>(ticks.size())});
    found->points[std::ranges::find(ticks, grid.values(each.index)[along]) - ticks.begin()] = &each;
  }

  std::vector<Chart> charts;
  for (const Plotted& plot : plotted) {
    Json datasets = Json::array();
    std::set<double> seen;
    for (const Series& series : lines) {
      Json values;
      for (const SweepPoint* each : series.points) {
        const std::optional<double> value = each != nullptr ? each->get(plot.figure) : std::nullopt;
        values.push_back(value ? Json(*seen.insert(*value * plot.scale).first) : Json());
      }
      datasets.emplace_back(line(series.name, values, apart(datasets.size())))["pointRadius"] =
          ticks.size() > 50 ? 0 : 3;
    }
    if (seen.size() > 1 || (plot.figure == Figure::goodput && !seen.empty()))
      charts.push_back(
          {plot.title,
           is_cut ? fmt::format("The first {} lines; results.csv has them all.", lines.size()) : "",
           chart("line", ticks, datasets, axis(printable(grid.keys()[along])), axis(plot.unit)),
           260 + height_of_legend(lines.size())});
  }
  return charts;
}

}  // namespace trainsim
