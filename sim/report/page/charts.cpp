#include "sim/report/page/chart_parts.hpp"
#include "sim/report/page/page.hpp"
#include "sim/report/text/report.hpp"
#include "sim/text/dates.hpp"

namespace trainsim {
namespace {

constexpr std::size_t most_spans = 6000;

using Runs = std::vector<const RunOutcome*>;

Json stage_labels(const RunOutcome& run) {
  Json labels;
  for (std::size_t stage = 0; stage < run.memory.stages.size(); ++stage)
    labels.push_back(std::to_string(stage));
  return labels;
}

template <class Part>
std::string name_in_chart(Part part) {
  return in_words(part);
}
std::string name_in_chart(Tier tier) { return tier_in_words[tier]; }

/// One stacked bar for each run. Parts that are nothing in every run are left out.
template <class Part>
Chart breakdown(const Runs& runs, const char* title, const char* caption, const Json& x,
                double (*size)(const RunOutcome&, Part)) {
  Json labels;
  for (const RunOutcome* run : runs) labels.push_back(runs.size() > 1 ? label_of(run->name) : Json(""));
  Json datasets = Json::array();
  for (const Part part : all_of<Part>()) {
    std::vector<double> values;
    for (const RunOutcome* run : runs) values.push_back(size(*run, part));
    if (std::ranges::max(values) > 1e-6)
      datasets.push_back(
          bars(name_in_chart(part), values, static_cast<std::size_t>(part), {{"maxBarThickness", 46}}));
  }
  return {title, caption, chart("bar", labels, datasets, x, {{"stacked", true}}, "y"),
          150 + height_of(labels)};
}

std::vector<Chart> time_charts(const Runs& runs) {
  const auto of_step = [](const RunOutcome& run, StepPart part) {
    return run.step.breakdown.value_or(StepBreakdown())[part].value();
  };
  const auto of_run = [](const RunOutcome& run, RunPart part) { return 100 * run.run.share_of(part); };
  std::vector<Chart> charts;
  if (runs[0]->step.breakdown)
    charts.push_back(breakdown<StepPart>(runs, "Where the step's time goes",
                                         "Traffic counts only where compute cannot hide it.",
                                         axis("seconds", {{"stacked", true}}), of_step));
  charts.push_back(breakdown<RunPart>(runs, "Where the run's time goes", "The mean over the trials.",
                                      axis("% of wall time", {{"stacked", true}, {"max", 100}}), of_run));
  return charts;
}

Chart memory_chart(const RunOutcome& run) {
  Json datasets;
  for (const auto& [name, part] : memory_parts) {
    Json values;
    for (const MemoryUse& stage : run.memory.stages) values.push_back(stage.*part / gigabyte);
    datasets.push_back(
        bars(name, values, datasets.size() + (datasets.size() > 2 ? 2 : 0), {{"maxBarThickness", 70}}));
  }
  Json reserves;
  for (const MemoryUse& stage : run.memory.stages) reserves.push_back(stage.reserve / gigabyte);
  datasets.push_back(bars("CUDA, NCCL and gaps", reserves, 7, {{"maxBarThickness", 70}}));
  const double capacity = run.memory.capacity / gigabyte;
  const Json limit{{"axis", "y"}, {"value", capacity}, {"label", "a GPU has " + show(run.memory.capacity)}};
  return {
      "Memory on each pipeline stage", "What the fullest GPU of each stage holds at its peak.",
      chart("bar", stage_labels(run), datasets, axis("stage", {{"stacked", true}}),
            axis("GB", {{"stacked", true}, {"suggestedMax", 1.05 * capacity}}), "x", Json::array({limit})),
      260, true};
}

Chart cycle_chart(const RunOutcome& run) {
  constexpr PerEnum<RlStage, const char*> labels{
      {"generation", "log-probabilities", "training", "sending the weights"}};
  constexpr PerEnum<RlStage, std::size_t> colours{{5, 1, 0, 2}};
  const bool is_split = run.choice.layout.engines.are_apart();
  const Json sides = is_split ? Json{"generators", "trainer"} : Json::array({"all GPUs"});
  Json datasets;
  for (const RlStage stage : all_of<RlStage>()) {
    Json spans = Json::array();
    for (const CycleSpan& span : run.cycle_spans) {
      if (span.stage != stage) continue;
      const auto add = [&](const Json& side) {
        spans.push_back({{"x", {span.start, span.end}}, {"y", side}});
      };
      add(stage == RlStage::generate ? sides.front() : sides.back());
      if (stage == RlStage::sync && is_split) add(sides.front());
    }
    datasets.push_back(
        bars(labels[stage], spans, colours[stage], {{"grouped", false}, {"inflateAmount", 0}}));
  }
  return {"The cycle",
          is_split ? "Three steps. Where a row is white, that side waits for the other."
                   : "Three steps, in which the GPUs take turns at the stages.",
          chart("bar", sides, datasets, axis("seconds", {{"min", 0}}), {{"grid", {{"display", false}}}}, "y"),
          190, true};
}

Chart timeline_chart(const RunOutcome& run) {
  if (run.step.cycle) return cycle_chart(run);
  std::vector<PassSpan> by_end = run.passes;
  std::ranges::sort(by_end, {}, &PassSpan::end);
  const bool is_cut = by_end.size() > most_spans;
  const Seconds until = is_cut ? by_end[most_spans].end : run.step.time;
  constexpr PerEnum<Pass, std::size_t> colours{{0, 2, 6, 5}};
  Json datasets;
  for (const Pass pass : all_of<Pass>()) {
    Json spans;
    for (const PassSpan& span : run.passes) {
      if (span.slot.pass == pass && span.start < until)
        spans.push_back({{"x", {span.start, span.end}}, {"y", std::to_string(span.stage)}});
    }
    if (!spans.empty())
      datasets.push_back(bars(name_of(pass), spans, colours[pass],
                              {{"grouped", false}, {"barPercentage", 1}, {"inflateAmount", 0}}));
  }
  return {"The pipeline",
          fmt::format("{} White is waiting: the bubble, exposed gradients and the optimizer.",
                      is_cut ? "The start of one step." : "One step."),
          chart("bar", stage_labels(run), datasets,
                axis("seconds", {{"min", 0}, {"max", until}, {"ticks", {{"includeBounds", false}}}}),
                axis("stage", {{"grid", {{"display", false}}}}), "y"),
          std::min(130 + 16 * run.choice.layout.pipeline, 600), true};
}

Chart tier_chart(const Runs& runs) {
  const auto cost = [](const RunOutcome& run, Tier tier) {
    return run.network && run.network->tells_of(tier) ? run.network->tiers[tier].cost.value() : 0;
  };
  return breakdown<Tier>(runs, "What each tier costs the step",
                         "The wait for traffic, by the links that held it back.",
                         axis("seconds", {{"stacked", true}}), cost);
}

/// The line is cut at the window's edges, so that the vertical axis fits what is shown.
std::string progress_between(const std::vector<Progress>& corners, Seconds from, Seconds to, Seconds unit) {
  Json points;
  Json stops = Json::array();
  for (std::size_t index = 0; index + 1 < corners.size(); ++index) {
    const Progress& start = corners[index];
    const Progress& end = corners[index + 1];
    if (end.time < from || start.time > to) continue;
    const auto at = [&](Seconds time) {
      return point(time / unit,
                   std::lerp(start.steps, end.steps, (time - start.time) / (end.time - start.time)));
    };
    if (points.empty())
      points.push_back(start.time < from ? at(from) : point(start.time / unit, start.steps));
    if (start.cause >= 0 && start.time >= from) stops.push_back(points.back());
    points.push_back(end.time > to ? at(to) : point(end.time / unit, end.steps));
  }
  const Json faults =
      bars("fault or stop", stops, 6, {{"borderWidth", 0}, {"pointRadius", stops.size() > 50 ? 1.2 : 4}});
  return scatter({line("steps", points, 0), faults}, axis(unit == day ? "days" : "hours into the run"),
                 axis("steps"));
}

/// Over a whole run a rollback is too small to see, so the largest also gets a chart of its own.
void add_progress_charts(std::vector<Chart>& charts, const RunOutcome& run) {
  const std::vector<Progress>& corners = run.trials.front().progress;
  charts.push_back({"Progress against wall time", "One trial, with its faults.",
                    progress_between(corners, Seconds(), corners.back().time, day)});
  std::size_t worst = 0;
  const auto lost_at = [&](std::size_t index) { return corners[index].steps - corners[index + 1].steps; };
  for (std::size_t index = 0; index + 2 < corners.size(); ++index)
    worst = lost_at(index) > lost_at(worst) ? index : worst;
  if (lost_at(worst) <= 0) return;
  const Seconds fault = corners[worst].time;
  const Seconds resumed = corners[worst + 2].time;
  const Seconds margin = resumed - fault + lost_at(worst) * run.step.time;
  charts.push_back({"Its largest rollback",
                    "The fault, its detection, the restart, and the lost steps done again.",
                    progress_between(corners, std::max(Seconds(), fault - margin), resumed + margin, hour)});
}

Chart outcome_chart(const RunOutcome& outcome) {
  constexpr std::size_t bins = 24;
  const LongRun& run = outcome.run;
  std::vector<double> values;
  for (const Trial& trial : outcome.trials)
    values.push_back(run.is_window ? 100 * trial.goodput() : trial.wall_time / day);
  const auto [least, most] = std::ranges::minmax(values);
  const double width = std::max((most - least) / bins, 1e-9);
  std::vector<int> counts(most > least ? bins : 1);
  for (const double value : values)
    ++counts[std::min(counts.size() - 1, static_cast<std::size_t>((value - least) / width))];
  Json labels;
  const int decimals = std::clamp(static_cast<int>(std::ceil(-std::log10(width))), 0, 3);
  for (int bin = 0; bin < std::ssize(counts); ++bin)
    labels.push_back(fmt::format("{:.{}f}", least + (bin + 0.5) * width, decimals));
  std::string caption = run.covers_operators ? "The spread between operators, with the luck of the faults."
                                             : "The spread that faults cause.";
  if (run.finish && outcome.accuracy)
    caption += fmt::format(" With the step's error as well, 90% take {} to {}.", show(run.finish->p05),
                           show(run.finish->p95));
  if (run.finish && run.start)
    caption += fmt::format(" 90% end from {} to {}.", show_date(*run.start, run.finish->p05),
                           show_date(*run.start, run.finish->p95));
  return {run.is_window ? "Goodput over the trials" : "When the run finishes", caption,
          chart("bar", labels, Json::array({bars("", counts, 0, {{"categoryPercentage", 1}})}),
                axis(run.is_window ? "% goodput" : "days",
                     {{"ticks", {{"maxTicksLimit", 8}}}, {"grid", {{"display", false}}}}),
                axis("trials"))};
}

Chart power_chart(const Runs& runs) {
  Json datasets;
  for (const RunOutcome* run : runs) {
    Json points;
    Seconds drawn;
    Seconds previous;
    for (const PowerSample& sample : run->power_profile) {
      // A restart takes a hundred steps' time, so long flat phases are drawn shorter.
      drawn += std::min(run->step.time, sample.time - std::exchange(previous, sample.time));
      points.push_back(point(drawn.value(), sample.facility.value() / 1e6));
    }
    datasets.emplace_back(line(runs.size() > 1 ? run->name : "", points, apart(datasets.size())))["stepped"] =
        "before";
  }
  return {"Power at the site",
          "Two steps, a checkpoint, two steps, a crash, the restart, and two more. Each wait is drawn no "
          "longer than a step.",
          scatter(datasets, axis("seconds, waits shortened", {{"min", 0}}), axis("MW", {{"min", 0}})), 260,
          runs.size() > 1};
}

std::vector<Chart> charts_for(const RunOutcome& run) {
  std::vector<Chart> charts = time_charts({&run});
  if (run.network)
    charts.insert(charts.end(), {fabric_drawing(run.fabric, run.gpus.total, &*run.network, run.step.time),
                                 tier_chart({&run})});
  if (run.model) charts.insert(charts.end(), {memory_chart(run), timeline_chart(run)});
  add_progress_charts(charts, run);
  charts.insert(charts.end(), {outcome_chart(run), power_chart({&run})});
  return charts;
}

std::vector<Chart> charts_for(const CompareResult& result) {
  // More lines than this would only hide each other.
  constexpr std::size_t most_profiles = 4;
  Runs runs;
  for (const ComparedRun& design : result.designs) runs.push_back(&design);
  std::vector<Chart> charts = time_charts(runs);
  charts.insert(charts.begin(), choice_chart(result));
  if (std::ranges::any_of(result.designs, [](const ComparedRun& each) { return each.network.has_value(); }))
    charts.push_back(tier_chart(runs));
  if (runs.size() <= most_profiles) charts.push_back(power_chart(runs));
  return charts;
}

std::vector<Chart> charts_for(const SearchResult& result) {
  Runs runs;
  for (const RunOutcome& run : result.fastest) runs.push_back(&run);
  std::vector<Chart> charts{time_charts(runs).front(), memory_chart(*runs[0]), timeline_chart(*runs[0])};
  charts[0].is_wide = true;
  for (const int index : {1, 2}) charts[index].title += ", in the fastest layout";
  return charts;
}

Chart lever_chart(const std::vector<Lever>& levers) {
  Json labels;
  Json saved;
  for (const Lever& lever : levers) {
    labels.push_back(label_of(lever.name));
    saved.push_back(lever.saved);
  }
  return {"What to fix first",
          "What each change alone saves on the same work, which is the most that it is worth paying.",
          chart("bar", labels, Json::array({bars("", saved, 0, {{"maxBarThickness", 28}})}), axis("dollars"),
                Json::object(), "y"),
          80 + height_of(labels), true};
}

std::vector<Chart> charts_for(const TuneResult& result) {
  Json curves;
  Json labels;
  Json saved;
  for (const TunedOption& option : result.options) {
    const std::string label =
        fmt::format("{}restart {}{}", option.name.empty() ? "" : option.name + ", ", show(option.restart),
                    option.spares ? fmt::format(", {} spares", *option.spares) : "");
    Json points;
    Json radii;
    for (const auto& [interval, goodput] : option.curve) {
      points.push_back(point(interval / minute, 100 * goodput.mean));
      radii.push_back(interval == option.interval ? 5 : 1.5);
      if (interval == option.interval)
        points.back()["name"] = fmt::format("{}: {}", show(interval), percent(goodput.mean));
    }
    curves.emplace_back(line(label, points, apart(curves.size())))["pointRadius"] = radii;
    labels.push_back(label_of(label));
    saved.push_back(result.baseline.gpu_hours - option.gpu_hours);
  }
  std::vector<Chart> charts{{"Goodput against the checkpoint interval",
                             "Every point meets the same faults. The large dot is the best.",
                             scatter(curves, axis("minutes between saves", {{"type", "logarithmic"}}),
                                     axis("% goodput", {{"grace", "10%"}})),
                             340, true}};
  if (!result.levers.empty()) charts.insert(charts.begin(), lever_chart(result.levers));
  if (result.options.size() > 1)
    charts.push_back({"What each option saves",
                      "Against the scenario as written, for the same work, with spares paid for.",
                      chart("bar", labels, Json::array({bars("", saved, 0, {{"maxBarThickness", 40}})}),
                            axis("GPU-hours"), Json::object(), "y"),
                      110 + height_of(labels), true});
  return charts;
}

std::vector<Chart> charts_for(const Remarks& /*any_other*/) { return {}; }

}  // namespace

std::vector<Chart> charts_of(const Result& result) {
  return std::visit([](const auto& each) { return charts_for(each); }, result);
}

}  // namespace trainsim
