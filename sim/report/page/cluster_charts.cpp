#include <numeric>

#include "sim/report/page/chart_parts.hpp"
#include "sim/report/page/page.hpp"
#include "sim/report/text/report.hpp"

namespace trainsim {
namespace {

template <class Cause, class Size>
std::string stacked_by_variant(const ClusterResult& result, const Json& x, Size size) {
  Json labels;
  for (const ClusterOutcome& outcome : result.variants)
    labels.push_back(result.variants.size() > 1 ? label_of(outcome.name) : Json(""));
  Json datasets = Json::array();
  for (const Cause cause : all_of<Cause>()) {
    std::vector<double> values;
    for (const ClusterOutcome& outcome : result.variants) values.push_back(size(outcome, cause));
    if (std::ranges::max(values) > 1e-6)
      datasets.push_back(
          bars(name_of(cause), values, static_cast<std::size_t>(cause), {{"maxBarThickness", 46}}));
  }
  return chart("bar", labels, datasets, x, {{"stacked", true}}, "y");
}

Chart waits_chart(const ClusterResult& result) {
  std::map<double, std::string> sizes;
  for (const ClusterOutcome& outcome : result.variants) {
    for (const WaitsBySize& size : outcome.by_size) sizes.emplace(size.most_gpus, sizes_of(size));
  }
  Json labels = Json::array();
  for (const auto& [gpus, label] : sizes) labels.push_back(label);
  Json datasets = Json::array();
  Json recorded = Json::array();
  for (const ClusterOutcome& outcome : result.variants) {
    Json waits = Json::array();
    for (const WaitsBySize& size : outcome.by_size) {
      waits.push_back({{"x", sizes[size.most_gpus]}, {"y", size.simulated.mean / hour}});
      if (size.recorded && datasets.empty())
        recorded.push_back({{"x", sizes[size.most_gpus]}, {"y", size.recorded->mean / hour}});
    }
    datasets.push_back(bars(outcome.name, waits, 2 * datasets.size(), {{"maxBarThickness", 60}}));
  }
  if (!recorded.empty()) datasets.push_back(bars("recorded", recorded, 7, {{"maxBarThickness", 60}}));
  return {"Waits by job size", "The mean of all that a job waits.",
          chart("bar", labels, datasets, axis("GPUs"), axis("hours")), 280, true};
}

/// Of the queues that used most.
void add_queue_charts(std::vector<Chart>& charts, const ClusterOutcome& outcome, bool names_variant) {
  constexpr std::size_t most_queues = 6;
  std::vector<std::size_t> queues(outcome.queues.size());
  std::iota(queues.begin(), queues.end(), 0);
  std::ranges::stable_sort(queues, std::greater(),
                           [&](std::size_t queue) { return outcome.queues[queue].held; });
  queues.resize(std::min(queues.size(), most_queues));
  std::ranges::sort(queues);
  const bool is_in_days = outcome.first_span > 3 * day;
  const Seconds unit = is_in_days ? day : hour;
  for (const std::size_t queue : queues) {
    Json datasets;
    for (const auto& [label, figure] :
         {std::pair{"fair share", &QueueSample::share}, {"in use", &QueueSample::held}}) {
      Json points = Json::array();
      for (const QueueSample& sample : outcome.samples)
        points.push_back(point(sample.time / unit, (sample.*figure)[queue]));
      points.push_back(point(outcome.first_span / unit, (outcome.samples.back().*figure)[queue]));
      const bool is_use = figure == &QueueSample::held;
      datasets.emplace_back(line(label, points, is_use ? 1 : 6))
          .update({{"stepped", "before"}, {"fill", is_use}, {"borderWidth", 1}});
    }
    charts.push_back({fmt::format("Queue {}{}", outcome.cluster->queues[queue].name,
                                  names_variant ? ": " + outcome.name : ""),
                      "Its share is its quota and its part of the rest, as far as it asks for them.",
                      scatter(datasets,
                              axis(is_in_days ? "days" : "hours", {{"min", 0},
                                                                   {"max", outcome.first_span / unit},
                                                                   {"ticks", {{"includeBounds", false}}}}),
                              axis("GPUs", {{"min", 0}})),
                      220, queues.size() == 1});
  }
}

}  // namespace

std::vector<Chart> charts_for(const ClusterResult& result) {
  constexpr std::size_t most_timelines = 4;
  const int height = 150 + 46 * static_cast<int>(result.variants.size());
  const auto gpu_share = [](const ClusterOutcome& outcome, GpuUse use) {
    return 100 * (outcome.gpu_time[use] / std::max(outcome.gpu_time.sum(), microsecond));
  };
  const auto waited = [](const ClusterOutcome& outcome, WaitCause cause) {
    return outcome.all.each(outcome.all.waits[cause]) / minute;
  };
  std::vector<Chart> charts{
      {"Where the GPU time went", "Every GPU-second has one cause.",
       stacked_by_variant<GpuUse>(result, axis("% of GPU time", {{"stacked", true}, {"max", 100}}),
                                  gpu_share),
       height},
      {"What jobs waited for", "The mean over all jobs.",
       stacked_by_variant<WaitCause>(result, axis("minutes", {{"stacked", true}}), waited), height},
      waits_chart(result)};
  for (const ClusterOutcome& outcome :
       std::span(result.variants).first(std::min(result.variants.size(), most_timelines))) {
    if (outcome.first_span == Seconds()) continue;
    charts.push_back(occupancy_drawing(outcome));
    add_queue_charts(charts, outcome, result.variants.size() > 1);
  }
  return charts;
}

}  // namespace trainsim
