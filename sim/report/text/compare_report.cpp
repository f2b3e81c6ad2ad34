#include "sim/report/text/report.hpp"

namespace trainsim {
namespace {

std::string why_slower(const Duel& duel, const Design& slow, const Design& fast) {
  if (const auto* part = std::get_if<RunPart>(&duel.reason))
    return fmt::format("{} takes {} of its run against {}", in_words(*part),
                       percent(slow.run.share_of(*part)), percent(fast.run.share_of(*part)));
  const auto* part = std::get_if<StepPart>(&duel.reason);
  if (part == nullptr)
    return fmt::format("its step takes {} against {}", show(slow.step.time), show(fast.step.time));

  constexpr PerEnum<StepPart, const char*> phrases{
      {"compute", "recompute", "exposed tensor-parallel traffic", "exposed context-parallel traffic",
       "exposed expert all-to-all", "exposed pipeline traffic", "exposed data-parallel traffic",
       "the pipeline bubble", "optimizer", "waiting for the host's launches", "copying to the host",
       "input"}};
  const auto amount = [&](const StepFigures& step) {
    const Seconds time = (*step.breakdown)[*part];
    return duel.has_same_step ? show(time) : percent(time / step.time);
  };
  std::string text =
      fmt::format("{} takes {} of its step against {}", phrases[*part], amount(slow.step), amount(fast.step));
  if (const auto tier = duel.busiest_tier) {
    const TierLoad& load = slow.network->tiers[*tier];
    text +=
        duel.is_held_back ? fmt::format("; its {} links are full, asked for {:.1f} times what they carry",
                                        name_of(*tier), load.demand)
        : tier == Tier::site
            ? fmt::format("; the distance between its sites, or their window, costs it {}", show(load.cost))
            : fmt::format("; its busiest links are in the {} tier, full for {} of the step", name_of(*tier),
                          show_percent(load.mean_load, 0));
  }
  if (slow.gpus.working != fast.gpus.working)
    text +=
        fmt::format(", on {} GPUs against {}", show_whole(slow.gpus.working), show_whole(fast.gpus.working));
  return text;
}

std::string breaches_of(const Design& design) {
  std::vector<std::string> breaches;
  for (const Limit limit : design.broken_limits) {
    breaches.push_back(limit == Limit::memory ? "does not fit in memory"
                       : limit == Limit::power
                           ? fmt::format("draws {} against a limit of {}", show(design.power.peak_facility),
                                         show(*design.power_limit))
                           : fmt::format("meets the deadline of {} with odds of only {}",
                                         show(*design.run.deadline),
                                         show_odds(design.run.deadline_probability)));
  }
  return fmt::format("{}", fmt::join(breaches, " and "));
}

std::string gap_of(double ratio, bool is_close) {
  return is_close ? "too close to call" : (ratio > 1 ? "+" : "") + percent(ratio - 1);
}

Table choice_table(const std::vector<Design>& designs) {
  Table table{
      {"Design", "time", "cost", "to buy", "peak power", "deadline odds", "cheapest", "fastest", "breaks"}};
  for (const Design& design : designs)
    table.rows.push_back(
        {design.name, show(design.time), show(design.price),
         design.cost.is_rented ? "-" : show(design.cost.capex), show(design.power.peak_facility),
         design.run.deadline ? show_odds(design.run.deadline_probability) : "-",
         show_odds(design.cheapest_odds), show_odds(design.fastest_odds), limits_cell(design.broken_limits)});
  return without_blank_columns(table);
}

Table step_table(const std::vector<Design>& designs) {
  Table table{{"Design", "step", "MFU", "goodput", "network", "memory", "GPUs at work", "layout"}};
  const bool layouts_differ = std::ranges::any_of(
      designs, [&](const Design& each) { return each.model && !each.choice.is_like(designs[0].choice); });
  for (const Design& design : designs) {
    const auto [least, most] = std::ranges::minmax(design.draws);
    const Seconds step = design.mean_step();
    table.rows.push_back(
        {design.name, show(step) + (design.draws.size() > 1 ? " ±" + percent((most - least) / 2 / step) : ""),
         design.step.mfu ? percent(*design.step.mfu * design.step.time / step) : "-",
         percent(design.run.goodput.mean), show(design.cost.network), memory_cell(design),
         layouts_differ
             ? fmt::format("{} of {}", show_whole(design.gpus.working), show_whole(design.gpus.total))
             : "",
         layouts_differ && design.model ? design.choice.in_words() : ""});
  }
  return without_blank_columns(table);
}

}  // namespace

std::string summary_of(const CompareResult& result) {
  const Verdict& verdict = result.verdict;
  const auto name = [&](int design) { return result.designs[design].name; };
  const auto in_the_running = std::ranges::count_if(result.designs, &Design::can_win);
  if (in_the_running == 0)
    return std::ranges::all_of(result.designs, [](const Design& each) { return each.memory.fits == false; })
               ? "No design fits in memory, so none wins."
               : "No design meets the limits, so none wins.";
  if (in_the_running == 1)
    return name(verdict.by_time[0]) + " wins: it is the only design that meets the limits.";
  if (verdict.has_fastest && verdict.has_cheapest) {
    return verdict.by_time[0] == verdict.by_cost[0]
               ? name(verdict.by_time[0]) + " wins: it is the fastest and the cheapest."
               : fmt::format("{} is the fastest, and {} is the cheapest.", name(verdict.by_time[0]),
                             name(verdict.by_cost[0]));
  }
  if (const bool on_speed = verdict.has_fastest; on_speed || verdict.has_cheapest) {
    const auto& tied = on_speed ? verdict.by_cost : verdict.by_time;
    return fmt::format("{} wins on {}. On {}, {} and {} are too close to call.",
                       name((on_speed ? verdict.by_time : verdict.by_cost)[0]), on_speed ? "speed" : "cost",
                       on_speed ? "cost" : "speed", name(tied[0]), name(tied[1]));
  }
  if (in_the_running == 2) return "The two designs are too close to call, on speed and on cost.";
  return fmt::format(
      "No design wins alone: on speed and on cost, the best two of the {} are too close to call.",
      in_the_running);
}

std::string sentence_of(const Duel& duel, const Design& other, const Design& fastest) {
  if (!other.can_win()) return fmt::format("{} {}, so it cannot win.", other.name, breaches_of(other));
  const bool is_cheaper = other.price < fastest.price;
  const std::string money = is_cheaper ? show(fastest.price - other.price) + " cheaper"
                                       : show(other.price - fastest.price) + " dearer";
  const Seconds behind = other.time - fastest.time;
  const std::string lag = behind >= day / 10 ? fmt::format("{:.1f} days", behind / day) : show(behind);
  const std::string slower = percent(behind / fastest.time);
  constexpr std::array sources{"the spread between draws", "the model's error"};
  const std::string within =
      behind < microsecond
          ? "they take the same time."
          : fmt::format("the difference of {} is within {} ({}).", slower,
                        sources.at(static_cast<int>(duel.margin.source)), percent(duel.margin.size));

  std::string text =
      fmt::format("{} {} slower ({}) than {}, because {}.", other.name,
                  duel.cost_is_close ? "costs about the same and is " + lag : "is " + money + " and " + lag,
                  slower, fastest.name, why_slower(duel, other, fastest));
  if (duel.time_is_close) {
    text = duel.cost_is_close
               ? fmt::format("{} against {} is too close to call: {}", other.name, fastest.name, within)
               : fmt::format("{} is {} than {} and as fast: {}", other.name, money, fastest.name, within);
  } else if (duel.is_one_sided) {
    text += " It is slower in every draw of the same job, so the model's error cannot reverse the gap.";
  }
  if (const Design& dearer = is_cheaper ? fastest : other; duel.break_even)
    text += fmt::format(" {} would break even at {} {}, against {} now.", dearer.name, show(*duel.break_even),
                        priced_unit(dearer), show(dearer.cost.unit_price));
  return text;
}

std::string values_of(const Influence& influence) {
  return influence.values.front().text +
         (influence.values.size() > 1 ? " and " + influence.values.back().text : "");
}

Report report_of(const CompareResult& result) {
  const Verdict& verdict = result.verdict;
  const std::vector<Design>& designs = result.designs;
  Report report{summary_of(result), {}, {choice_table(designs)}};
  report.leads_with_a_chart = true;
  const Design& fastest = designs[verdict.by_time[0]];
  if (!fastest.can_win()) report.verdict.push_back(sentence_of({verdict.by_time[0], {}}, fastest, fastest));
  // The nearest rival is the story. The others are there to look up.
  const int rival = verdict.by_cost[0] != verdict.by_time[0] ? verdict.by_cost[0] : verdict.by_time[1];
  Table others{{"Design", "time", "cost", "because"}, {}, false, "The others against " + fastest.name};
  for (const Duel& duel : verdict.duels) {
    const Design& other = designs[duel.design];
    if (duel.design == rival) {
      report.verdict.push_back(sentence_of(duel, other, fastest));
    } else if (other.can_win()) {
      others.rows.push_back({other.name, gap_of(other.time / fastest.time, duel.time_is_close),
                             gap_of(other.price / fastest.price, duel.cost_is_close),
                             duel.time_is_close ? "" : why_slower(duel, other, fastest)});
    }
  }
  report.tables.push_back(step_table(designs));
  if (!others.rows.empty()) report.tables.push_back(without_blank_columns(others));

  const bool has_draws =
      std::ranges::any_of(designs, [](const Design& each) { return each.draws.size() > 1; });
  report.notes.push_back(
      fmt::format("Time and cost are for the same {} {}. The odds of being cheapest or fastest count the "
                  "faults and the step model's error.{}",
                  show_count(verdict.work), verdict.is_in_tokens ? unit_of_work(designs[0]) : "steps",
                  has_draws ? " ± is half the range over five draws of placement and hashing." : ""));
  std::vector<std::string> defaults;
  for (const Influence& each : verdict.influential_defaults)
    defaults.push_back(
        fmt::format("{} = {} ({})", each.values.front().key, values_of(each), show(each.moved)));
  if (!defaults.empty())
    report.notes.push_back(fmt::format("The defaults that would move the cost gap most if 25% off: {}.",
                                       fmt::join(defaults, "; ")));
  if (std::ranges::any_of(designs, [](const Design& each) { return !each.cost.placeholder_prices.empty(); }))
    report.notes.emplace_back("Some prices are built-in placeholders. Set platform.cost from your quotes.");
  return report;
}

}  // namespace trainsim
