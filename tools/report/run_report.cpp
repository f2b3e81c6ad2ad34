#include <fmt/format.h>

#include <algorithm>

#include "tools/report/report.hpp"

namespace trainsim {
namespace {

std::string run_answer(const Json& result) {
  const Json& run = result["run"];
  const std::string work = run["tokens"].is_null() ? show_count(run["steps"]) + " steps"
                                                   : show_count(run["tokens"]) + " " + unit_of_work(result);
  const Json& wall = run["wall_time_s"];
  std::string text = fmt::format("On {} it trains {} in {}",
                                 counted(result["gpus"]["working"], text_of(result["gpus"]["type"]) + " GPU"),
                                 work, shown<Seconds>(wall["mean"]));
  if (run["is_window"] == false)
    text += fmt::format(" ({} to {})", shown<Seconds>(wall["p05"]), shown<Seconds>(wall["p95"]));
  if (run.contains("finish_date")) text += ", ending on " + text_of(run["finish_date"]["p50"]);
  if (run.contains("deadline_probability"))
    text += fmt::format(". The odds of meeting the deadline, {} from the start, are {}",
                        shown<Seconds>(run["deadline_s"]), percent(run["deadline_probability"], 0));
  return text + ".";
}

std::string step_fact(const Json& result) {
  const Json& step = result["step"];
  std::string text = shown<Seconds>(step["time_s"]) + (step["is_measured"] == true ? ", as measured" : "");
  if (!step["mfu"].is_null()) {
    text += fmt::format("; {} TFLOP/s a GPU; {} tokens/s", shown<double>(step["tflops_per_gpu"]),
                        show_count(step["tokens_per_s"]));
  } else if (!step["samples_per_s"].is_null()) {
    text += fmt::format("; {} samples/s", shown<double>(step["samples_per_s"]));
  }
  return text;
}

std::string checkpoint_fact(const Json& result) {
  const Json& checkpoint = result["checkpoint"];
  const auto cadence = [](const Json& tier) {
    return tier["interval_s"].is_null() ? "never" : "every " + shown<Seconds>(tier["interval_s"]);
  };
  std::string text =
      fmt::format("{}{}; stalls {}, durable after {}, loads in {}",
                  checkpoint["bytes"].is_null() ? "" : shown<Bytes>(checkpoint["bytes"]) + " ",
                  cadence(checkpoint), shown<Seconds>(checkpoint["stall_s"]),
                  shown<Seconds>(checkpoint["durable_after_s"]), shown<Seconds>(checkpoint["load_s"]));
  if (!checkpoint.contains("tiers")) return text;
  const Json& restores = result["run"]["restores_by_tier"];
  text += fmt::format("; serves {} restores", shown<double>(restores["shared"]));
  for (const auto& tier : checkpoint["tiers"].items())
    text += fmt::format(". The {} tier, {}, serves {}", tier.key(), cadence(tier.value()),
                        shown<double>(restores[tier.key()]));
  return text;
}

std::string fault_fact(const Json& result) {
  const Json& run = result["run"];
  if (run["restarts"]["p95"] == 0 && run["faults"]["mean"] == 0) return "none";
  return fmt::format("{} and {} planned stops; a restart takes {}; {} would do in 95% of runs",
                     shown<double>(run["faults"]["mean"]), shown<double>(run["planned_stops"]["mean"]),
                     shown<Seconds>(run["restart_s"]), counted(run["spares_needed"]["p95"], "spare node"));
}

std::string cost_fact(const Json& result) {
  const Json& cost = result["cost"];
  std::string text = fmt::format("{} {}", shown<Dollars>(cost["run_usd"]), text_of(cost["basis"]));
  if (!cost["per_million_tokens_usd"].is_null())
    text += fmt::format(", {} a million {}", shown<Dollars>(cost["per_million_tokens_usd"]),
                        unit_of_work(result));
  if (cost["capex_usd"] > 0) text += fmt::format("; {} to buy", shown<Dollars>(cost["capex_usd"]));
  return text + (cost.contains("placeholder_prices") ? " (placeholder prices)" : "");
}

Table run_facts(const Json& result) {
  const Json& gpus = result["gpus"];
  const Json& goodput = result["run"]["goodput"];
  const Json& power = result["power"];
  Table facts{.rows = {{"Step", step_fact(result)}}};
  if (const Json& accuracy = result["accuracy"]; !accuracy.is_null()) {
    facts.rows.push_back(
        {"Model error", fmt::format("{} mean, {} in the worst series, on {} similar runs ({})",
                                    percent(accuracy["mean_error"]), percent(accuracy["worst_series_error"]),
                                    text_of(accuracy["similar_runs"]), text_of(accuracy["basis"]))});
  }
  if (!result["layout"].is_null()) {
    const Json& memory = result["memory"];
    facts.rows.push_back({"Layout", fmt::format("{}; {}; {} parameters", text_of(result["layout"]),
                                                text_of(result["parallelism"]["schedule"]),
                                                show_count(result["model"]["parameters"]))});
    facts.rows.push_back(
        {"Memory", fmt::format("{} of {} on the fullest GPU{}", shown<Bytes>(memory["peak_bytes"]),
                               shown<Bytes>(memory["capacity_bytes"]),
                               memory["fits"] == true ? "" : ": DOES NOT FIT")});
  }
  facts.rows.push_back(
      {"GPUs", fmt::format("{} working, {} idle, {}", show_whole(gpus["working"]), show_whole(gpus["idle"]),
                           gpus["unlimited_spares"] == true ? "unlimited spares (not costed)"
                                                            : show_whole(gpus["spare"]) + " spare")});
  facts.rows.push_back(
      {"Goodput",
       fmt::format("{}; {} to {} in 90% of {} replicas, from faults alone", percent(goodput["mean"]),
                   percent(goodput["p05"]), percent(goodput["p95"]), show_whole(result["run"]["replicas"]))});
  facts.rows.push_back({"Faults", fault_fact(result)});
  facts.rows.push_back({"Checkpoint", checkpoint_fact(result)});
  facts.rows.push_back(
      {"Power",
       fmt::format("{} at the site, peak {}; swings {}; {} a rack; {} MWh", shown<Watts>(power["facility_w"]),
                   shown<Watts>(power["peak_facility_w"]), shown<Watts>(power["swing_w"]),
                   shown<Watts>(power["rack_w"]), show(power["energy_kwh"].get<double>() / 1000))});
  facts.rows.push_back({"Cost", cost_fact(result)});
  return facts;
}

std::vector<Row> time_rows(const Json& parts, double total) {
  std::vector<Row> rows;
  for (const auto& part : parts.items()) {
    const double share = part.value().get<double>() / total;
    if (share >= 5e-5)
      rows.push_back({in_words(part.key()), shown<Seconds>(part.value()), show_percent(share)});
  }
  return rows;
}

Table time_table(const Json& result) {
  Table table{{"The run", "time", "share"},
              time_rows(result["run"]["breakdown_s"], result["run"]["wall_time_s"]["mean"])};
  if (result["step"]["breakdown_s"].is_null()) return table;
  std::vector<Row> step = time_rows(result["step"]["breakdown_s"], result["step"]["time_s"]);
  step.resize(std::max(step.size(), table.rows.size()), Row(3));
  table.rows.resize(step.size(), Row(3));
  table.header.insert(table.header.begin(), {"The step", "time", "share", "  "});
  for (std::size_t index = 0; index < step.size(); ++index)
    table.rows[index].insert(table.rows[index].begin(), {step[index][0], step[index][1], step[index][2], ""});
  return table;
}

Table network_table(const Json& network) {
  Table table{{"Links", "a step", "peak load", "mean load", "crossed by"}};
  for (const auto& tier : network["tiers"].items()) {
    std::vector<std::string> groups;
    for (const auto& group : network["groups"].items()) {
      if (std::find(group.value().begin(), group.value().end(), tier.key()) != group.value().end())
        groups.push_back(in_words(group.key()));
    }
    if (groups.empty()) continue;
    table.rows.push_back({tier.key(), shown<Bytes>(tier.value()["bytes"]),
                          percent(tier.value()["peak_load"], 0), percent(tier.value()["mean_load"], 0),
                          fmt::format("{}", fmt::join(groups, ", "))});
  }
  return table;
}

}  // namespace

Report report_run(const Json& result) {
  const Json& step = result["step"];
  Report report{
      fmt::format("{}: {} a step, {}{} goodput{}", text_of(result["name"]), shown<Seconds>(step["time_s"]),
                  step["mfu"].is_null() ? "" : percent(step["mfu"]) + " MFU, ",
                  percent(result["run"]["goodput"]["mean"]),
                  result["memory"]["fits"] == false ? ", but it does not fit in memory" : ""),
      {run_answer(result)},
      {run_facts(result), time_table(result)},
      notes_of(result)};
  if (!result["network"].is_null() && !result["network"]["groups"].empty())
    report.tables.push_back(network_table(result["network"]));
  return report;
}

}  // namespace trainsim
