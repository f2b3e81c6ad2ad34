#include "sim/output/text/report.hpp"
#include "sim/text/dates.hpp"

namespace trainsim {
namespace {

std::string run_answer(const RunOutcome& outcome) {
  const LongRun& run = outcome.run;
  std::string text =
      fmt::format("On {} it trains {} {} in {}", counted(outcome.gpus.working, outcome.gpus.type + " GPU"),
                  show_count(run.tokens.value_or(run.steps)), run.tokens ? unit_of_work(outcome) : "steps",
                  show(run.wall_time.mean));
  if (!run.is_window) text += fmt::format(" ({} to {})", show(run.wall_time.p05), show(run.wall_time.p95));
  if (run.start) text += ", ending on " + show_date(*run.start, run.wall_time.p50);
  if (run.deadline)
    text += fmt::format(". The odds of meeting the deadline, {} from the start, are {}{}",
                        show(*run.deadline), show_odds(run.deadline_probability),
                        outcome.accuracy ? ", with the step's error counted" : "");
  return text + ".";
}

std::string step_fact(const StepFigures& step) {
  const std::string text = show(step.time) + (step.is_measured ? ", as measured" : "");
  if (step.rate_per_gpu)
    return fmt::format("{}; {} TFLOP/s a GPU; {} tokens/s", text, show(step.rate_per_gpu->value() / 1e12),
                       show_count(*step.tokens_per_s));
  return text + (step.samples_per_s ? fmt::format("; {} samples/s", show(*step.samples_per_s)) : "");
}

std::string checkpoint_fact(const RunOutcome& outcome) {
  const auto cadence = [&](Store store) {
    const Seconds interval = outcome.step.time * outcome.saves[store]->every_steps;
    return interval == forever ? "never" : "every " + show(interval);
  };
  std::string tiers;
  for (const Store store : {Store::memory, Store::local}) {
    if (outcome.saves[store])
      tiers += fmt::format(". The {} tier, {}, serves {}", name_of(store), cadence(store),
                           show(outcome.run.restores[store]));
  }
  const SaveCycle& save = *outcome.saves[Store::shared];
  return fmt::format("{}{}; stalls {}, durable after {}, loads in {}{}",
                     outcome.checkpoint_size ? show(*outcome.checkpoint_size) + " " : "",
                     cadence(Store::shared), show(save.stall), show(save.durable_after), show(save.load),
                     tiers.empty() ? ""
                                   : fmt::format("; serves {} restores{}",
                                                 show(outcome.run.restores[Store::shared]), tiers));
}

std::string spares_fact(const LongRun& run) {
  const auto& domains = run.spare_domains_needed;
  if (!domains) return counted(run.spares_needed.p95, "spare node") + " would do in 95% of runs";
  const std::string at_home =
      fmt::format("the {} in the job's own NVLink domains", counted(run.spares_at_home, "spare node"));
  if (domains->p95 == 0) return "its idle nodes would do in 95% of runs";
  return fmt::format("{} would do in 95% of runs{}", counted(domains->p95, "whole spare domain"),
                     run.spares_at_home > 0 ? ", beside " + at_home : "");
}

std::string fault_fact(const LongRun& run) {
  if (run.restarts.p95 == 0 && run.faults.mean == 0) return "none";
  std::vector<std::string> kinds;
  for (const auto& [count, kind] : {std::pair{run.passing_faults, "pass with no restart"},
                                    {run.heals, "are healed"},
                                    {run.faults_on_lemons, "are on lemons"}}) {
    if (count > 0) kinds.push_back(fmt::format("{} {}", show(count), kind));
  }
  return fmt::format("{}{} and {} planned stops; a restart takes {}; {}", show(run.faults.mean),
                     kinds.empty() ? "" : fmt::format(" ({})", fmt::join(kinds, "; ")),
                     show(run.planned_stops.mean), show(run.restart), spares_fact(run));
}

std::string recovery_fact(const LongRun& run) {
  std::vector<std::string> others;
  for (const auto& [base, goodput] : run.goodput_by_recovery)
    others.push_back(fmt::format("{} {}", base, show_percent(goodput, 0)));
  return fmt::format("{} is assumed (recovery.base); goodput with {}", run.recovery,
                     fmt::join(others, ", with "));
}

std::string cost_fact(const RunOutcome& outcome) {
  const CostFigures& cost = outcome.cost;
  std::string text = show(cost.total()) + (cost.is_rented ? " rented" : " owned");
  if (cost.per_million_tokens)
    text += fmt::format(", {} a million {}", show(*cost.per_million_tokens), unit_of_work(outcome));
  if (cost.capex > Dollars()) text += fmt::format("; {} to buy", show(cost.capex));
  return text + (cost.placeholder_prices.empty() ? "" : " (placeholder prices)");
}

Table run_facts(const RunOutcome& outcome) {
  const GpuCount& gpus = outcome.gpus;
  const Spread<double>& goodput = outcome.run.goodput;
  const SitePower& power = outcome.power;
  const MemoryFigures& memory = outcome.memory;
  Table facts;
  const auto add = [&](const char* label, const std::string& text) { facts.rows.push_back({label, text}); };
  add("Step", step_fact(outcome.step));
  if (const auto& known = outcome.accuracy)
    add("Model error", fmt::format("{} to {} a step in 9 real runs of 10; {} mean, on {} similar runs ({})",
                                   show(known->shortest), show(known->longest), percent(known->mean),
                                   known->similar_runs, known->basis));
  if (outcome.model) {
    add("Layout",
        fmt::format("{}; {}; {} parameters", outcome.choice.in_words(), outcome.choice.layout.schedule->name,
                    show_count(std::round(outcome.model->parameters))));
    add("Memory", fmt::format("{} of tensors and {} reserved, of {} on the fullest GPU{}", shown(memory.peak),
                              shown(memory.reserved), show(memory.capacity),
                              *memory.fits ? "; " + shown(memory.headroom) + " left" : ": DOES NOT FIT"));
  }
  add("GPUs",
      fmt::format(
          "{} working, {} idle, {}{}", show_whole(gpus.working), show_whole(gpus.idle()),
          gpus.has_unlimited_spares ? "unlimited spares" : show_whole(gpus.spare) + " spare",
          gpus.paid > gpus.total ? fmt::format(" ({} paid for)", show_whole(gpus.paid - gpus.total)) : ""));
  add("Goodput", fmt::format("{}; {} to {} in 90% of {} replicas, from faults alone", percent(goodput.mean),
                             percent(goodput.p05), percent(goodput.p95), show_whole(outcome.run.replicas)));
  add("Faults", fault_fact(outcome.run));
  if (!outcome.run.goodput_by_recovery.empty()) add("Recovery", recovery_fact(outcome.run));
  add("Checkpoint", checkpoint_fact(outcome));
  add("Power", fmt::format("{} at the site, peak {}; swings {}; {} a rack; {} MWh", show(power.facility),
                           show(power.peak_facility), show(power.swing), show(power.rack),
                           show(power.energy / kilowatt_hour / 1000)));
  add("Cost", cost_fact(outcome));
  return facts;
}

template <class Part>
std::vector<Row> time_rows(const PerEnum<Part, Seconds>& parts, Seconds total) {
  std::vector<Row> rows;
  for (const Part part : all_of<Part>()) {
    if (parts[part] / total >= 5e-4)
      rows.push_back({in_words(part), show(parts[part]), percent(parts[part] / total)});
  }
  return rows;
}

Table time_table(const RunOutcome& outcome) {
  Table table{{"The run", "time", "share"}, time_rows(outcome.run.breakdown, outcome.run.wall_time.mean)};
  if (!outcome.step.breakdown) return table;
  std::vector<Row> step = time_rows(*outcome.step.breakdown, outcome.step.time);
  step.resize(std::max(step.size(), table.rows.size()), Row(3));
  table.rows.resize(step.size(), Row(3));
  table.header.insert(table.header.begin(), {"The step", "time", "share", "  "});
  for (std::size_t index = 0; index < step.size(); ++index)
    table.rows[index].insert(table.rows[index].begin(), {step[index][0], step[index][1], step[index][2], ""});
  return table;
}

Table phase_table(const RunOutcome& outcome) {
  Table table{{"Phase", "step", "MFU", "steps", unit_of_work(outcome), "time", "layout"}};
  for (const PhaseFigures& phase : outcome.phases)
    table.rows.push_back({std::to_string(table.rows.size() + 1), show(phase.step.time),
                          percent(phase.step.mfu), show_count(phase.steps),
                          phase.tokens ? show_count(*phase.tokens) : "-", show(phase.wall_time.mean),
                          phase.layout + (phase.fits == false ? " (does not fit)" : "")});
  return table;
}

Table network_table(const NetworkUse& use, Seconds step) {
  Table table{{"Links", "a step", "costs the step", "share", "mean load", "crossed by"}};
  for (const Tier tier : all_of<Tier>()) {
    std::vector<std::string> groups;
    for (const Role role : all_of<Role>()) {
      if (use.crosses(role, tier)) groups.push_back(in_words(role));
    }
    const TierLoad& load = use.tiers[tier];
    if (!groups.empty())
      table.rows.push_back({in_words(tier), show(load.bytes),
                            show(load.cost / step < 5e-5 ? Seconds() : load.cost), percent(load.cost / step),
                            show_percent(load.mean_load, 0), fmt::format("{}", fmt::join(groups, ", "))});
  }
  return table;
}

}  // namespace

Report report_of(const RunOutcome& outcome) {
  const StepFigures& step = outcome.step;
  Report report{fmt::format("{}: {} a step, {}{} goodput{}", outcome.name, show(step.time),
                            step.mfu ? percent(step.mfu) + " MFU, " : "", percent(outcome.run.goodput.mean),
                            outcome.memory.fits == false ? ", but it does not fit in memory" : ""),
                {run_answer(outcome)},
                {run_facts(outcome), time_table(outcome)}};
  if (!outcome.phases.empty()) report.tables.insert(report.tables.begin() + 1, phase_table(outcome));
  if (outcome.phases.size() > 1)
    report.notes.emplace_back("What is said of one step is of the phase that does the most work.");
  if (const Table links = network_table(outcome.network.value_or(NetworkUse()), step.time);
      !links.rows.empty())
    report.tables.push_back(links);
  return report;
}

}  // namespace trainsim
