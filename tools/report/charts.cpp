#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "tools/report/report.hpp"

namespace trainsim {
namespace {

// Okabe and Ito's colour-blind-safe set, and two greys.
constexpr std::array palette{"#0072b2", "#56b4e9", "#e69f00", "#f0e442", "#cc79a7",
                             "#009e73", "#d55e00", "#b8bcc4", "#555b66"};
constexpr std::size_t most_spans = 6000;

using Runs = std::vector<const Json*>;

const char* colour(std::size_t index) { return palette.at(index % palette.size()); }
double in_days(const Json& seconds) { return seconds.get<double>() / day.value(); }
Json axis(const std::string& title, Json more = Json::object()) {
  more["title"] = {{"display", true}, {"text", title}};
  return more;
}

Json chart(const char* type, Json data, Json x, Json y) {
  const bool needs_legend = data["datasets"].size() > 1;
  return {{"type", type},
          {"data", std::move(data)},
          {"options",
           {{"scales", {{"x", std::move(x)}, {"y", std::move(y)}}},
            {"plugins", {{"legend", {{"display", needs_legend}, {"position", "bottom"}}}}}}}};
}

Json sideways(Json config) {
  config["options"]["indexAxis"] = "y";
  return config;
}

/// Long names break at their commas, to leave room for the bars on a narrow screen.
Json label_of(const Json& name) {
  Json lines = Json::array();
  const std::string text = text_of(name);
  for (const std::string_view part : split(text, ',')) lines.push_back(trim(part));
  return lines;
}

/// Chart.js leaves labels out if their bars are too close for the tallest.
int height_of(const Json& labels) {
  std::size_t lines = 2;
  for (const Json& label : labels) lines = std::max(lines, label.size());
  return static_cast<int>((10 + 16 * lines) * labels.size());
}

Json line(const std::string& label, Json points, std::size_t index) {
  return {{"label", label},
          {"data", std::move(points)},
          {"showLine", true},
          {"borderColor", colour(index)},
          {"backgroundColor", colour(index)},
          {"borderWidth", 1.5},
          {"pointRadius", 0}};
}

Json point(double x, double y) { return {{"x", x}, {"y", y}}; }

/// One stacked bar for each run, from a breakdown. Parts that are nothing in every run are left out.
Chart breakdown(const Runs& runs, const char* section, const std::string& title, const std::string& caption) {
  const bool is_run = section == std::string_view("run");
  Json data{{"labels", Json::array()}, {"datasets", Json::array()}};
  for (const Json* run : runs)
    data["labels"].push_back(runs.size() > 1 ? label_of((*run)["name"]) : Json(""));
  std::size_t index = 0;
  for (const auto& part : (*runs[0])[section]["breakdown_s"].items()) {
    std::vector<double> values;
    for (const Json* run : runs) {
      const Json& parts = (*run)[section]["breakdown_s"];
      values.push_back(parts.is_null()
                           ? 0
                           : parts[part.key()].get<double>() *
                                 (is_run ? 100 / (*run)["run"]["wall_time_s"]["mean"].get<double>() : 1));
    }
    if (std::ranges::max(values) > 1e-6)
      data["datasets"].push_back({{"label", in_words(part.key())},
                                  {"data", values},
                                  {"backgroundColor", colour(index)},
                                  {"maxBarThickness", 46}});
    ++index;
  }
  Json x = axis(is_run ? "% of wall time" : "seconds", {{"stacked", true}});
  if (is_run) x["max"] = 100;
  return {title, caption, sideways(chart("bar", data, x, {{"stacked", true}})),
          150 + height_of(data["labels"])};
}

std::vector<Chart> time_charts(const Runs& runs) {
  std::vector<Chart> charts;
  if (!(*runs[0])["step"]["breakdown_s"].is_null())
    charts.push_back(breakdown(runs, "step", "Where the step's time goes",
                               "Traffic counts only where compute cannot hide it."));
  charts.push_back(breakdown(runs, "run", "Where the run's time goes", "The mean over the replicas."));
  return charts;
}

Chart memory_chart(const Json& run) {
  const Json& stages = run["memory"]["stages"];
  Json data{{"labels", Json::array()}, {"datasets", Json::array()}};
  for (std::size_t stage = 0; stage < stages.size(); ++stage) data["labels"].push_back(std::to_string(stage));
  for (const auto& part : stages[0].items()) {
    std::vector<double> values;
    for (const Json& stage : stages) values.push_back(stage[part.key()].get<double>() / 1e9);
    data["datasets"].push_back(
        {{"label", split(part.key(), '_').front()},
         {"data", values},
         {"backgroundColor", colour(data["datasets"].size() + (data["datasets"].size() > 2 ? 2 : 0))},
         {"maxBarThickness", 70}});
  }
  const double capacity = run["memory"]["capacity_bytes"].get<double>() / 1e9;
  return {"Memory on each pipeline stage",
          fmt::format("Tensors at their peak. A GPU has {}.", shown<Bytes>(run["memory"]["capacity_bytes"])),
          chart("bar", data, axis("stage", {{"stacked", true}}),
                axis("GB", {{"stacked", true}, {"suggestedMax", capacity}}))};
}

Chart timeline_chart(const Json& run) {
  const Json& passes = run["detail"]["passes"];
  std::vector<double> ends;
  for (const Json& span : passes) ends.push_back(span[3]);
  std::ranges::sort(ends);
  const bool is_cut = ends.size() > most_spans;
  const double until = is_cut ? ends[most_spans] : run["step"]["time_s"].get<double>();
  const std::size_t stages = run["memory"]["stages"].size();
  Json data{{"labels", Json::array()}, {"datasets", Json::array()}};
  for (std::size_t stage = 0; stage < stages; ++stage) data["labels"].push_back(std::to_string(stage));
  for (const auto& [pass, index] :
       {std::pair{"forward", 0}, {"backward", 2}, {"input gradient", 6}, {"weight gradient", 5}}) {
    Json bars = Json::array();
    for (const Json& span : passes) {
      if (span[1] == pass && span[2] < until)
        bars.push_back({{"x", {span[2], span[3]}}, {"y", text_of(span[0])}});
    }
    if (!bars.empty())
      data["datasets"].push_back({{"label", pass},
                                  {"data", bars},
                                  {"backgroundColor", colour(index)},
                                  {"grouped", false},
                                  {"barPercentage", 1},
                                  {"inflateAmount", 0}});
  }
  return {"The pipeline",
          fmt::format("{} White is waiting: the bubble, exposed gradients and the optimizer.",
                      is_cut ? "The start of one step." : "One step."),
          sideways(chart("bar", data,
                         axis("seconds", {{"min", 0}, {"max", until}, {"ticks", {{"includeBounds", false}}}}),
                         axis("stage", {{"grid", {{"display", false}}}}))),
          static_cast<int>(std::min<std::size_t>(130 + 16 * stages, 600)), true};
}

Chart fabric_chart(const Runs& runs) {
  Json data{{"labels", Json::array()}, {"datasets", Json::array()}};
  const std::array<std::pair<const char*, const char*>, 4> tiers{
      {{"core", "spine to core"}, {"spine", "leaf to spine"}, {"nic", "NIC to leaf"}, {"nvlink", "NVLink"}}};
  for (const auto& [tier, name] : tiers) {
    const Json cables = (*runs[0])["fabric"]["cables_by_tier"].value(tier, Json());
    data["labels"].push_back(runs.size() == 1 && !cables.is_null()
                                 ? Json::array({name, show_whole(cables) + " cables"})
                                 : Json(name));
  }
  const auto add = [&](const Json& run, const char* figure, const std::string& label) {
    std::vector<double> loads;
    loads.reserve(tiers.size());
    for (const auto& tier : tiers)
      loads.push_back(
          run["network"].is_null() ? 0 : 100 * run["network"]["tiers"][tier.first][figure].get<double>());
    data["datasets"].push_back(
        {{"label", label}, {"data", loads}, {"backgroundColor", colour(2 * data["datasets"].size())}});
  };
  for (const Json* run : runs)
    add(*run, "mean_load", runs.size() == 1 ? "over the step" : text_of((*run)["name"]));
  if (runs.size() == 1) add(*runs[0], "peak_load", "at its peak");
  return {
      "The fabric's load",
      runs.size() == 1 ? "The busiest link of each tier." : "The busiest link of each tier, over a step.",
      sideways(chart("bar", data, axis("% of usable bandwidth", {{"suggestedMax", 100}}), Json::object())),
      280};
}

Chart progress_between(const Json& corners, double from, double to, Seconds unit, const std::string& title,
                       const std::string& caption) {
  Json points = Json::array();
  Json stops = Json::array();
  for (std::size_t index = 0; index < corners.size(); ++index) {
    const double time = corners[index][0];
    if (index + 1 < corners.size() && corners[index + 1][0] < from) continue;
    points.push_back(point(time / unit.value(), corners[index][1]));
    if (corners[index][2] == true) stops.push_back(points.back());
    if (time > to) break;
  }
  // The line is cut at the window's edges, so that the vertical axis fits what is shown.
  const auto cut = [&](Json& outer, const Json& inner, double edge) {
    const double along =
        (edge - inner["x"].get<double>()) / (outer["x"].get<double>() - inner["x"].get<double>());
    if (along >= 0 && along < 1)
      outer = point(edge, std::lerp(inner["y"].get<double>(), outer["y"].get<double>(), along));
  };
  if (points.size() > 1) {
    cut(points.front(), points[1], from / unit.value());
    cut(points.back(), points[points.size() - 2], to / unit.value());
  }
  Json shown_stops = Json::array();
  std::copy_if(stops.begin(), stops.end(), std::back_inserter(shown_stops), [&](const Json& stop) {
    return stop["x"] >= from / unit.value() && stop["x"] <= to / unit.value();
  });
  Json datasets{line("steps", points, 0),
                {{"label", "fault or stop"},
                 {"data", shown_stops},
                 {"backgroundColor", colour(6)},
                 {"borderWidth", 0},
                 {"pointRadius", shown_stops.size() > 50 ? 1.2 : 4}}};
  return {title, caption,
          chart("scatter", {{"datasets", datasets}}, axis(unit == day ? "days" : "hours into the run"),
                axis("steps"))};
}

/// Over a whole run a rollback is too small to see, so the largest also gets a chart of its own.
std::vector<Chart> progress_charts(const Json& run) {
  const Json& corners = run["detail"]["progress"];
  std::vector<Chart> charts{progress_between(corners, 0, corners.back()[0], day, "Progress against wall time",
                                             "One replica, with its faults.")};
  std::size_t worst = 0;
  const auto lost_at = [&](std::size_t index) {
    return corners[index][1].get<double>() - corners[index + 1][1].get<double>();
  };
  for (std::size_t index = 0; index + 2 < corners.size(); ++index)
    worst = lost_at(index) > lost_at(worst) ? index : worst;
  if (lost_at(worst) <= 0) return charts;
  const double fault = corners[worst][0];
  const double resumed = corners[worst + 2][0];
  const double margin = resumed - fault + lost_at(worst) * run["step"]["time_s"].get<double>();
  charts.push_back(progress_between(corners, std::max(0.0, fault - margin), resumed + margin, hour,
                                    "Its largest rollback",
                                    "The fault, its detection, the restart, and the lost steps done again."));
  return charts;
}

Chart outcome_chart(const Json& run) {
  constexpr std::size_t bins = 24;
  const bool is_window = run["run"]["is_window"];
  std::vector<double> values = run["detail"]["outcomes"];
  for (double& value : values) value = is_window ? 100 * value : value / day.value();
  const auto [least, most] = std::ranges::minmax(values);
  const double width = std::max((most - least) / bins, 1e-9);
  std::vector<int> counts(most > least ? bins : 1);
  for (const double value : values)
    ++counts[std::min(counts.size() - 1, static_cast<std::size_t>((value - least) / width))];
  Json labels = Json::array();
  const int decimals = std::clamp(static_cast<int>(std::ceil(-std::log10(width))), 0, 3);
  for (std::size_t bin = 0; bin < counts.size(); ++bin)
    labels.push_back(fmt::format("{:.{}f}", least + (static_cast<double>(bin) + 0.5) * width, decimals));
  std::string caption = "The spread that faults cause; the model's own error comes on top.";
  if (!is_window && run["run"].contains("finish_date"))
    caption += fmt::format(" 90% end from {} to {}.", text_of(run["run"]["finish_date"]["p05"]),
                           text_of(run["run"]["finish_date"]["p95"]));
  const Json dataset{{"data", counts}, {"backgroundColor", colour(0)}, {"categoryPercentage", 1}};
  return {is_window ? "Goodput over the replicas" : "When the run finishes", caption,
          chart("bar", {{"labels", labels}, {"datasets", Json::array({dataset})}},
                axis(is_window ? "% goodput" : "days",
                     {{"ticks", {{"maxTicksLimit", 8}}}, {"grid", {{"display", false}}}}),
                axis("replicas"))};
}

Chart power_chart(const Runs& runs) {
  Json datasets = Json::array();
  for (const Json* run : runs) {
    // A restart takes a hundred steps' time, so long flat phases are drawn shorter.
    const double longest = (*run)["step"]["time_s"];
    Json points = Json::array();
    double drawn = 0;
    double previous = 0;
    for (const Json& sample : (*run)["detail"]["power"]) {
      drawn += std::min(longest, sample[0].get<double>() - std::exchange(previous, sample[0].get<double>()));
      points.push_back(point(drawn, sample[2].get<double>() / 1e6));
    }
    datasets.push_back(line(text_of((*run)["name"]), points, 2 * datasets.size()));
    datasets.back()["stepped"] = "before";
  }
  return {"Power at the site",
          "Two steps, a checkpoint, two steps, a crash, the restart, and two more. Each wait is drawn no "
          "longer than a step.",
          chart("scatter", {{"datasets", datasets}}, axis("seconds, waits shortened", {{"min", 0}}),
                axis("MW", {{"min", 0}}))};
}

Chart cost_chart(const Runs& runs) {
  Json datasets = Json::array();
  for (const Json* run : runs) {
    const Json& work = (*run)["equal_work"];
    const bool fits = (*run)["memory"]["fits"] != false;
    datasets.push_back(
        {{"label", text_of((*run)["name"]) + (fits ? "" : " (does not fit)")},
         {"data", Json::array({point(in_days(work["time_s"]), work["usd"].get<double>() / 1e6)})},
         {"pointRadius", 8},
         {"pointStyle", fits ? "circle" : "crossRot"},
         {"backgroundColor", colour(2 * datasets.size())},
         {"borderColor", colour(2 * datasets.size())}});
  }
  return {"Cost against days", "For the same work. Lower and further left is better.",
          chart("scatter", {{"datasets", datasets}}, axis("days", {{"min", 0}, {"grace", "10%"}}),
                axis("million US dollars", {{"min", 0}, {"grace", "10%"}})),
          280};
}

Runs runs_in(const Json& result) {
  Runs runs;
  for (const Json& run : result["results"]) runs.push_back(&run);
  return runs;
}

}  // namespace

std::vector<Chart> chart_run(const Json& result) {
  std::vector<Chart> charts = time_charts({&result});
  if (!result["network"].is_null())
    charts.insert(charts.end(), {memory_chart(result), fabric_chart({&result}), timeline_chart(result)});
  std::ranges::move(progress_charts(result), std::back_inserter(charts));
  charts.insert(charts.end(), {outcome_chart(result), power_chart({&result})});
  return charts;
}

std::vector<Chart> chart_compare(const Json& result) {
  const Runs runs = runs_in(result);
  std::vector<Chart> charts = time_charts(runs);
  charts.insert(charts.begin(), {cost_chart(runs), fabric_chart(runs)});
  charts.push_back(power_chart(runs));
  charts.back().is_wide = true;
  return charts;
}

std::vector<Chart> chart_search(const Json& result) {
  std::vector<Chart> charts{time_charts(runs_in(result)).front(), memory_chart(result["results"][0]),
                            timeline_chart(result["results"][0])};
  charts[1].title += ", in the fastest layout";
  charts[2].title += ", in the fastest layout";
  return charts;
}

std::vector<Chart> chart_tune(const Json& result) {
  Json curves = Json::array();
  Json labels = Json::array();
  Json saved = Json::array();
  for (const Json& option : result["results"]) {
    const std::string name = text_of(option["name"]);
    const std::string label =
        fmt::format("{}restart {}{}", name.empty() ? "" : name + ", ", shown<Seconds>(option["restart_s"]),
                    option["spares"].is_null() ? "" : ", " + text_of(option["spares"]) + " spares");
    Json points = Json::array();
    Json radii = Json::array();
    for (const Json& each : option["curve"]) {
      points.push_back(
          point(each["interval_s"].get<double>() / minute.value(), 100 * each["goodput"].get<double>()));
      radii.push_back(each["interval_s"] == option["best_interval_s"] ? 5 : 1.5);
    }
    curves.push_back(line(label, points, 2 * curves.size()));
    curves.back()["pointRadius"] = radii;
    labels.push_back(label_of(label));
    saved.push_back(option["gpu_hours_saved"]);
  }
  const Json bars{{"data", saved}, {"backgroundColor", colour(0)}, {"maxBarThickness", 40}};
  return {
      {"Goodput against the checkpoint interval",
       "Every point meets the same faults. The large dot is the best.",
       chart("scatter", {{"datasets", curves}}, axis("minutes between saves", {{"type", "logarithmic"}}),
             axis("% goodput")),
       340, true},
      {"What each option saves", "Against the scenario as written, for the same work, with spares paid for.",
       sideways(chart("bar", {{"labels", labels}, {"datasets", Json::array({bars})}}, axis("GPU-hours"),
                      Json::object())),
       110 + height_of(labels), true}};
}

std::vector<Chart> chart_sweep(const Json& result) {
  Json points = Json::array();
  for (const Json& row : result.value("results", Json::array())) {
    if (row["error"].is_null())
      points.push_back(point(row["step.time_s"], 100 * row["run.goodput.mean"].get<double>()));
  }
  const Json dataset{{"data", points}, {"backgroundColor", colour(0)}, {"pointRadius", 4}};
  return {
      {"Every point", "Higher and further left is better.",
       chart("scatter", {{"datasets", Json::array({dataset})}}, axis("seconds a step"), axis("% goodput")),
       320, true}};
}

}  // namespace trainsim
