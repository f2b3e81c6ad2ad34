#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "tools/report/report.hpp"

// The reports of the commands that weigh several runs against each other.
namespace trainsim {
namespace {

std::string memory_cell(const Json& run) {
  return shown<Bytes>(run["memory"]["peak_bytes"]) + (run["memory"]["fits"] == false ? " (too much)" : "");
}

double mean_draw(const Json& step) {
  const std::vector<double> draws = step["draws_s"];
  return std::accumulate(draws.begin(), draws.end(), 0.0) / static_cast<double>(draws.size());
}

std::string step_cell(const Json& step) {
  const std::vector<double> draws = step["draws_s"];
  const auto [least, most] = std::ranges::minmax(draws);
  const double mean = mean_draw(step);
  return show(Seconds(mean)) + (draws.size() > 1 ? " ±" + show_percent((most - least) / 2 / mean) : "");
}

std::string mfu_cell(const Json& step) {
  if (step["mfu"].is_null()) return "-";
  return show_percent(step["mfu"].get<double>() * step["time_s"].get<double>() / mean_draw(step));
}

std::string option_name(const Json& option) {
  const std::string name = text_of(option["name"]);
  return fmt::format("{}a restart of {} and {} spares", name.empty() ? "" : name + ", ",
                     shown<Seconds>(option["restart_s"]),
                     option["spares"].is_null() ? "unlimited" : text_of(option["spares"]));
}

}  // namespace

Report report_compare(const Json& result) {
  const Json& verdict = result["verdict"];
  const Json& results = result["results"];
  Report report{text_of(verdict["summary"])};
  for (const Json& pair : verdict["pairs"]) report.verdict.push_back(text_of(pair["text"]));
  Table table{{"Design", "step", "MFU", "goodput", "time", "cost", "network", "site power", "memory"}};
  Table layouts;
  for (const Json& run : results) {
    table.rows.push_back({text_of(run["name"]), step_cell(run["step"]), mfu_cell(run["step"]),
                          percent(run["run"]["goodput"]["mean"]), shown<Seconds>(run["equal_work"]["time_s"]),
                          shown<Dollars>(run["equal_work"]["usd"]),
                          shown<Dollars>(run["cost"]["network_usd"]),
                          shown<Watts>(run["power"]["facility_w"]), memory_cell(run)});
    layouts.rows.push_back({text_of(run["name"]), fmt::format("{}, on {} of {} GPUs", text_of(run["layout"]),
                                                              show_whole(run["gpus"]["working"]),
                                                              show_whole(run["gpus"]["total"]))});
  }
  report.tables.push_back(table);
  if (std::any_of(results.begin(), results.end(),
                  [&](const Json& run) { return run["layout"] != results[0]["layout"]; }))
    report.tables.push_back(layouts);

  const bool in_tokens = verdict.contains("tokens");
  const bool has_draws = std::any_of(results.begin(), results.end(),
                                     [](const Json& run) { return run["step"]["draws_s"].size() > 1; });
  report.notes.push_back(fmt::format(
      "Time and cost are for the same {} {}.{}", show_count(verdict[in_tokens ? "tokens" : "steps"]),
      in_tokens ? unit_of_work(results[0]) : "steps",
      has_draws ? " ± is half the range over five draws of placement and hashing." : ""));
  std::vector<std::string> defaults;
  for (const Json& entry : verdict["influential_defaults"])
    defaults.push_back(fmt::format("{} = {} ({})", text_of(entry["key"]), text_of(entry["value"]),
                                   shown<Dollars>(entry["usd"])));
  if (!defaults.empty())
    report.notes.push_back(fmt::format("The defaults that would move the cost gap most if 25% off: {}.",
                                       fmt::join(defaults, "; ")));
  if (std::any_of(results.begin(), results.end(),
                  [](const Json& run) { return run["cost"].contains("placeholder_prices"); })) {
    report.notes.emplace_back("Some prices are built-in placeholders. Set platform.cost from your quotes.");
  }
  return report;
}

Report report_tune(const Json& result) {
  const Json& options = result["results"];
  const Json& baseline = result["baseline"];
  const Json& best = *std::max_element(
      options.begin(), options.end(),
      [](const Json& left, const Json& right) { return left["gpu_hours_saved"] < right["gpu_hours_saved"]; });
  Report report{
      fmt::format("{}: save every {} for {} goodput, with {}", text_of(result["name"]),
                  shown<Seconds>(best["best_interval_s"]), percent(best["goodput"]["mean"]),
                  option_name(best)),
      {fmt::format(
          "As written{} it {}, restarts in {} and{} reaches {}. Savings are against that, for the same work.",
          text_of(baseline["name"]).empty() ? "" : " and with " + text_of(baseline["name"]) + ",",
          baseline["interval_s"].is_null() ? "never saves"
                                           : "saves every " + shown<Seconds>(baseline["interval_s"]),
          shown<Seconds>(baseline["restart_s"]),
          baseline["spares"].is_null() ? "" : ", with " + text_of(baseline["spares"]) + " spares,",
          percent(baseline["goodput"]["mean"]))},
      {},
      notes_of(result)};
  Table table{{"Restart", "spares", "best interval", "goodput", "within 0.1 point", "Young/Daly",
               "GPU-hours saved", "saved"}};
  for (const Json& option : options) {
    table.rows.push_back(
        {shown<Seconds>(option["restart_s"]),
         option["spares"].is_null() ? "unlimited" : text_of(option["spares"]),
         shown<Seconds>(option["best_interval_s"]), percent(option["goodput"]["mean"], 2),
         shown<Seconds>(option["flat_from_s"]) + " to " + shown<Seconds>(option["flat_to_s"]),
         shown<Seconds>(option["young_daly_interval_s"]), shown<double>(option["gpu_hours_saved"]),
         shown<Dollars>(option["usd_saved"])});
    if (!text_of(option["name"]).empty())
      table.rows.back().insert(table.rows.back().begin(), text_of(option["name"]));
  }
  if (table.rows.front().size() > table.header.size()) table.header.insert(table.header.begin(), "Option");

  constexpr double bar_width = 40;
  constexpr double bar_range = 0.04;
  Table curve{{"Interval", "goodput", "the best option; a # is 0.1 point"}, {}, true};
  for (const Json& point : best["curve"]) {
    const double below = best["goodput"]["mean"].get<double>() - point["goodput"].get<double>();
    std::string bar(static_cast<std::size_t>(std::max(1.0, std::round(bar_width * (1 - below / bar_range)))),
                    '#');
    curve.rows.push_back({shown<Seconds>(point["interval_s"]), percent(point["goodput"], 2),
                          bar + (point["interval_s"] == best["best_interval_s"] ? " best" : "")});
  }
  report.tables = {table, curve};
  return report;
}

Report report_search(const Json& result) {
  const Json& best = result["results"][0];
  Report report{fmt::format("{}: the fastest layout is {}, at {} a step", text_of(result["name"]),
                            text_of(best["layout"]), shown<Seconds>(best["step"]["time_s"])),
                {fmt::format("Screened {} layouts and simulated {}. {}", show_whole(result["screened"]),
                             text_of(result["simulated"]),
                             result["proven_fastest"] == true
                                 ? "Bounds rule out the rest."
                                 : "Bounds do not rule out all the rest; those were the most promising.")}};
  Table table{{"Layout", "GPUs", "idle", "step", "MFU", "memory", "goodput"}};
  for (const Json& run : result["results"]) {
    table.rows.push_back({text_of(run["layout"]), show_whole(run["gpus"]["working"]),
                          show_whole(run["gpus"]["idle"]), shown<Seconds>(run["step"]["time_s"]),
                          percent(run["step"]["mfu"]), memory_cell(run),
                          percent(run["run"]["goodput"]["mean"])});
  }
  report.tables.push_back(table);
  if (!best["accuracy"].is_null())
    report.notes.push_back(
        fmt::format("The model's error on similar runs is {}, so layouts closer than that may swap places on "
                    "a real cluster.",
                    percent(best["accuracy"]["mean_error"])));
  return report;
}

Report report_sweep(const Json& result) {
  if (result.contains("slurm_job")) {
    return {fmt::format("Submitted Slurm job {} as {} shards. Each adds its points to {} as it ends.",
                        text_of(result["slurm_job"]), text_of(result["shards"]), text_of(result["table"]))};
  }
  Report report{fmt::format("{} of {} points are in {}: {} ran now, {} were done before, {} failed",
                            result["results"].size(), text_of(result["points"]), text_of(result["table"]),
                            text_of(result["ran"]), text_of(result["resumed"]), text_of(result["failed"]))};
  constexpr std::size_t most_rows = 40;
  Table table{result["keys"]};
  table.header.insert(table.header.end(), {"step", "MFU", "goodput", "cost", ""});
  for (const Json& point : result["results"]) {
    if (table.rows.size() == most_rows) break;
    Row row = point["inputs"];
    row.insert(row.end(), {shown<Seconds>(point["step.time_s"]), percent(point["step.mfu"]),
                           percent(point["run.goodput.mean"]), shown<Dollars>(point["cost.run_usd"]),
                           !point["error"].is_null()       ? "failed"
                           : point["memory.fits"] == false ? "does not fit"
                                                           : ""});
    table.rows.push_back(row);
  }
  report.tables.push_back(table);
  if (result["results"].size() > most_rows)
    report.notes.push_back(fmt::format("These are the first {} rows.", most_rows));
  return report;
}

}  // namespace trainsim
