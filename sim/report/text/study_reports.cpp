#include "sim/report/text/report.hpp"
#include "sim/text/changes.hpp"
// The reports of the commands that try many runs of one job.

namespace trainsim {
namespace {

std::string spares_of(const TuneOption& option) {
  return option.spares ? std::to_string(*option.spares) : "unlimited";
}

Table curve_of(const TunedOption& best) {
  constexpr double bar_width = 40;
  constexpr double bar_range = 0.04;
  Table curve{{"Interval", "goodput", "the best option; a # is 0.1 point"}, {}, true};
  for (const auto& [interval, goodput] : best.curve) {
    const double length =
        std::max(1.0, std::round(bar_width * (1 - (best.goodput.mean - goodput.mean) / bar_range)));
    curve.rows.push_back(
        {show(interval), show_percent(goodput.mean, 2),
         std::string(static_cast<std::size_t>(length), '#') + (interval == best.interval ? " best" : "")});
  }
  return curve;
}

Table lever_table(const std::vector<Lever>& levers) {
  Table table{{"Lever", "the change", "goodput", "points gained", "saves"},
              {},
              false,
              "What to fix first. Each row is one change alone, and what it saves is the most that it is "
              "worth paying."};
  for (const Lever& lever : levers)
    table.rows.push_back({lever.name, lever.change, percent(lever.goodput),
                          fmt::format("{:+.2f}", 100 * lever.gain),
                          show(Dollars(std::round(100 * lever.saved.value()) / 100))});
  return table;
}

std::string how_to_try(const Lever& lever) {
  return fmt::format("To try the first lever, add{}. With --json, each row lists its settings.",
                     as_set_flags(lever.settings));
}

std::string what_was_searched(const SearchResult& result) {
  return fmt::format(
      "Screened {} layouts{} and simulated {}. {}", show_whole(result.screened),
      result.framework ? fmt::format(" within the rules of {},", name_of(*result.framework)) : "",
      result.simulated,
      result.is_ranked   ? "Bounds rule out the rest of those."
      : result.is_proven ? "Bounds prove that none of those ranks above the first; the others are the best "
                           "of those simulated."
                         : "Bounds do not rule out all the rest; those were the most promising.");
}

std::string gain_over_written(const RunOutcome& written, const RunOutcome& best) {
  if (written.memory.fits == false)
    return fmt::format("The written layout, {}, does not fit in memory.", written.name);
  if (written.choice.is_like(best.choice)) return "That is the written layout.";
  const double gain = written.step.time / best.step.time - 1;
  return fmt::format("The written layout, {}, takes {}, so the first trains {} {}.{}", written.name,
                     show(written.step.time), percent(std::abs(gain)), gain >= 0 ? "faster" : "slower",
                     gain >= 0 ? "" : " The framework does not accept the written one.");
}

Table switch_table(const std::vector<SwitchGain>& switches, Seconds step) {
  Table table{{"Switch", "step", "faster by"},
              {},
              false,
              "Software switches that would speed up the first layout, each alone. Try one with --set."};
  for (const SwitchGain& gain : switches)
    table.rows.push_back(
        {gain.change.key + "=" + gain.change.value, show(gain.step), percent(step / gain.step - 1)});
  return table;
}

}  // namespace

Report report_of(const TuneResult& result) {
  const TuneOption& baseline = result.baseline;
  const TunedOption& best = *std::ranges::min_element(result.options, {}, &TunedOption::gpu_hours);
  Table table{{"Restart", "spares", "best interval", "goodput", "within 0.1 point", "Young/Daly",
               "GPU-hours saved", "saved"}};
  const auto known = [](auto figure) {
    return std::isfinite(figure / decltype(figure)(1)) ? show(figure) : "-";
  };
  for (const TunedOption& option : result.options) {
    table.rows.push_back(
        {show(option.restart), spares_of(option), show(option.interval), show_percent(option.goodput.mean, 2),
         show(option.flat_from) + " to " + show(option.flat_to), known(option.young_daly_interval),
         known(baseline.gpu_hours - option.gpu_hours), known(baseline.price - option.price)});
    if (!option.name.empty()) table.rows.back().insert(table.rows.back().begin(), option.name);
  }
  if (!best.name.empty()) table.header.insert(table.header.begin(), "Option");
  Report report{
      fmt::format("{}: save every {} for {} goodput, with {}a restart of {} and {} spares", result.name,
                  show(best.interval), percent(best.goodput.mean), best.name.empty() ? "" : best.name + ", ",
                  show(best.restart), spares_of(best)),
      {fmt::format(
          "As written{} it {}, restarts in {} and{} reaches {}. Savings are against that, for the same work.",
          baseline.name.empty() ? "" : " and with " + baseline.name + ",",
          baseline.interval == forever ? "never saves" : "saves every " + show(baseline.interval),
          show(baseline.restart), baseline.spares ? ", with " + spares_of(baseline) + " spares," : "",
          percent(baseline.goodput.mean))},
      {table, curve_of(best)}};
  if (baseline.interval == forever && best.gpu_hours >= baseline.gpu_hours)
    report.headline = fmt::format("{}: saving does not pay in this run. Without saves its goodput is {}",
                                  result.name, percent(baseline.goodput.mean));
  if (result.levers.empty()) return report;
  report.tables.insert(report.tables.begin() + 1, lever_table(result.levers));
  report.notes.push_back(how_to_try(result.levers.front()));
  return report;
}

Report report_of(const SearchResult& result) {
  const RunOutcome& best = result.fastest.front();
  Report report{
      fmt::format("{}: the fastest layout is {}, at {} a step", result.name, best.name, show(best.step.time)),
      {what_was_searched(result)},
      {{{"No.", "Layout", "GPUs", "idle", "step", "MFU", "memory", "left", "goodput", "gradients"}}}};
  for (const RunOutcome& run : result.fastest)
    report.tables[0].rows.push_back({std::to_string(report.tables[0].rows.size() + 1), run.name,
                                     show_whole(run.gpus.working), show_whole(run.gpus.idle()),
                                     show(run.step.time), percent(run.step.mfu), memory_cell(run),
                                     shown(run.memory.headroom), percent(run.run.goodput.mean),
                                     std::string(name_of(*run.choice.gradients))});
  if (result.written) report.verdict.insert(report.verdict.begin(), gain_over_written(*result.written, best));
  if (!result.switches.empty()) report.tables.push_back(switch_table(result.switches, best.step.time));
  report.notes.push_back(fmt::format(
      "The search varies the degrees, the micro-batch, the sharding and the recomputation. It splits the "
      "layers evenly, and leaves {} of "
      "memory spare where it can. Gradients have the framework's default precision, unless you give "
      "training.software.gradient_precision. "
      "A layout unlike any that has been measured ranks below a usual one that is nearly as fast.",
      show_percent(memory_margin, 0)));
  if (best.accuracy)
    report.notes.push_back(
        fmt::format("The model's error on similar runs is {}, so layouts closer than that may swap places on "
                    "a real cluster.",
                    percent(best.accuracy->mean)));
  return report;
}

Report report_of(const SlurmSubmission& submitted) {
  return {fmt::format("Submitted Slurm job {} as {} shards. The results will be in {}.", submitted.job,
                      submitted.shards, submitted.table)};
}

Report report_of(const SweepResult& sweep) {
  constexpr std::size_t most_points = 40;
  Report report{fmt::format("{} of {} points are in {}: {} ran now, {} were done before, {} failed",
                            sweep.points.size(), sweep.grid.size(), sweep.table, sweep.ran, sweep.resumed,
                            sweep.failed)};
  Table& table = report.tables.emplace_back(Table{sweep.grid.keys()});
  table.header.insert(table.header.end(), {"step", "MFU", "goodput", "cost", ""});
  for (const SweepPoint& point : std::span(sweep.points).first(std::min(most_points, sweep.points.size()))) {
    Row& row = table.rows.emplace_back(sweep.grid.values(point.index));
    row.insert(row.end(), {shown(point.get<Seconds>(Figure::step)), percent(point.get(Figure::mfu)),
                           percent(point.get(Figure::goodput)), shown(point.get<Dollars>(Figure::cost)),
                           point.failure                                            ? "failed"
                           : point.figures[Figure::fits] == SweepPoint::Cell(false) ? "does not fit"
                                                                                    : ""});
  }
  if (sweep.points.size() > most_points)
    report.notes.push_back(fmt::format("These are the first {} rows.", most_points));
  return report;
}

}  // namespace trainsim
