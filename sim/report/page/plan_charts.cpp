#include "sim/report/page/chart_parts.hpp"
#include "sim/report/page/page.hpp"
#include "sim/report/text/report.hpp"

namespace trainsim {
namespace {

Chart cost_chart(const PlanResult& result) {
  constexpr std::size_t most_bars = 12;
  std::vector<const RankedDesign*> leaders = leaders_of(result);
  std::erase_if(leaders, [](const RankedDesign* each) { return !each->fits; });
  leaders.resize(std::min(leaders.size(), most_bars));
  const bool in_millions = leaders.front()->predicted().cost.sum() >= Dollars(1e6);
  Json labels;
  for (const RankedDesign* design : leaders) labels.push_back(title_of(*design));
  Json datasets = Json::array();
  for (const CostPart part : all_of<CostPart>()) {
    std::vector<double> values;
    values.reserve(leaders.size());
    for (const RankedDesign* design : leaders)
      values.push_back(design->predicted().cost[part] / Dollars(in_millions ? 1e6 : 1));
    if (std::ranges::max(values) > 0)
      datasets.push_back(
          bars(cost_in_words[part], values, static_cast<std::size_t>(part), {{"maxBarThickness", 36}}));
  }
  return {"What each quote costs in all",
          "Nodes, network and storage are the share of their price that this time uses up.",
          chart("bar", labels, datasets,
                axis(in_millions ? "million US dollars" : "US dollars", {{"stacked", true}}),
                {{"stacked", true}}, "y"),
          110 + height_of(labels), true};
}

Chart timeline_chart(const PlanResult& result) {
  const RankedDesign& first = result.designs.front();
  const Seconds end = first.predicted().time;
  const Seconds unit = end >= 2 * day ? day : hour;
  Json labels;
  Json spans;
  Json colours;
  const auto add = [&](const std::string& name, Seconds from, Seconds to, std::size_t shade) {
    labels.push_back(label_of(name));
    spans.push_back({from / unit, to / unit});
    colours.push_back(colour(shade));
  };
  constexpr std::size_t grey = 7;
  if (first.lead_time > Seconds()) add("Delivery", Seconds(), first.lead_time, grey);
  for (const auto& [name, hold] : result.holds)
    add(name, first.lead_time, first.lead_time + hold.duration, 5);
  Seconds now = first.lead_time;
  const std::vector<Seconds> times = first.cluster_times();
  for (std::size_t index = 0; index < times.size(); ++index) {
    add(result.work[index].name, now, now + times[index], 0);
    now += times[index];
  }
  if (first.prospects.sure_time > end) add("Margin", end, first.prospects.sure_time, 2);

  Json x = axis(unit == day ? "days from the order" : "hours from the order", {{"min", 0}});
  Json limits = Json::array();
  if (const auto deadline = result.limits.deadline) {
    limits.push_back({{"axis", "x"}, {"value", *deadline / unit}, {"label", "deadline"}});
    x["suggestedMax"] = 1.02 * (*deadline / unit);
    labels.push_back(Json::array({""}));
  }
  const Json dataset = bars("", spans, 0, {{"backgroundColor", colours}, {"maxBarThickness", 24}});
  return {"The timeline",
          fmt::format("Each piece of work at its mean time. With the margin, it is done with odds of {:g}%.",
                      100 * result.limits.confidence),
          chart("bar", labels, Json::array({dataset}), x, Json::object(), "y", limits),
          70 + height_of(labels)};
}

}  // namespace

std::vector<Chart> charts_for(const PlanResult& result) {
  if (result.designs.empty() || !result.designs.front().fits) return {};
  const std::optional<StepResult>& step = result.step;
  std::vector<Chart> charts{cost_chart(result),
                            fabric_drawing(result.platform->parts, result.platform->gpus,
                                           step ? &step->network : nullptr, step ? step->time : Seconds()),
                            timeline_chart(result)};
  if (result.designs.size() > 1) charts.push_back(choice_chart(result));
  return charts;
}

}  // namespace trainsim
