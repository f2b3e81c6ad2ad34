#include "sim/output/text/report.hpp"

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

Row row_of(const Design& design) {
  const auto [least, most] = std::ranges::minmax(design.draws);
  const Seconds step = design.mean_step();
  return {design.name,
          show(step) + (design.draws.size() > 1 ? " ±" + percent((most - least) / 2 / step) : ""),
          design.step.mfu ? percent(*design.step.mfu * design.step.time / step) : "-",
          percent(design.run.goodput.mean),
          show(design.time),
          show(design.price),
          show(design.cost.network),
          show(design.power.facility),
          memory_cell(design)};
}

}  // namespace

std::string summary_of(const CompareResult& result) {
  const Verdict& verdict = result.verdict;
  const auto name = [&](int design) { return result.designs[design].name; };
  if (!result.designs[verdict.by_time[0]].can_win()) return "No design fits in memory, so none wins.";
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
  if (result.designs.size() == 2) return "The two designs are too close to call, on speed and on cost.";
  return fmt::format(
      "No design wins alone: on speed and on cost, the best two of the {} are too close to call.",
      result.designs.size());
}

std::string sentence_of(const Duel& duel, const Design& other, const Design& fastest) {
  if (!other.can_win()) return other.name + " does not fit in memory, so it cannot win.";
  const bool is_cheaper = other.price < fastest.price;
  const std::string money = is_cheaper ? show(fastest.price - other.price) + " cheaper"
                                       : show(other.price - fastest.price) + " dearer";
  const Seconds behind = other.time - fastest.time;
  const std::string lag = behind >= day / 10 ? fmt::format("{:.1f} days", behind / day) : show(behind);
  const std::string slower = percent(behind / fastest.time);
  constexpr std::array sources{"what the simulation resolves", "the spread between draws",
                               "the model's error"};
  const std::string within =
      fmt::format("the difference of {} is within {} ({}).", slower,
                  sources.at(static_cast<int>(duel.margin.source)), percent(duel.margin.size));

  std::string text =
      fmt::format("{} {} slower ({}) than {}, because {}.", other.name,
                  duel.cost_is_close ? "costs about the same and is " + lag : "is " + money + " and " + lag,
                  slower, fastest.name, why_slower(duel, other, fastest));
  if (duel.time_is_close) {
    text = duel.cost_is_close
               ? fmt::format("{} against {} is too close to call: {}", other.name, fastest.name, within)
               : fmt::format("{} is {} than {} and as fast: {}", other.name, money, fastest.name, within);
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
  Report report{summary_of(result),
                {},
                {{{"Design", "step", "MFU", "goodput", "time", "cost", "network", "site power", "memory"}}}};
  for (const Duel& duel : verdict.duels)
    report.verdict.push_back(sentence_of(duel, designs[duel.design], designs[verdict.by_time[0]]));
  Table layouts;
  for (const Design& design : designs) {
    report.tables[0].rows.push_back(row_of(design));
    layouts.rows.push_back(
        {design.name, fmt::format("{}, on {} of {} GPUs", design.model ? design.choice.in_words() : "-",
                                  show_whole(design.gpus.working), show_whole(design.gpus.total))});
  }
  if (std::ranges::any_of(
          designs, [&](const Design& each) { return each.model && !each.choice.is_like(designs[0].choice); }))
    report.tables.push_back(layouts);

  const bool has_draws =
      std::ranges::any_of(designs, [](const Design& each) { return each.draws.size() > 1; });
  report.notes.push_back(
      fmt::format("Time and cost are for the same {} {}.{}", show_count(verdict.work),
                  verdict.is_in_tokens ? unit_of_work(designs[0]) : "steps",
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
