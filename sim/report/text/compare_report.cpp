#include "sim/report/text/report.hpp"

namespace trainsim {
namespace {

std::string why_slower(const Duel& duel, const ComparedRun& slow, const ComparedRun& fast) {
  if (const auto* part = std::get_if<RunPart>(&duel.reason))
    return fmt::format("{} takes {} of its run against {}", in_words(*part),
                       percent(slow.run.share_of(*part)), percent(fast.run.share_of(*part)));
  const auto* part = std::get_if<StepPart>(&duel.reason);
  if (part == nullptr)
    return fmt::format("its step takes {} against {}", show(slow.step.time), show(fast.step.time));

  const auto amount = [&](const StepFigures& step) {
    const Seconds time = (*step.breakdown)[*part];
    return duel.has_same_step ? show(time) : percent(time / step.time);
  };
  std::string text = fmt::format("{} takes {} of its step against {}", step_part_in_words[*part],
                                 amount(slow.step), amount(fast.step));
  if (const auto tier = duel.busiest_tier) {
    const TierLoad& load = slow.network->tiers[*tier];
    text +=
        duel.is_held_back
            ? fmt::format("; its {} links are full, with {:.1f} times the traffic that they can carry",
                          name_of(*tier), load.demand)
        : tier == Tier::site
            ? fmt::format("; the distance between its sites, or their window, costs it {}", show(load.cost))
            : fmt::format("; its busiest links are in the {} tier, full for {} of the step", name_of(*tier),
                          show_percent(load.mean_load, 0));
  }
  const auto routing = std::ranges::find(slow.settings, "platform.fabric.routing", &Setting::key);
  if (duel.is_held_back && duel.busiest_tier > Tier::nic && routing != slow.settings.end() &&
      routing->text == "ecmp")
    text += ", where the hashes of ECMP collide";
  if (slow.gpus.working != fast.gpus.working)
    text +=
        fmt::format(", on {} GPUs against {}", show_whole(slow.gpus.working), show_whole(fast.gpus.working));
  return text;
}

std::string breaches_of(const Design& design) {
  std::vector<std::string> breaches;
  for (const Limit limit : design.broken_limits()) {
    if (limit == Limit::memory) breaches.emplace_back("does not fit in memory");
    if (limit == Limit::power)
      breaches.push_back(
          fmt::format("draws {} against a limit of {}", show(design.peak), show(*design.limits.power)));
    if (limit == Limit::deadline)
      breaches.push_back(fmt::format(
          "meets the deadline of {} with odds of {}, under the {:g}% that are asked for",
          show(*design.limits.deadline), show_deadline_odds(design.prospects.deadline_probability),
          100 * design.limits.confidence));
  }
  return fmt::format("{}", fmt::join(breaches, " and "));
}

std::string gap_of(double ratio, const Contest& contest) {
  std::string gap = (ratio > 1 ? "+" : "") + percent(ratio - 1);
  if (contest.is_called()) return gap;
  return contest.is_small ? "about the same" : gap + ", uncertain";
}

/// On a measure that no design wins.
std::string standoff_of(const CompareResult& result, Goal goal) {
  const Ranking& ranking = result.rankings[goal];
  const char* measure = goal == Goal::fastest ? "speed" : "cost";
  const std::string& first = result.leader(goal).name;
  const std::string& rival = result.designs[*ranking.rival].name;
  if (ranking.against_rival.is_small)
    return fmt::format("On {}, {} and {} are about the same, and too close to call.", measure, first, rival);
  return fmt::format("On {} it is too close to call: the odds are {} for {} and {} for {}.", measure,
                     show_odds(ranking.odds[ranking.order.front()]), first,
                     show_odds(ranking.odds[*ranking.rival]), rival);
}

std::string speed_against(const Duel& duel, const ComparedRun& other, const ComparedRun& fastest) {
  const Contest& contest = duel.contests[Goal::fastest];
  const Seconds behind = other.time - fastest.time;
  if (behind < microsecond) return "takes the same time";
  const std::string slower = percent(behind / fastest.time);
  if (contest.is_called())
    return fmt::format("is {} slower ({})",
                       behind >= day / 10 && fastest.time >= 2 * day
                           ? fmt::format("{:.1f} days", behind / day)
                           : show(behind),
                       slower);
  if (contest.is_small) return fmt::format("takes about the same time (+{})", slower);
  return fmt::format("is predicted to be {} slower, but is the faster with odds of {}", slower,
                     show_odds(1 - contest.odds));
}

std::string cost_against(const Duel& duel, const ComparedRun& other, const ComparedRun& fastest) {
  const Contest& contest = duel.contests[Goal::cheapest];
  const bool is_cheaper = other.price < fastest.price;
  const std::string money = is_cheaper ? show(fastest.price - other.price) + " cheaper"
                                       : show(other.price - fastest.price) + " dearer";
  if (contest.is_called()) return "is " + money;
  if (contest.is_small) return "costs about the same";
  return fmt::format("is predicted to be {}, which holds with odds of {},", money,
                     show_odds(is_cheaper ? 1 - contest.odds : contest.odds));
}

Table choice_table(const CompareResult& result) {
  Table table{
      {"Design", "time", "cost", "to buy", "peak power", "deadline odds", "cheapest", "fastest", "breaks"}};
  for (std::size_t index = 0; index < result.designs.size(); ++index) {
    const ComparedRun& run = result.designs[index];
    const Design& design = run.design;
    const auto odds = [&](Goal goal) {
      return result.obstacle ? "-" : show_odds(result.rankings[goal].odds[index]);
    };
    table.rows.push_back(
        {run.name, show(run.time), show(run.price), design.is_rented ? "-" : show(design.capex),
         show(design.peak),
         design.limits.deadline ? show_deadline_odds(design.prospects.deadline_probability) : "-",
         odds(Goal::cheapest), odds(Goal::fastest), limits_cell(design.broken_limits())});
  }
  return without_blank_columns(table);
}

Table step_table(const std::vector<ComparedRun>& designs) {
  Table table{{"Design", "step", "MFU", "goodput", "network", "memory", "GPUs at work", "layout"}};
  const bool layouts_differ = std::ranges::any_of(designs, [&](const ComparedRun& each) {
    return each.model && !each.choice.is_like(designs[0].choice);
  });
  for (const ComparedRun& design : designs) {
    const auto [least, most] = std::ranges::minmax(design.piece().steps);
    const Seconds step = design.piece().mean_step();
    table.rows.push_back(
        {design.name,
         show(step) + (design.piece().steps.size() > 1 ? " ±" + percent((most - least) / 2 / step) : ""),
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
  if (result.obstacle) return "No design can be named the winner: " + message_of(*result.obstacle);
  const auto in_the_running = std::ranges::count_if(
      result.designs, [](const ComparedRun& each) { return each.design.is_feasible(); });
  const std::string& fastest = result.leader(Goal::fastest).name;
  const std::string& cheapest = result.leader(Goal::cheapest).name;
  if (in_the_running == 0)
    return std::ranges::none_of(result.designs, [](const ComparedRun& each) { return each.design.fits; })
               ? "No design fits in memory, so none wins."
               : "No design meets the limits, so none wins.";
  if (in_the_running == 1) return fastest + " wins: it is the only design that meets the limits.";
  if (result.has_winner(Goal::fastest) && result.has_winner(Goal::cheapest))
    return fastest == cheapest ? fastest + " wins: it is the fastest and the cheapest."
                               : fmt::format("{} is the fastest, and {} is the cheapest.", fastest, cheapest);
  if (result.has_winner(Goal::fastest))
    return fmt::format("{} wins on speed. {}", fastest, standoff_of(result, Goal::cheapest));
  if (result.has_winner(Goal::cheapest))
    return fmt::format("{} wins on cost. {}", cheapest, standoff_of(result, Goal::fastest));
  return fmt::format("No design wins. {} {}", standoff_of(result, Goal::fastest),
                     standoff_of(result, Goal::cheapest));
}

std::string sentence_of(const Duel& duel, const CompareResult& result) {
  const ComparedRun& other = result.designs[duel.design];
  const ComparedRun& fastest = result.leader(Goal::fastest);
  if (!other.design.is_feasible())
    return fmt::format("{} {}, so it cannot win.", other.name, breaches_of(other.design));
  if (result.obstacle) return fmt::format("{} cannot be judged against {}.", other.name, fastest.name);

  const bool is_slower = duel.contests[Goal::fastest].is_called();
  std::string text = fmt::format("Against {}, {} {} and {}", fastest.name, other.name,
                                 cost_against(duel, other, fastest), speed_against(duel, other, fastest));
  text += is_slower ? ", because " + why_slower(duel, other, fastest) + "." : ".";
  if (is_slower && duel.is_one_sided)
    text += " It runs the same job and only adds time, so the model's error cannot reverse the gap.";
  if (const ComparedRun& dearer = other.price < fastest.price ? fastest : other; duel.break_even)
    text += fmt::format(" {} would break even at {} {}, against {} now.", dearer.name, show(*duel.break_even),
                        priced_unit(dearer.design), show(dearer.cost.unit_price));
  return text;
}

std::string values_of(const Influence& influence) {
  return influence.values.front().text +
         (influence.values.size() > 1 ? " and " + influence.values.back().text : "");
}

Report report_of(const CompareResult& result) {
  const std::vector<ComparedRun>& designs = result.designs;
  Report report{summary_of(result), {}, {choice_table(result)}};
  report.leads_with_a_chart = true;
  const std::vector<int>& by_time = result.rankings[Goal::fastest].order;
  const int cheapest = result.rankings[Goal::cheapest].order.front();
  const ComparedRun& fastest = result.leader(Goal::fastest);
  if (!fastest.design.is_feasible()) report.verdict.push_back(sentence_of({by_time[0]}, result));
  // The nearest rival is the story. The others are there to look up.
  const int rival =
      cheapest != by_time[0] ? cheapest : result.rankings[Goal::cheapest].rival.value_or(by_time[1]);
  Table others{{"Design", "time", "cost", "because"}, {}, false, "The others against " + fastest.name};
  for (const Duel& duel : result.obstacle ? std::span<const Duel>() : std::span(result.duels)) {
    const ComparedRun& other = designs[duel.design];
    if (duel.design == rival) {
      report.verdict.push_back(sentence_of(duel, result));
    } else if (other.design.is_feasible()) {
      others.rows.push_back(
          {other.name, gap_of(other.time / fastest.time, duel.contests[Goal::fastest]),
           gap_of(other.price / fastest.price, duel.contests[Goal::cheapest]),
           duel.contests[Goal::fastest].is_called() ? why_slower(duel, other, fastest) : ""});
    }
  }
  report.tables.push_back(step_table(designs));
  if (!others.rows.empty()) report.tables.push_back(without_blank_columns(others));

  const bool has_draws =
      std::ranges::any_of(designs, [](const ComparedRun& each) { return each.piece().steps.size() > 1; });
  report.notes.push_back(
      fmt::format("Time and cost are for the same {} {}. The odds of being cheapest or fastest count how "
                  "operators differ and the step model's error, and a design needs odds of 95% to win.{}",
                  show_count(result.work), result.is_in_tokens ? unit_of_work(designs[0]) : "steps",
                  has_draws ? " ± is half the range over five draws of placement and hashing." : ""));
  std::vector<std::string> defaults;
  for (const Influence& each : result.influential_defaults)
    defaults.push_back(
        fmt::format("{} = {} ({})", each.values.front().key, values_of(each), show(each.moved)));
  if (!defaults.empty())
    report.notes.push_back(fmt::format("The defaults that would move the cost gap most if 25% off: {}.",
                                       fmt::join(defaults, "; ")));
  if (std::ranges::any_of(designs,
                          [](const ComparedRun& each) { return !each.cost.placeholder_prices.empty(); }))
    report.notes.emplace_back("Some prices are built-in placeholders. Set platform.cost from your quotes.");
  return report;
}

}  // namespace trainsim
