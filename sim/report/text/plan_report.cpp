#include "sim/report/text/report.hpp"

namespace trainsim {
namespace {

/// The times add up to the first design's.
Table work_table(const PlanResult& result) {
  const RankedDesign& first = result.designs.front();
  Table table{{"Work", "what", "GPUs", "time"}, {}, false, "The work, on " + title_of(first)};
  if (first.lead_time > Seconds()) table.rows.push_back({"Delivery", "", "", show(first.lead_time)});
  const std::vector<Seconds> times = first.cluster_times();
  for (std::size_t index = 0; index < times.size(); ++index) {
    const Work& work = result.work[index];
    const PlannedWork& planned = first.work[index];
    table.rows.push_back(
        {work.name,
         (work.count > 1 ? counted(work.count, "run") + " of " : "") + planned.what +
             (planned.choices.step_time ? ", at the vendor's step of " + show(planned.step) : ""),
         show_whole(planned.gpus) + (work.count > 1 ? " each" : ""), show(times[index])});
  }
  if (table.rows.size() > 1) table.rows.push_back({"In all", "", "", show(first.predicted().time)});
  for (const auto& [name, hold] : result.holds)
    table.rows.push_back({name,
                          fmt::format("GPUs that are held for {}, beside the rest", show(hold.duration)),
                          show_whole(hold.gpus), ""});
  return table;
}

Table quotes_table(const PlanResult& result) {
  Table table{{"Quote", "GPU", "price", "delivery"}, {}, false, "The quotes"};
  for (const RankedDesign* design : leaders_of(result))
    table.rows.push_back({design->of.candidate, design->gpu,
                          design->is_rented
                              ? show(design->unit_price) + " a GPU-hour"
                              : fmt::format("{} a node of {}", show(design->unit_price),
                                            counted(std::floor(1.0 * design->gpus / design->nodes), "GPU")),
                          design->lead_time > Seconds() ? show(design->lead_time) : "-"});
  return without_blank_columns(table);
}

Table terms_table(const PlanResult& result) {
  const Limits& limits = result.limits;
  Table table{.title = "The terms"};
  if (limits.budget) table.rows.push_back({"Budget", show(*limits.budget) + " to buy, or to rent"});
  if (limits.power) table.rows.push_back({"Power", show(*limits.power) + " at the site"});
  if (limits.deadline)
    table.rows.push_back({"Deadline", fmt::format("{}, to be met with odds of {:g}%", show(*limits.deadline),
                                                  100 * limits.confidence)});
  const auto life = std::ranges::find(result.settings, "platform.cost.life", &Setting::key);
  if (life != result.settings.end())
    table.rows.push_back(
        {"Owning",
         fmt::format(
             "The hardware is written off over {}, so \"in all\" counts only this plan's share of its price",
             life->text)});
  if (!result.holds.empty() && limits.deadline)
    table.rows.push_back(
        {"Held GPUs", "Every quote is charged for the same time of them, however late it delivers"});
  return table;
}

Table designs_table(const PlanResult& result) {
  constexpr std::size_t most_listed = 40;
  Table table{{"Design", "racks", "GPUs", "to buy", "in all", "peak power", "time", "deadline odds",
               name_of(result.goal).data(), "breaks"}};
  for (const RankedDesign& design :
       std::span(result.designs).first(std::min(most_listed, result.designs.size()))) {
    const Turnout turnout = design.predicted();
    table.rows.push_back(
        {title_of(design), show_whole(design.racks()), show_whole(design.gpus),
         design.is_rented ? "-" : show(design.capex), design.fits ? show_about(turnout.cost.sum()) : "-",
         show(design.peak), design.fits ? show(turnout.time) : "-",
         design.fits && result.limits.deadline ? show_deadline_odds(design.prospects.deadline_probability)
                                               : "-",
         design.is_feasible() && !result.obstacle ? show_odds(design.win_probability) : "-",
         limits_cell(design.broken_limits())});
  }
  table.title = result.designs.size() > most_listed
                    ? fmt::format("The best {} of {} designs", most_listed, result.designs.size())
                    : "The designs";
  return without_blank_columns(table);
}

Table cost_table(const PlanResult& result) {
  Table table{{"Design"}, {}, false, "The cost of each quote's best design, by part"};
  for (const CostPart part : all_of<CostPart>()) table.header.emplace_back(cost_in_words[part]);
  table.header.emplace_back("in all");
  for (const RankedDesign* design : leaders_of(result)) {
    if (!design->fits) continue;
    const CostByPart cost = design->predicted().cost;
    Row& row = table.rows.emplace_back(Row{title_of(*design)});
    for (const Dollars part : cost.values) row.push_back(part > Dollars() ? show_about(part) : "-");
    row.push_back(show_about(cost.sum()));
  }
  return without_blank_columns(table);
}

Table changes_table(const PlanResult& result) {
  Table table{.title = "What would change the choice", .place = Table::Place::after_charts};
  for (const Sensitivity& each : result.sensitivity)
    table.rows.push_back({each.is_telling ? "Changes" : "Holds", sentence_of(each, result)});
  return table;
}

Table jobs_table(const PlanResult& result) {
  const RankedDesign& first = result.designs.front();
  Table table{{"Work", "batch", "step", "MFU", "saves every", "goodput", "layout"},
              {},
              false,
              "How the work runs on " + first.of.name,
              Table::Place::folded};
  for (std::size_t index = 0; index < first.work.size(); ++index) {
    const PlannedWork& work = first.work[index];
    table.rows.push_back({result.work[index].name, show_whole(work.global_batch), show(work.step),
                          percent(work.mfu), show(work.interval), percent(work.goodput), work.layout});
  }
  return table;
}

Table assumptions_table(const PlanResult& result) {
  const RankedDesign& first = result.designs.front();
  std::vector<std::string> steps;
  std::vector<std::string> spares;
  for (std::size_t index = 0; index < first.work.size(); ++index) {
    const Work& work = result.work[index];
    if (const StepError& error = first.pieces[index].error; error != StepError())
      steps.push_back(fmt::format("{} for {}", range_of(error), work.name));
    if (!work.gpus)
      spares.push_back(fmt::format("{} during {}", counted(first.work[index].idle_nodes, "node"), work.name));
  }
  std::vector<std::string> inputs;
  for (const UncertainInput& input : result.uncertain)
    inputs.push_back(fmt::format("{} within {}", input.name, show_percent(input.share, 0)));
  std::vector<std::string> store;
  if (first.store.bandwidth) store.push_back(show(*first.store.bandwidth));
  if (first.store.capacity) store.push_back(show(*first.store.capacity));
  Table table{.title = "Assumptions", .place = Table::Place::folded};
  const auto add = [&](const char* label, const std::vector<std::string>& parts, std::string_view before,
                       std::string_view after = "") {
    if (!parts.empty())
      table.rows.push_back({label, fmt::format("{}{}.{}", before, fmt::join(parts, "; "), after)});
  };
  add("Step", steps, "Nine real steps in ten are ");
  add("Inputs", inputs, "Nine times in ten, ", " The others are taken as exact.");
  add("Spares", spares, "Part of the cluster: ");
  add("Store", store, "Sized for this work's checkpoints and data: ");
  if (!first.is_rented)
    add("Prices", result.platform->placeholder_prices,
        "Built-in placeholders: ", " Replace them with your quotes.");
  table.rows.push_back({"Sharing",
                        "Work follows work with no gap, and small jobs fill the cluster. `trainsim cluster` "
                        "shows what queues cost."});
  return table;
}

}  // namespace

Report report_of(const PlanResult& result) {
  const std::vector<std::string> verdict = verdict_of(result);
  Report report{verdict.front(), {verdict.begin() + 1, verdict.end()}};
  report.folds_warnings = true;
  if (result.designs.empty()) return report;
  const RankedDesign& first = result.designs.front();
  if (first.fits) report.tables.push_back(work_table(result));
  report.tables.push_back(quotes_table(result));
  if (const Table terms = terms_table(result); !terms.rows.empty()) report.tables.push_back(terms);
  report.tables.push_back(designs_table(result));
  if (first.fits) report.tables.push_back(cost_table(result));
  if (result.has_best()) report.tables.push_back(changes_table(result));
  if (first.fits) report.tables.push_back(jobs_table(result));
  if (!first.is_rented) {
    Table& bill = report.tables.emplace_back(report_of(*result.platform).tables.back());
    bill.title = "The bill of materials of " + first.of.name;
    bill.place = Table::Place::folded;
  }
  report.tables.push_back(assumptions_table(result));
  return report;
}

}  // namespace trainsim
