#include <fmt/format.h>

#include "tools/report/report.hpp"

// The reports of the commands that describe, size or check a cluster.
namespace trainsim {
namespace {

std::string switches_of(const Json& fabric) {
  const Json& switches = fabric["switches"];
  return fmt::format("{} leaf, {} spine and {} core, of radix {}", show_whole(switches["leaf"]),
                     show_whole(switches["spine"]), show_whole(switches["core"]),
                     text_of(fabric["switch_radix"]));
}

std::string microseconds(const Json& seconds) { return fmt::format("{:.1f}", seconds.get<double>() * 1e6); }
std::string gigabytes(double bytes) { return fmt::format("{:.2f}", bytes / 1e9); }

}  // namespace

Report report_platform(const Json& result) {
  const Json& fabric = result["fabric"];
  const Json& cables = fabric["cables_by_tier"];
  return {
      fmt::format("{} in {}{}", counted(result["gpus"], text_of(result["gpu"]) + " GPU"),
                  counted(result["nodes"], "node"),
                  fabric["tiers"] == 0 ? "" : fmt::format(", on a {}-tier fabric", text_of(fabric["tiers"]))),
      {},
      {{.rows = {{"NVLink domains", show_whole(result["nvlink_domains"])},
                 {"NICs", show_whole(result["nics"])},
                 {"Switches", switches_of(fabric)},
                 {"Cables", fmt::format("{}: {} to leaves, {} to spines, {} above",
                                        show_whole(fabric["cables"]), show_whole(cables["nic"]),
                                        show_whole(cables["spine"]), show_whole(cables["core"]))},
                 {"Transceivers", show_whole(fabric["transceivers"])},
                 {"Network price",
                  shown<Dollars>(result["cost"]["network_usd"]) +
                      (result["cost"].contains("placeholder_prices") ? " (placeholder prices)" : "")}}}},
      notes_of(result)};
}

Report report_size(const Json& result) {
  const Json& reduce = result["gradient_all_reduce"];
  const Json& fabric = result["fabric"];
  const Json& power = result["power"];
  return {
      fmt::format("{} parameters on {} tokens: {} {} GPUs for {} days", show_count(result["parameters"]),
                  show_count(result["tokens"]), show_whole(result["gpus"]), text_of(result["gpu"]),
                  shown<double>(result["days"])),
      {fmt::format("Rules of thumb at {} MFU and {} goodput; nothing is simulated.",
                   percent(result["mfu"], 0), percent(result["goodput"], 0))},
      {{.rows = {{"Compute", fmt::format("{:.2e} FLOPs by 6ND{}; {} GPU-hours", result["flops"].get<double>(),
                                         result["active_parameters"] == result["parameters"]
                                             ? ""
                                             : ", on the " + show_count(result["active_parameters"]) +
                                                   " active parameters",
                                         show_count(result["gpu_hours"]))},
                 {"State",
                  fmt::format("{}; a checkpoint is {}, so {} for a 30 s save",
                              shown<Bytes>(result["state_bytes"]), shown<Bytes>(result["checkpoint_bytes"]),
                              shown<Bandwidth>(result["checkpoint_bytes_per_s"]))},
                 {"Gradients",
                  fmt::format("at TP{} x PP{}, a {} buffer, {} sent in {}; a step of 16M tokens takes {}",
                              text_of(reduce["tensor"]), text_of(reduce["pipeline"]),
                              shown<Bytes>(reduce["buffer_bytes"]), shown<Bytes>(reduce["sent_bytes"]),
                              shown<Seconds>(reduce["time_s"]), shown<Seconds>(result["step_time_s"]))},
                 {"Fabric", fmt::format("{} tiers: {}; {} cables, {} transceivers", text_of(fabric["tiers"]),
                                        switches_of(fabric), show_whole(fabric["cables"]),
                                        show_whole(fabric["transceivers"]))},
                 {"Faults", fmt::format("one every {} at Llama 3's rate; Young/Daly gives a save every {}",
                                        shown<Seconds>(result["job_mtbf_s"]),
                                        shown<Seconds>(result["young_daly_interval_s"]))},
                 {"Restart", fmt::format("3 minutes in place of 10 gains {:.1f} points of goodput",
                                         100 * result["restart_gain"].get<double>())},
                 {"Power", fmt::format("{} of compute, {} for the site; swings of {} within seconds",
                                       shown<Watts>(power["it_w"]), shown<Watts>(power["facility_w"]),
                                       shown<Watts>(power["swing_w"]))},
                 {"Spares", fmt::format("{} to {} nodes (2 to 5%)", text_of(result["spare_nodes"]["low"]),
                                        text_of(result["spare_nodes"]["high"]))}}}},
      {"A starter scenario for `trainsim run` (-o writes it):\n\n" + text_of(result["scenario"])}};
}

Report report_collective(const Json& result) {
  Table table{{"size (B)", "time (us)", "algbw (GB/s)", "busbw (GB/s)", "algorithm", "protocol"}};
  for (const Json& row : result["results"]) {
    table.rows.push_back({text_of(row["bytes"]), microseconds(row["time_s"]),
                          gigabytes(row["algbw_bytes_per_s"]), gigabytes(row["busbw_bytes_per_s"]),
                          text_of(row["algorithm"]), text_of(row["protocol"])});
  }
  return {fmt::format("{} over {} {} GPUs in {} nodes", text_of(result["op"]), show_whole(result["ranks"]),
                      text_of(result["gpu"]), show_whole(result["nodes"])),
          {},
          {table}};
}

Report report_check(const Json& result) {
  Table table{{"collective", "ranks", "size (B)", "measured (us)", "expected (us)", "off by", "busbw (GB/s)",
               "expected", ""}};
  for (const Json& row : result["results"]) {
    const double ratio = row["measured_time_s"].get<double>() / row["time_s"].get<double>();
    table.rows.push_back({text_of(row["op"]), text_of(row["ranks"]), text_of(row["bytes"]),
                          microseconds(row["measured_time_s"]), microseconds(row["time_s"]),
                          fmt::format("{:+.0f}%", 100 * (ratio - 1)),
                          gigabytes(row["busbw_bytes_per_s"].get<double>() / ratio),
                          gigabytes(row["busbw_bytes_per_s"]),
                          row["pass"].is_null() ? ""
                          : row["pass"] == true ? "ok"
                                                : "SLOW"});
  }
  return {!result["failures"].empty() ? "FAIL: " + text_of(result["failures"][0])
          : result["pass"] == true
              ? fmt::format("PASS: all {} judged sizes are as fast as this platform should be",
                            text_of(result["judged"]))
              : fmt::format("FAIL: {} of {} judged sizes are slower than this platform should be",
                            text_of(result["slow"]), text_of(result["judged"])),
          {fmt::format("Sizes from 16 MiB are judged (256 MiB for sendrecv). Each may be {} slower than "
                       "expected, plus an allowance "
                       "for start-up.",
                       percent(result["tolerance"], 0))},
          {table},
          notes_of(result)};
}

Report report_calibrate(const Json& result) {
  Report report{
      "Wrote " + text_of(result["output"]), {}, {{{"Fitted", "before", "after"}}}, notes_of(result)};
  if (result.contains("collectives")) {
    const Json& fit = result["collectives"];
    report.verdict.push_back(fmt::format("Collectives: the mean error over {} was {} before and is {} after.",
                                         counted(fit["tests"], "test"), percent(fit["error_before"]),
                                         percent(fit["error_after"])));
  }
  if (result.contains("step")) {
    const Json& fit = result["step"];
    report.verdict.push_back(fmt::format(
        "Step: measured {} over {} steady reports, with {} ignored. The error was {} before and is {} after.",
        shown<Seconds>(fit["measured_s"]), text_of(fit["steady_iterations"]),
        text_of(fit["ignored_iterations"]), percent(fit["error_before"]), percent(fit["error_after"])));
  }
  for (const Json& entry : result["fitted"])
    report.tables[0].rows.push_back(
        {text_of(entry["key"]), text_of(entry["before"]), text_of(entry["after"])});
  return report;
}

Report report_settings(const Json& result) {
  Table table{{"Key", "value", "origin", "from"}};
  for (const Json& setting : result["settings"]) {
    table.rows.push_back({text_of(setting["key"]), text_of(setting["value"]), text_of(setting["origin"]),
                          setting["source"] == "default" ? "" : text_of(setting["source"])});
  }
  return {"Every resolved value", {}, {table}, notes_of(result)};
}

Report report_names(const Json& result) {
  Report report{"Built-in names. `trainsim show SCENARIO` prints the values behind them."};
  for (const auto& kind : result["descriptions"].items()) {
    Table& table = report.tables.emplace_back(Table{{kind.key(), ""}});
    for (const auto& entry : kind.value().items())
      table.rows.push_back({"  " + entry.key(), text_of(entry.value())});
  }
  Table& choices = report.tables.emplace_back();
  for (const char* kind : {"topologies", "schedules", "algorithms", "effects"})
    choices.rows.push_back(
        {kind, fmt::format("{}", fmt::join(result[kind].get<std::vector<std::string>>(), ", "))});
  return report;
}

}  // namespace trainsim
