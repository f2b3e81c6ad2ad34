#include "sim/report/page/chart_parts.hpp"
#include "sim/report/page/page.hpp"
#include "sim/report/text/report.hpp"

// Cost against time, for `compare` and `plan`.

namespace trainsim {
namespace {

struct Choice {
  std::string name;
  Seconds time;
  Dollars price;
  std::vector<Limit> broken;
  std::optional<Seconds> sure_time{};
};

Chart cost_against_time(std::vector<Choice> choices, const std::string& caption,
                        std::optional<Seconds> deadline) {
  constexpr std::size_t most_named = 24;
  const bool in_days = std::ranges::max(choices, {}, &Choice::time).time >= 2 * day;
  const bool in_millions = std::ranges::max(choices, {}, &Choice::price).price >= Dollars(1e6);
  const Seconds time_unit = in_days ? day : hour;
  const Dollars price_unit(in_millions ? 1e6 : 1);
  const auto at = [&](Seconds time, Dollars price) { return point(time / time_unit, price / price_unit); };

  Json within = Json::array();
  Json past = Json::array();
  const Choice first = choices.front();
  for (std::size_t index = 0; index < choices.size(); ++index) {
    const Choice& choice = choices[index];
    Json& dot = (choice.broken.empty() ? within : past).emplace_back(at(choice.time, choice.price));
    if (index < most_named)
      dot["name"] = choice.name + (choice.broken.empty() ? "" : " (" + limits_cell(choice.broken) + ")");
  }
  std::ranges::stable_sort(choices, {}, [](const Choice& each) { return std::pair(each.time, each.price); });
  Json frontier = Json::array();
  std::optional<Dollars> least;
  for (const Choice& choice : choices) {
    if (std::ranges::count(choice.broken, Limit::memory) > 0 || (least && choice.price >= *least)) continue;
    least = choice.price;
    frontier.push_back(at(choice.time, choice.price));
  }

  Json datasets = Json::array();
  if (!within.empty()) datasets.push_back(bars("meets the limits", within, 0, {{"pointRadius", 5}}));
  if (!past.empty())
    datasets.push_back(bars(
        "breaks a limit", past, 6,
        {{"pointRadius", 6}, {"pointStyle", "crossRot"}, {"borderWidth", 2}, {"borderColor", colour(6)}}));
  datasets.emplace_back(line("frontier", frontier, 5))
      .update({{"pointRadius", 8}, {"backgroundColor", "transparent"}});
  if (first.sure_time)
    datasets.emplace_back(
        line("", {at(first.time, first.price), at(*first.sure_time, first.price)}, 1))["borderWidth"] = 2;

  Json x = axis(in_days ? "days" : "hours", {{"grace", "15%"}});
  Json y = axis(fmt::format("total cost, {}US dollars", in_millions ? "million " : ""), {{"grace", "10%"}});
  // An axis that spans less would stretch a gap that means nothing over the whole chart.
  constexpr double least_reach = 0.03;
  const auto around = [](double low, double high) {
    return Json{{"suggestedMin", low * (1 - least_reach)}, {"suggestedMax", high * (1 + least_reach)}};
  };
  const double time = first.time / time_unit;
  x.update(around(time, time));
  y.update(around(first.price / price_unit, first.price / price_unit));
  Json limits = Json::array();
  if (deadline) {
    const double value = *deadline / time_unit;
    limits.push_back({{"axis", "x"}, {"value", value}, {"label", "deadline " + show(*deadline)}});
    x.update(around(std::min(time, value), std::max(time, value)));
  }
  return {"Cost against days", caption + " Nothing is both cheaper and faster than a design on the frontier.",
          chart("scatter", Json::array(), datasets, x, y, "x", limits),
          300 + 14 * static_cast<int>(std::min(choices.size(), most_named)), true};
}

}  // namespace

Chart choice_chart(const CompareResult& result) {
  std::vector<Choice> choices;
  std::optional<Seconds> deadline = result.designs.front().run.deadline;
  for (const ComparedRun& run : result.designs) {
    choices.push_back({run.name, run.time, run.price, run.design.broken_limits()});
    if (run.run.deadline != deadline) deadline.reset();
  }
  return cost_against_time(choices, "For the same work.", deadline);
}

Chart choice_chart(const PlanResult& result) {
  std::vector<Choice> choices;
  for (const RankedDesign& design : result.designs) {
    const Turnout turnout = design.predicted();
    if (design.fits)
      choices.push_back({title_of(design), turnout.time, turnout.cost.sum(), design.broken_limits(),
                         design.prospects.sure_time});
  }
  return cost_against_time(
      choices,
      fmt::format(
          "Dots are mean times. The first design's bar ends at the time that holds with odds of {:g}%.",
          100 * result.limits.confidence),
      result.limits.deadline);
}

}  // namespace trainsim
