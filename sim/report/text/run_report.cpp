#include "sim/report/text/report.hpp"
#include "sim/text/dates.hpp"

namespace trainsim {
namespace {

std::string run_answer(const RunOutcome& outcome) {
  const LongRun& run = outcome.run;
  std::string text =
      fmt::format("On {} it trains {} {} in {}", counted(outcome.gpus.working, outcome.gpus.type + " GPU"),
                  show_count(run.tokens.value_or(run.steps)), run.tokens ? unit_of_work(outcome) : "steps",
                  show(run.wall_time.mean));
  if (const auto& finish = run.finish; finish && finish->p05 != finish->p95) {
    // A rare and long loss can put the mean outside the percentiles.
    text += fmt::format(" ({} to {})", show(std::min(finish->p05, run.wall_time.mean)),
                        show(std::max(finish->p95, run.wall_time.mean)));
  }
  if (const auto& done = run.steps_done; done && done->p05 != done->p95) {
    const double per_step = run.tokens.value_or(run.steps) / run.steps;
    text += fmt::format(" ({} to {} {})", show_count(std::min(done->p05, run.steps) * per_step),
                        show_count(std::max(done->p95, run.steps) * per_step),
                        run.tokens ? unit_of_work(outcome) : "steps");
  }
  if (run.start) text += ", ending on " + show_date(*run.start, run.wall_time.mean);
  if (run.deadline)
    text += fmt::format(". The odds of meeting the deadline, {} from the start, are {}{}",
                        show(*run.deadline), show_odds(run.deadline_probability),
                        outcome.accuracy ? ", with the step's error counted" : "");
  return text + ".";
}

std::string step_fact(const RunOutcome& outcome) {
  const StepFigures& step = outcome.step;
  const std::string text = show(step.time) + (step.is_measured ? ", as measured" : "");
  if (step.rate_per_gpu)
    return fmt::format("{}; {} TFLOP/s a GPU; {} {}/s", text, show(step.rate_per_gpu->value() / 1e12),
                       show_count(*step.tokens_per_s), unit_of_work(outcome));
  return text + (step.samples_per_s ? fmt::format("; {} samples/s", show(*step.samples_per_s)) : "");
}

std::string cycle_fact(const CycleResult& cycle) {
  const RlStages& stages = cycle.stages;
  std::string text = fmt::format("generation {}, log-probabilities {}, training {}, sending the weights {}",
                                 show(stages[RlStage::generate]), show(stages[RlStage::logprobs]),
                                 show(stages[RlStage::train]), show(stages[RlStage::sync]));
  for (const auto& [wait, words] : {std::pair{cycle.trainer_waits, "The trainer waits {} for responses"},
                                    {cycle.engines_wait, "The generators wait {} for new weights"}}) {
    if (wait > 0.005 * stages.sum()) text += ". " + fmt::format(fmt::runtime(words), show(wait));
  }
  return text;
}

std::string engine_fact(const CycleResult& cycle) {
  return fmt::format(
      "{} of weights and {} for keys and values on each GPU; an engine runs up to {} at once{}",
      show(cycle.engine_memory.weights), show(cycle.engine_memory.room()),
      counted(cycle.most_running, "response"), cycle.ran_out_of_room ? ", and others wait for room" : "");
}

std::string data_fact(const DataFeed& data) {
  constexpr PerEnum<DataSource, const char*> places{{"the GPUs' memory", "the hosts' memory", "the store"}};
  return fmt::format("{} a step from {}{}", show(data.per_step), places[data.source],
                     data.held > Bytes() ? fmt::format(", where each holds {}", show(data.held)) : "");
}

std::string checkpoint_fact(const RunOutcome& outcome) {
  const auto cadence = [&](Store store) {
    const Seconds interval = outcome.step.time * outcome.saves[store]->every_steps;
    return interval == forever ? "never" : "every " + show(interval);
  };
  std::string tiers;
  for (const Store store : {Store::memory, Store::local}) {
    if (outcome.saves[store])
      tiers += fmt::format(". The {} store, {}, serves {}", name_of(store), cadence(store),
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
  const SparesAdvice& advice = run.spares_advice;
  const bool rate_varies =
      std::ranges::count(run.unknowns, std::optional(Practice::fault_rate), &Unknown::practice) > 0;
  const std::string when = rate_varies ? "in 95% of runs at the typical fault rate" : "in 95% of runs";
  if (!run.spare_domains_needed)
    return fmt::format("{} would do {}", counted(advice.nodes, "spare node"), when);
  if (advice.domains == 0) return "its idle nodes would do " + when;
  const std::string at_home = fmt::format(", beside the {} in the job's own NVLink domains",
                                          counted(run.spares_at_home, "spare node"));
  return fmt::format("{} would do {}{}", counted(advice.domains, "whole spare domain"), when,
                     run.spares_at_home > 0 ? at_home : "");
}

std::string fault_fact(const LongRun& run) {
  if (run.restarts.mean == 0 && run.faults.mean == 0) return "none";
  std::vector<std::string> kinds;
  if (run.covers_operators && run.faults.p50 > 0)
    kinds.push_back(show_whole(run.faults.p50) + " in the median run");
  for (const auto& [count, kind] : {std::pair{run.passing_faults, "pass with no restart"},
                                    {run.heals, "are healed"},
                                    {run.faults_on_lemons, "are on lemons"}}) {
    if (count >= 1) kinds.push_back(fmt::format("{} {}", show(count), kind));
  }
  return fmt::format(
      "{} faults{}{} and {} planned stops; a restart takes {}", show(run.faults.mean),
      kinds.empty() ? "" : fmt::format(" ({})", fmt::join(kinds, "; ")),
      run.stops.mean > 0 ? fmt::format(", {} stops for bugs and changes", show(run.stops.mean)) : "",
      show(run.planned_stops.mean), show(run.restart));
}

std::string goodput_fact(const LongRun& run) {
  const Spread<double>& goodput = run.goodput;
  const bool is_widened = goodput.mean < goodput.p05 || goodput.mean > goodput.p95;
  const std::string range =
      fmt::format("{}9 runs in 10 get {} to {}", is_widened ? "over " : "",
                  percent(std::min(goodput.p05, goodput.mean)), percent(std::max(goodput.p95, goodput.mean)));
  if (!run.covers_operators)
    return fmt::format("{}; {}, by the luck of the faults", percent(goodput.mean), range);
  return fmt::format("{} on average, and {} in the median run; {}, depending on the operator and on luck",
                     percent(goodput.mean), percent(goodput.p50), range);
}

std::string unknowns_fact(const std::vector<Unknown>& unknowns) {
  constexpr PerEnum<Practice, const char*> practices{{"the fault rate", "the restart time", "the save time",
                                                      "how often bugs and changes stop the job",
                                                      "the length of a stop for a bug"}};
  const auto named = [&](const Unknown& unknown) {
    // With no base, job_mtbf would leave the stops out.
    return fmt::format("{} ({}{})", unknown.practice ? practices[*unknown.practice] : "the step time",
                       key_of(unknown),
                       unknown.practice == Practice::fault_rate ? ", with base: typical" : "");
  };
  const auto moves = [](const Unknown& unknown) {
    if (unknown.range >= 3) return fmt::format("a factor of {:.0f}", unknown.range);
    return show_percent(unknown.range - 1, unknown.range < 1.1 ? 1 : 0);
  };
  const std::string first = fmt::format("The largest unknown is {}, which can change the run's pace by {}",
                                        named(unknowns[0]), moves(unknowns[0]));
  return unknowns.size() == 1
             ? first
             : fmt::format("{}. Next is {}, at {}", first, named(unknowns[1]), moves(unknowns[1]));
}

std::string cost_fact(const RunOutcome& outcome) {
  const CostFigures& cost = outcome.cost;
  std::string text = fmt::format("{} {}, at {} a GPU-hour in all", show(cost.total()),
                                 cost.is_rented ? "rented" : "owned", show(cost.per_gpu_hour));
  if (cost.per_million_tokens)
    text += fmt::format(", {} a million {}", show(*cost.per_million_tokens), unit_of_work(outcome));
  if (cost.capex > Dollars()) text += fmt::format("; {} to buy", show(cost.capex));
  return text + (cost.placeholder_prices.empty() ? "" : " (placeholder prices)");
}

Table run_facts(const RunOutcome& outcome) {
  const GpuCount& gpus = outcome.gpus;

  const SitePower& power = outcome.power;
  const MemoryFigures& memory = outcome.memory;
  Table facts;
  const auto add = [&](const char* label, const std::string& text) { facts.rows.push_back({label, text}); };
  add("Step", step_fact(outcome));
  if (const auto& cycle = outcome.step.cycle) {
    add("Stages", cycle_fact(*cycle));
    add("Engines", engine_fact(*cycle));
  }
  if (outcome.data) add("Data", data_fact(*outcome.data));
  if (const auto& known = outcome.accuracy)
    add("Model error", fmt::format("{} to {} a step in 9 real runs of 10; {} mean, on {} similar runs ({})",
                                   show(known->shortest), show(known->longest), percent(known->mean),
                                   known->similar_runs, known->basis));
  if (outcome.model) {
    add("Layout",
        fmt::format("{}; {}; {} parameters", outcome.choice.in_words(), outcome.choice.layout.schedule->name,
                    show_count(std::round(outcome.model->parameters))));
    const bool is_past_host = !memory.host_holds_offload && memory.headroom >= Bytes();
    add("Memory", fmt::format("{} of tensors and {} reserved, of {} on the fullest GPU{}", shown(memory.peak),
                              shown(memory.reserved), show(memory.capacity),
                              *memory.fits || is_past_host ? "; " + shown(memory.headroom) + " left"
                                                           : ": DOES NOT FIT"));
    if (std::ranges::any_of(memory.stages, [](const MemoryUse& use) { return use.host > Bytes(); }))
      add("Host memory", shown(memory.host) + " in each node, for what is offloaded and for saves" +
                             (memory.host_holds_offload ? "" : ": DOES NOT FIT"));
  }
  add("GPUs",
      fmt::format(
          "{} working, {} idle, {}{}", show_whole(gpus.working), show_whole(gpus.idle()),
          gpus.has_unlimited_spares ? "unlimited spares" : show_whole(gpus.spare) + " spare",
          gpus.paid > gpus.total ? fmt::format(" ({} paid for)", show_whole(gpus.paid - gpus.total)) : ""));
  add("Goodput", goodput_fact(outcome.run));
  if (!outcome.run.unknowns.empty()) add("To measure", unknowns_fact(outcome.run.unknowns));
  add("Faults", fault_fact(outcome.run));
  if (outcome.run.faults.mean + outcome.run.planned_stops.mean > 0) add("Spares", spares_fact(outcome.run));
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

const char* key_of(const Unknown& unknown) {
  constexpr PerEnum<Practice, const char*> keys{{"failures.job_mtbf", "recovery.restart",
                                                 "checkpoint.durable_after", "failures.stop_mtbf",
                                                 "recovery.fix"}};
  return unknown.practice ? keys[*unknown.practice] : "training.step_time";
}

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
