#include <boost/algorithm/string/case_conv.hpp>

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
  std::string text = show(step.time) + (step.is_measured ? ", as measured" : "");
  if (const auto& known = outcome.accuracy)
    text +=
        fmt::format(" (9 real runs in 10 would take {} to {})", show(known->shortest), show(known->longest));
  if (step.rate_per_gpu)
    return fmt::format("{}; {} {}/s", text, show_count(*step.tokens_per_s), unit_of_work(outcome));
  return text + (step.samples_per_s ? fmt::format("; {} samples/s", show(*step.samples_per_s)) : "");
}

std::string mfu_fact(const StepFigures& step) {
  const double rate = step.rate_per_gpu->value() / 1e12;
  return fmt::format("{}: each GPU does {} TFLOP/s, and its dense {} peak is {} TFLOP/s", percent(step.mfu),
                     show(rate), boost::to_upper_copy(std::string(name_of(step.precision))),
                     show(rate / *step.mfu));
}

std::string memory_fact(const MemoryFigures& memory) {
  return fmt::format("{} of {} on the fullest GPU, of which tensors take {}{}", shown(memory.reserved),
                     show(memory.capacity), shown(memory.peak),
                     memory.headroom >= Bytes() ? "" : ": DOES NOT FIT");
}

std::string cycle_fact(const CycleResult& cycle) {
  const RlStages& stages = cycle.stages;
  std::string text =
      fmt::format("generation {}, log-probabilities {}, training {}, handing the weights over {}",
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
      tiers += fmt::format(". The {} store is written {}, and serves {} restores", name_of(store),
                           cadence(store), show(outcome.run.restores[store]));
  }
  const SaveCycle& save = *outcome.saves[Store::shared];
  if (!tiers.empty())
    tiers += fmt::format(". Shared storage serves {}", show(outcome.run.restores[Store::shared]));
  return fmt::format("{} {}. A save holds training up for {}, is safe after {}, and takes {} to load{}",
                     outcome.checkpoint_size ? show(*outcome.checkpoint_size) + " is saved" : "Saved",
                     cadence(Store::shared), show(save.stall), show(save.durable_after), show(save.load),
                     tiers);
}

std::string spares_fact(const RunOutcome& outcome) {
  const LongRun& run = outcome.run;
  const GpuCount& gpus = outcome.gpus;
  const SparesAdvice& advice = run.spares_advice;
  const bool rate_varies =
      std::ranges::count(run.unknowns, std::optional(Practice::fault_rate), &Unknown::practice) > 0;
  std::string enough = counted(advice.nodes, "spare node");
  if (run.spare_domains_needed) {
    enough =
        advice.domains == 0 ? "no spares but its idle nodes" : counted(advice.domains, "whole spare domain");
    if (advice.domains > 0 && run.spares_at_home > 0)
      enough +=
          fmt::format(", beside the {} in its own NVLink domains", counted(run.spares_at_home, "spare node"));
  }
  const std::string text = fmt::format("In 95% of runs{} the job needs {}",
                                       rate_varies ? " at the typical fault rate" : "", enough);
  if (!gpus.has_unlimited_spares) return fmt::format("{}. It has {}", text, counted(gpus.spare, "spare GPU"));
  if (gpus.paid == gpus.total) return text;
  return fmt::format("{}. The price includes {} for that", text, counted(gpus.paid - gpus.total, "more GPU"));
}

/// The mean of a count that is usually large needs no decimals.
std::string mean_count(double count, std::string_view things) {
  return fmt::format("{} {}", count >= 10 ? show_whole(count) : fmt::format("{:.2g}", count), things);
}

std::string interruptions_fact(const LongRun& run) {
  std::vector<std::string> kinds;
  for (const auto& [count, kind] : {std::pair{run.faults.mean, "faults"},
                                    {run.stops.mean, "stops for bugs and changes"},
                                    {run.planned_stops.mean, "planned stops"}}) {
    if (count > 0) kinds.push_back(mean_count(count, kind));
  }
  if (kinds.empty()) return "none";
  const std::string last = kinds.back();
  kinds.pop_back();
  return fmt::format("{}{}{}, on average", fmt::join(kinds, ", "), kinds.empty() ? "" : " and ", last);
}

std::string fault_fact(const LongRun& run) {
  std::string text = fmt::format("The median run has {}, and a restart takes {}",
                                 counted(std::lround(run.faults.p50), "fault"), show(run.restart));
  for (const auto& [count, kind] : {std::pair{run.passing_faults, "pass with no restart"},
                                    {run.heals, "are healed"},
                                    {run.faults_on_lemons, "are on lemons"}}) {
    if (count >= 1) text += ". On average " + mean_count(count, kind);
  }
  return text;
}

