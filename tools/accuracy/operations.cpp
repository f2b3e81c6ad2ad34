#include "tools/accuracy/operations.hpp"

#include <boost/math/statistics/univariate_statistics.hpp>

#include "sim/run/trials.hpp"
#include "sim/study/run/run.hpp"

namespace trainsim {
namespace {

/// What a refit may multiply the built-in value by.
constexpr std::array refits{0.125, 0.25, 0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 2.8, 4.0, 8.0};
constexpr std::size_t as_built_in = 5;

constexpr std::array save_figures{std::pair{"stall_s", "Stall"}, std::pair{"save_s", "Save"},
                                  std::pair{"load_s", "Load"}};

double median_of(std::vector<double> values) { return boost::math::statistics::median(values); }

double factor_between(Seconds first, Seconds second) { return std::max(first / second, second / first); }

/// The refit with the least error.
std::size_t best_refit(const std::function<double(std::size_t)>& error_of) {
  std::size_t best = as_built_in;
  for (std::size_t refit = 0; refit < refits.size(); ++refit)
    best = error_of(refit) < error_of(best) ? refit : best;
  return best;
}

std::vector<Spread<double>> goodput_by_refit(PreparedRun& run) {
  std::vector<Spread<double>> goodputs;
  const Seconds built_in = run.setup.recovery.fix->median;
  for (const double refit : refits) {
    run.setup.recovery.fix->median = built_in * refit;
    run.faults.operators = draw_operators(run.faults, run.setup, run.scenario.trials);
    goodputs.push_back(
        goodput_of(simulate_patiently(run, run.setup, run.scenario.trials, engine::available_cores())));
  }
  return goodputs;
}

}  // namespace

std::vector<RealGoodput> real_goodputs() {
  constexpr int first_recent_year = 2024;
  std::vector<RealGoodput> runs;
  std::vector<std::vector<Spread<double>>> refitted;
  for (const Json& record : read_data("operations.jsonl")) {
    PreparedRun run(load_scenario(tree_of(record["scenario"])).scenario, {engine::available_cores()});
    refitted.push_back(goodput_by_refit(run));
    runs.push_back({record["run"], record["publisher"], run.faults.fleet.gpus,
                    record["year"] >= first_recent_year, record["goodput"], refitted.back()[as_built_in]});
  }
  for (std::size_t held = 0; held < runs.size(); ++held) {
    runs[held].left_out = refitted[held][best_refit([&](std::size_t refit) {
      std::vector<double> predicted;
      std::vector<double> measured;
      for (std::size_t other = 0; other < runs.size(); ++other) {
        if (!runs[other].is_recent || runs[other].publisher == runs[held].publisher) continue;
        predicted.push_back(refitted[other][refit].p50);
        measured.push_back(runs[other].measured);
      }
      return std::abs(median_of(predicted) - median_of(measured));
    })];
  }
  return runs;
}

GoodputScore score_of(const std::vector<RealGoodput>& runs, Spread<double> RealGoodput::*prediction) {
  std::vector<double> errors;
  double inside = 0;
  for (const RealGoodput& run : runs) {
    const Spread<double>& predicted = run.*prediction;
    errors.push_back(std::abs(predicted.p50 - run.measured));
    inside += predicted.p05 <= run.measured && run.measured <= predicted.p95 ? 1 : 0;
  }
  return {median_of(errors), inside / std::ssize(runs)};
}

std::vector<RealSave> real_saves() {
  std::vector<RealSave> saves;
  for (const Json& record : read_data("save_times.jsonl")) {
    const PreparedRun run(load_scenario(tree_of(record["scenario"])).scenario, {engine::available_cores()});
    const SaveCycle& save = run.main_setup().saves[Store::shared];
    const int gpus = run.faults.fleet.gpus;
    const std::map<std::string, Seconds> stated{
        {"stall_s", save.stall}, {"save_s", save.durable_after}, {"load_s", save.load}};
    for (const auto& [figure, seconds] : record["measured"].items())
      saves.push_back(
          {record["run"], record["publisher"], figure, gpus, Seconds(seconds.get<double>()),
           stated.at(figure),
           figure == "stall_s" ? Seconds() : coordination_time(run.scenario.main().checkpoint, gpus)});
  }
  const auto refitted = [](const RealSave& save, std::size_t refit) {
    return save.stated + save.coordination * (refits.at(refit) - 1);
  };
  for (RealSave& held : saves) {
    held.left_out = refitted(held, best_refit([&](std::size_t refit) {
                               double error = 0;
                               for (const RealSave& other : saves) {
                                 if (other.publisher != held.publisher)
                                   error += std::pow(std::log(refitted(other, refit) / other.measured), 2);
                               }
                               return error;
                             }));
  }
  return saves;
}

double median_factor(const std::vector<RealSave>& saves, const std::string& figure,
                     Seconds RealSave::*prediction) {
  std::vector<double> factors;
  for (const RealSave& save : saves) {
    if (save.figure == figure) factors.push_back(factor_between(save.*prediction, save.measured));
  }
  return median_of(factors);
}

std::string goodput_tables(const std::vector<RealGoodput>& runs) {
  std::string text = "| | Median error | Runs inside the stated range |\n|---|--:|--:|\n";
  for (const auto& [name, prediction] :
       {std::pair{"As fitted", &RealGoodput::stated}, {"Source left out", &RealGoodput::left_out}}) {
    const GoodputScore score = score_of(runs, prediction);
    text += fmt::format("| {} | {:.0f} points | {:.0f} of {} |\n", name, 100 * score.median_error,
                        score.inside * std::ssize(runs), runs.size());
  }
  text +=
      "\n| Run | GPUs | Published | Stated median | Stated range | In the fit |\n|---|--:|--:|--:|--:|---|\n";
  for (const RealGoodput& run : runs)
    text +=
        fmt::format("| {} | {} | {} | {} | {} to {} | {} |\n", run.run, show_whole(run.gpus),
                    show_percent(run.measured), show_percent(run.stated.p50), show_percent(run.stated.p05),
                    show_percent(run.stated.p95), run.is_recent ? "yes" : "no");
  return text;
}

std::string save_tables(const std::vector<RealSave>& saves) {
  std::string summary = "| | Cases | Median factor, as fitted | Source left out |\n|---|--:|--:|--:|\n";
  std::string cases = "\n| Figure | Run | GPUs | Predicted | Published |\n|---|---|--:|--:|--:|\n";
  for (const auto& [figure, name] : save_figures) {
    summary += fmt::format(
        "| {} | {} | {:.1f} | {:.1f} |\n", name, std::ranges::count(saves, figure, &RealSave::figure),
        median_factor(saves, figure, &RealSave::stated), median_factor(saves, figure, &RealSave::left_out));
    for (const RealSave& save : saves) {
      if (save.figure == figure)
        cases += fmt::format("| {} | {} | {} | {} | {} |\n", name, save.run, show_whole(save.gpus),
                             show(save.stated), show(save.measured));
    }
  }
  return summary + cases;
}

}  // namespace trainsim
