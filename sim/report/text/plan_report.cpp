
#include "sim/report/text/report.hpp"

namespace trainsim {
namespace {

/// To the three digits that are shown, so that a limit moved to it is enough.
template <class Quantity>
std::string show_at_least(Quantity needed, Quantity unit = Quantity(1)) {
  const double digit = std::pow(10, std::floor(std::log10(needed / unit)) - 2);
  return show(unit * (std::ceil(needed / unit / digit) * digit));
}

std::string show_deadline(Seconds needed) {
  return show_at_least(needed, needed >= 1000 * day ? year
                               : needed >= 2 * day  ? day
                               : needed >= 2 * hour ? hour
                                                    : minute);
}

std::string hardware_of(const RankedDesign& design) {
  return fmt::format("{} in {}", counted(design.is.gpus, design.gpu + " GPU"),
                     counted(design.racks(), "rack"));
}

std::string needs_of(const RankedDesign& design, const PlanLimits& limits) {
  const auto more = [](double ratio) {
    return ratio < 2 ? percent(ratio - 1) + " more" : show(ratio) + " times as much";
  };
  std::vector<std::string> needs;
  for (const Limit limit : design.broken) {
    if (limit == Limit::budget)
      needs.push_back(fmt::format("a budget of {} ({})", show_at_least(design.price()),
                                  more(design.price() / *limits.budget)));
    if (limit == Limit::power)
      needs.push_back(fmt::format("a power limit of {} ({})", show_at_least(design.is.peak),
                                  more(design.is.peak / *design.is.power_limit)));
    if (limit == Limit::deadline)
      needs.push_back(fmt::format("a deadline of {} ({})", show_deadline(design.is.sure_time),
                                  more(design.is.sure_time / *limits.deadline)));
  }
  return fmt::format("{}", fmt::join(needs, " and "));
}

std::vector<std::string> refusal_of(const PlanResult& result) {
  if (result.pending > 0)
    return {fmt::format("There is no verdict yet: {} of {} designs are done.", result.designs.size(),
                        result.designs.size() + result.pending),
            "The last shard to end writes it. Or run the plan again, with the same -o and no --shard."};
  const RankedDesign& nearest = result.designs.front();
  if (!nearest.fits())
    return {"No design can run the work: memory binds.",
            fmt::format("On {}, {}", hardware_of(nearest), nearest.problem)};
  std::vector<std::string_view> binding;
  for (const Limit limit : nearest.broken)
    binding.push_back(limit == Limit::power ? "power limit" : name_of(limit));
  std::vector<std::string> sentences{
      fmt::format("No design meets the limits: the {} bind{}.", fmt::join(binding, " and the "),
                  binding.size() == 1 ? "s" : ""),
      fmt::format("The nearest is {}, with {}, which needs {}.", nearest.name, hardware_of(nearest),
                  needs_of(nearest, result.limits))};
  if (result.later_deadline && nearest.broken != std::vector{Limit::deadline}) {
    const RankedDesign& patient = result.designs[result.later_deadline->first];
    sentences.push_back(fmt::format("Or keep the other limits, and move the deadline to {} for {}{}.",
                                    show_deadline(result.later_deadline->second),
                                    patient.share_of_caps(result.limits) > 1 ? "a smaller " : "",
                                    patient.name));
  }
  return sentences;
}

std::string change_of(const Sensitivity& sensitivity, const PlanResult& result) {
  const RankedDesign& best = result.designs.front();
  const std::string by = show_percent(std::abs(sensitivity.factor - 1), 0);
  switch (sensitivity.kind) {
    case Sensitivity::Kind::software: return "the software is " + sensitivity.value;
    case Sensitivity::Kind::step_error:
      return fmt::format("a step on {} takes {} longer than predicted", best.candidate, by);
    case Sensitivity::Kind::price:
      return fmt::format("{} of {} costs {} more, at {}", best.is.is_rented ? "a GPU-hour" : "a node",
                         best.candidate, by, show(best.is.unit_price * sensitivity.factor));
    default:
      return fmt::format("{} is {} {}", sensitivity.key, by, sensitivity.factor > 1 ? "higher" : "lower");
  }
}

std::string outcome_of(const Sensitivity& sensitivity, const PlanResult& result) {
  if (!sensitivity.winner) return "no design meets the limits";
  return fmt::format("{} {}, at about {} and {}", result.designs[*sensitivity.winner].name,
                     sensitivity.flips() ? "wins" : "still wins", show(sensitivity.price),
                     show(sensitivity.time));
}

std::string range_of(const StepError& error) {
  return fmt::format("{} shorter to {} longer", show_percent(1 - error.factor(-p95_deviations), 0),
                     show_percent(error.factor(p95_deviations) - 1, 0));
}

std::vector<std::string> recommendation_of(const PlanResult& result) {
  const RankedDesign& best = result.designs.front();
  const auto rival = std::ranges::find_if(result.designs, [&](const RankedDesign& each) {
    return each.is_feasible() && each.candidate != best.candidate;
  });
  std::string odds = result.limits.deadline
                         ? fmt::format("The odds are {} that it meets the deadline of {}",
                                       show_odds(best.is.deadline_probability), show(*result.limits.deadline))
                         : fmt::format("Nine times in ten it takes {} to {}", show(best.is.time.p05),
                                       show(best.is.time.p95));
  if (std::ranges::count_if(result.designs, &RankedDesign::is_feasible) == 1) {
    odds += result.designs.size() > 1 ? ", and no other design meets the limits" : "";
  } else {
    odds += fmt::format(", and {}{} that it is the {}", result.limits.deadline ? "" : "the odds are ",
                        show_odds(best.win_probability), name_of(result.goal));
  }
  if (rival != result.designs.end())
    odds += fmt::format("; the best of another candidate is {}, at {} and {}", rival->name,
                        show(rival->price()), show(rival->is.time.mean));
  const Sensitivity& nearest = result.sensitivity.front();
  const StepError& widest = std::ranges::max_element(best.work, {}, [](const WorkFigures& each) {
                              return each.is.wall_time.mean * each.is.share * each.error.slower;
                            })->error;
  return {fmt::format("{} {}: {} for {} and {}, which do the work in {}.", best.is.is_rented ? "Rent" : "Buy",
                      best.name, hardware_of(best), show(best.price()), show(best.is.peak),
                      show(best.is.time.mean)),
          odds + ".",
          fmt::format("This rests on {}a predicted step (a real one may be {}), and {}.",
                      result.platform->placeholder_prices.empty()
                          ? ""
                          : counted(std::ssize(result.platform->placeholder_prices), "placeholder price") +
                                " and on ",
                      range_of(widest),
                      nearest.flips() ? "it changes if " + change_of(nearest, result)
                                      : "it holds under every change that was tried")};
}

std::vector<std::string> verdict_of(const PlanResult& result) {
  return result.has_best() ? recommendation_of(result) : refusal_of(result);
}

Table designs_table(const PlanResult& result) {
  constexpr std::size_t most_listed = 40;
  Table table{{"Design", "racks", "GPUs", "price", "peak power", "time", "deadline odds",
               name_of(result.goal).data(), "breaks"}};
  for (const RankedDesign& design :
       std::span(result.designs).first(std::min(most_listed, result.designs.size())))
    table.rows.push_back(
        {design.name, show_whole(design.racks()), show_whole(design.is.gpus), show(design.price()),
         show(design.is.peak), design.fits() ? show(design.is.time.mean) : "-",
         design.fits() && result.limits.deadline ? show_odds(design.is.deadline_probability) : "-",
         design.is_feasible() ? show_odds(design.win_probability) : "-", limits_cell(design.broken)});
  table.title = result.designs.size() > most_listed
                    ? fmt::format("The best {} of {} designs", most_listed, result.designs.size())
                    : "The designs";
  return without_blank_columns(table);
}

Table work_table(const PlanResult& result) {
  const RankedDesign& first = result.designs.front();
  Table table{{"Work", "GPUs", "batch", "step", "MFU", "saves every", "goodput", "cluster time", "layout"},
              {},
              false,
              "The work on " + first.name};
  for (std::size_t index = 0; index < first.work.size(); ++index) {
    const WorkFigures::Figures& is = first.work[index].is;
    const Work& work = result.work[index];
    table.rows.push_back({work.name + (work.count > 1 ? " ×" + show_whole(work.count) : ""),
                          show_whole(is.gpus), show_whole(is.global_batch), show(is.step), percent(is.mfu),
                          show(is.interval), percent(is.goodput), show(is.wall_time.mean * is.share),
                          first.work[index].layout});
  }
  return table;
}

Table assumptions_table(const PlanResult& result) {
  const RankedDesign& first = result.designs.front();
  const PlanLimits& limits = result.limits;
  std::vector<std::string> given;
  if (limits.budget) given.push_back(show(*limits.budget));
  if (limits.power) given.push_back(show(*limits.power));
  if (limits.deadline)
    given.push_back(fmt::format("{} with odds of {:g}%", show(*limits.deadline), 100 * limits.confidence));
  std::vector<std::string> steps;
  std::vector<std::string> spares;
  for (std::size_t index = 0; index < first.work.size(); ++index) {
    steps.push_back(fmt::format("{} for {}", range_of(first.work[index].error), result.work[index].name));
    if (!result.work[index].gpus)
      spares.push_back(fmt::format("{} during {}", counted(first.work[index].is.idle_nodes, "node"),
                                   result.work[index].name));
  }
  std::vector<std::string> inputs;
  for (const UncertainInput& input : result.uncertain)
    inputs.push_back(fmt::format("{} within {}", input.name, show_percent(input.share, 0)));
  Table table{.title = "Assumptions"};
  const auto add = [&](const char* label, const std::vector<std::string>& parts, std::string_view before,
                       std::string_view after = "") {
    if (!parts.empty())
      table.rows.push_back({label, fmt::format("{}{}.{}", before, fmt::join(parts, "; "), after)});
  };
  add("Limits", given, "");
  add("Step", steps, "Nine real steps in ten are ");
  add("Inputs", inputs, "Nine times in ten, ", " The others are taken as exact.");
  add("Spares", spares, "Part of the cluster: ");
  add("Prices", result.platform->placeholder_prices,
      "Built-in placeholders: ", " Replace them with your quotes.");
  table.rows.push_back({"Sharing",
                        "Work follows work with no gap, and small jobs fill the cluster. `trainsim cluster` "
                        "shows what queues cost."});
  table.rows.push_back(
      {"Left out", "The building, cooling plant, staff, energy, support and the time to deliver."});
  return table;
}

}  // namespace

std::string summary_of(const PlanResult& result) {
  return fmt::format("{}", fmt::join(verdict_of(result), " "));
}

std::string sentence_of(const Sensitivity& sensitivity, const PlanResult& result) {
  return fmt::format("If {}, {}.", change_of(sensitivity, result), outcome_of(sensitivity, result));
}

Report report_of(const PlanResult& result) {
  const std::vector<std::string> verdict = verdict_of(result);
  Report report{verdict.front(), {verdict.begin() + 1, verdict.end()}};
  report.leads_with_a_chart = true;
  if (result.designs.empty()) return report;
  report.tables.push_back(designs_table(result));
  Table changes{.title = "What would change the choice"};
  for (const Sensitivity& each : result.sensitivity)
    changes.rows.push_back({each.flips() ? "Changes" : "Holds", sentence_of(each, result)});
  if (result.has_best()) report.tables.push_back(changes);
  if (result.designs.front().fits()) report.tables.push_back(work_table(result));
  report.tables.emplace_back(report_of(*result.platform).tables.back()).title =
      "The bill of materials of " + result.designs.front().name;
  report.tables.push_back(assumptions_table(result));
  return report;
}

}  // namespace trainsim