std::string goodput_fact(const LongRun& run) {
  const Spread<double>& goodput = run.goodput;
  const bool is_widened = goodput.mean < goodput.p05 || goodput.mean > goodput.p95;
  const std::string range =
      fmt::format("{}9 runs in 10 get {} to {}", is_widened ? "over " : "",
                  percent(std::min(goodput.p05, goodput.mean)), percent(std::max(goodput.p95, goodput.mean)));
  if (goodput.p05 == goodput.p95) return percent(goodput.mean) + " of the wall time is productive";
  return fmt::format("{}; {}, depending on {}", percent(goodput.mean), range,
                     run.covers_operators ? "the operator and on luck" : "the luck of the faults");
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

std::string cost_fact(const CostFigures& cost) {
  return fmt::format("{} for the run, on {} cluster{}", show_about(cost.total()),
                     cost.is_rented ? "a rented" : "an owned",
                     cost.placeholder_prices.empty() ? "" : ", at placeholder prices");
}

std::string prices_fact(const RunOutcome& outcome) {
  const CostFigures& cost = outcome.cost;
  std::string text = fmt::format("All in, a GPU-hour costs {}", show(cost.per_gpu_hour));
  if (cost.per_million_tokens)
    text += fmt::format(", and a million {} cost {}", unit_of_work(outcome), show(*cost.per_million_tokens));
  return text +
         (cost.capex > Dollars() ? fmt::format(". The cluster costs {} to buy", show(cost.capex)) : "");
}

std::string power_fact(const SitePower& power) {
  return fmt::format(
      "The site draws {} on average and {} at its peak, and swings by {}. A rack draws {}. The run uses {} "
      "MWh",
      show(power.facility), show(power.peak_facility), show(power.swing), show(power.rack),
      show(power.energy / kilowatt_hour / 1000));
}

Table main_facts(const RunOutcome& outcome) {
  constexpr double small_share = 0.015;
  const LongRun& run = outcome.run;
  Table facts;
  const auto add = [&](const char* label, const std::string& text) { facts.rows.push_back({label, text}); };
  add("Step", step_fact(outcome));
  if (outcome.step.cycle) add("Stages", cycle_fact(*outcome.step.cycle));
  if (outcome.step.mfu > 0) add("MFU", mfu_fact(outcome.step));
  add("Goodput", goodput_fact(run));
  add("Interruptions", interruptions_fact(run));
  if (outcome.model) {
    const Layout& layout = outcome.choice.layout;
    add("Layout",
        outcome.choice.in_words() + (layout.pipeline > 1 ? fmt::format("; {}", layout.schedule->name) : ""));
    add("Memory", memory_fact(outcome.memory));
  }
  if (outcome.gpus.idle() > 0)
    add("Idle GPUs",
        fmt::format("{} of {}", show_whole(outcome.gpus.idle()), show_whole(outcome.gpus.total)));
  add("Cost", cost_fact(outcome.cost));
  if (outcome.step.breakdown && !outcome.step.cycle)
    add("The step", largest_shares(*outcome.step.breakdown, small_share));
  add("The run", largest_shares(run.breakdown, small_share));
  if (!run.unknowns.empty())
    add("To measure", fmt::format("Your own {} would narrow the range most", key_of(run.unknowns.front())));
  return facts;
}

Table further_facts(const RunOutcome& outcome) {
  const LongRun& run = outcome.run;
  const MemoryFigures& memory = outcome.memory;
  Table facts;
  const auto add = [&](const char* label, const std::string& text) { facts.rows.push_back({label, text}); };
  if (const auto& model = outcome.model)
    add("Model", fmt::format("{}, with {} parameters, on the software {}", model->name,
                             show_count(std::round(model->parameters)), model->software));
  if (const auto& known = outcome.accuracy)
    add("Model error", fmt::format("The step was off by {} on average, on {} similar runs ({})",
                                   percent(known->mean), known->similar_runs, known->basis));
  if (!run.unknowns.empty()) add("Unknowns", unknowns_fact(run.unknowns));
  if (outcome.step.cycle) add("Engines", engine_fact(*outcome.step.cycle));
  if (outcome.data) add("Data", data_fact(*outcome.data));
  if (std::ranges::any_of(memory.stages, [](const MemoryUse& use) { return use.host > Bytes(); }))
    add("Host memory", shown(memory.host) + " in each node, for what is offloaded and for saves" +
                           (memory.host_holds_offload ? "" : ": DOES NOT FIT"));
  if (run.faults.mean > 0) add("Faults", fault_fact(run));
  if (run.faults.mean + run.planned_stops.mean > 0) add("Spares", spares_fact(outcome));
  add("Checkpoint", checkpoint_fact(outcome));
  add("Power", power_fact(outcome.power));
  add("Prices", prices_fact(outcome));
  return facts;
}

template <class Part>
Table time_table(const char* whole, const PerEnum<Part, Seconds>& parts, Seconds total) {
  Table table{{whole, "time", "share"}};
  for (const Part part : all_of<Part>()) {
    if (parts[part] / total >= 5e-4)
      table.rows.push_back({in_words(part), show(parts[part]), percent(parts[part] / total)});
  }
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
  Table table{{"Links", "carry in a step", "cost the step", "share", "mean load", "crossed by"}};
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
                {main_facts(outcome)}};
  report.advice = advice_on(outcome);
  if (!outcome.phases.empty()) report.tables.push_back(phase_table(outcome));
  report.details.push_back(further_facts(outcome));
  if (step.breakdown) report.details.push_back(time_table("The step", *step.breakdown, step.time));
  report.details.push_back(time_table("The run", outcome.run.breakdown, outcome.run.wall_time.mean));
  if (outcome.phases.size() > 1)
    report.notes.emplace_back("The figures of one step are those of the phase that does the most work.");
  if (const Table links = network_table(outcome.network.value_or(NetworkUse()), step.time);
      !links.rows.empty())
    report.details.push_back(links);
  return report;
}

}  // namespace trainsim
