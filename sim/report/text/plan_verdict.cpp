#include <boost/algorithm/string/case_conv.hpp>

#include "sim/report/text/report.hpp"
// A plan's answer in plain words, for a reader who has not seen its file.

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

/// "49.5 days"
std::string time_in_words(Seconds time) {
  const std::string text = show(time);
  return text.ends_with(" d") ? text + "ays" : text;
}

std::string spaced(std::string name) {
  std::ranges::replace(name, '_', ' ');
  return name;
}

/// "h100-sxm" is "H100".
std::string gpu_in_words(const std::string& gpu) {
  std::string name = boost::to_upper_copy(gpu.ends_with("-sxm") ? gpu.substr(0, gpu.size() - 4) : gpu);
  std::ranges::replace(name, '-', ' ');
  return name;
}

bool is_named_after_its_gpu(const RankedDesign& design) {
  return lowercase(design.of.candidate) == design.gpu ||
         lowercase(design.of.candidate) + "-sxm" == design.gpu;
}

std::string quote_of(const RankedDesign& design) {
  return is_named_after_its_gpu(design) ? gpu_in_words(design.gpu) : design.of.candidate;
}

std::string option_in_words(const Change& option) {
  constexpr PerEnum<Transport, const char*> transports{{"InfiniBand", "RoCE", "Ultra Ethernet"}};
  if (option.key == "platform.fabric.oversubscription")
    return (contains(option.value, ":") ? option.value : option.value + ":1") + " fabric";
  for (const Transport transport : all_of<Transport>()) {
    if (option.key == "platform.fabric.transport" && lowercase(option.value) == name_of(transport))
      return transports[transport];
  }
  return fmt::format("{} {}", spaced(std::string(split(option.key, '.').back())), option.value);
}

/// "21 GB200 racks (1,512 GPUs) on a 2:1 fabric"
std::string design_in_words(const RankedDesign& design) {
  std::string text = hardware_in_words(design.gpu, design.gpus, design.racks(), design.has_rack_domains);
  std::vector<std::string> others;
  for (const Change& option : design.of.options) {
    if (option.key == "platform.fabric.oversubscription") {
      text += " on a " + option_in_words(option);
    } else {
      others.push_back(option_in_words(option));
    }
  }
  if (!others.empty()) text += fmt::format(" with {}", fmt::join(others, " and "));
  return is_named_after_its_gpu(design) ? text
                                        : fmt::format("{}, from the quote \"{}\"", text, design.of.candidate);
}

std::string needs_of(const RankedDesign& design) {
  const auto more = [](double ratio) {
    return ratio < 2 ? percent(ratio - 1) + " more" : show(ratio) + " times as much";
  };
  const Limits& limits = design.limits;
  const Dollars price = design.predicted().price;
  const Seconds time = design.prospects.sure_time;
  std::vector<std::string> needs;
  for (const Limit limit : design.broken_limits()) {
    if (limit == Limit::budget)
      needs.push_back(fmt::format("a budget of {} ({})", show_at_least(price), more(price / *limits.budget)));
    if (limit == Limit::power)
      needs.push_back(fmt::format("a power limit of {} ({})", show_at_least(design.peak),
                                  more(design.peak / *limits.power)));
    if (limit == Limit::deadline)
      needs.push_back(
          fmt::format("a deadline of {} ({})", show_deadline(time), more(time / *limits.deadline)));
  }
  return fmt::format("{}", fmt::join(needs, " and "));
}

std::vector<std::string> refusal_of(const PlanResult& result) {
  if (result.pending > 0)
    return {fmt::format("There is no verdict yet: {} of {} designs are done.", result.designs.size(),
                        result.designs.size() + result.pending),
            "The last shard to end writes it. Or run the plan again, with the same -o and no --shard."};
  if (result.obstacle) return {"No design can be named the winner.", result.obstacle->text};
  const RankedDesign& nearest = result.designs.front();
  if (!nearest.fits)
    return {"No design can run the work: memory binds.",
            fmt::format("On {}, {}", design_in_words(nearest), nearest.problem)};
  const std::vector<Limit> broken = nearest.broken_limits();
  std::vector<std::string_view> binding;
  binding.reserve(broken.size());
  for (const Limit limit : broken) binding.push_back(limit == Limit::power ? "power limit" : name_of(limit));
  std::vector<std::string> sentences{
      fmt::format("No design meets the limits: the {} bind{}.", fmt::join(binding, " and the "),
                  binding.size() == 1 ? "s" : ""),
      fmt::format("The nearest is {}, which needs {}.", design_in_words(nearest), needs_of(nearest))};
  if (result.later_deadline && broken != std::vector{Limit::deadline}) {
    const RankedDesign& patient = result.designs[result.later_deadline->first];
    sentences.push_back(
        fmt::format("Or keep the other limits, and move the deadline to {} for {} of {}.",
                    show_deadline(result.later_deadline->second),
                    patient.share_of_caps(patient.predicted()) > 1 ? "a smaller cluster" : "the cluster",
                    title_of(patient)));
  }
  return sentences;
}

std::string input_in_words(const Sensitivity& line) {
  const std::string& key = line.change.key;
  const std::string whose = line.change.candidate.empty() ? "" : " in the quote " + line.change.candidate;
  if (key == "platform.cost.node") return "the price of a node" + whose;
  if (key == "platform.cost.gpu_hour") return "the rent" + whose;
  if (key == "platform.cost.kwh") return "the price of energy" + whose;
  return key == "failures.scale" ? "the rate of faults" + whose : line.key;
}

std::string change_of(const Sensitivity& line, const PlanResult& result) {
  const RankedDesign& best = result.designs.front();
  const double factor = line.change.factor;
  const std::string by = show_percent(std::abs(factor - 1), 0);
  switch (line.kind) {
    case Sensitivity::Kind::software: return "the software is " + *line.change.software;
    case Sensitivity::Kind::step_error:
      return fmt::format("a step on {}{} takes {} longer than {}", quote_of(best),
                         leaders_of(result).size() > 1 ? " alone" : "", by,
                         best.pieces[best.longest_work()].error == StepError() ? "measured" : "predicted");
    case Sensitivity::Kind::price:
      return fmt::format("{} of {} costs {} more, at {}", priced_unit(best), quote_of(best), by,
                         show(best.unit_price * factor));
    default: return fmt::format("{} is {} {}", input_in_words(line), by, factor > 1 ? "higher" : "lower");
  }
}

std::string cost_and_time_of(const RankedDesign& design) {
  const Turnout turnout = design.predicted();
  const std::optional<Seconds> deadline = design.limits.deadline;
  const std::string cost =
      design.is_rented
          ? fmt::format("It costs {} in all, paid only while it works", show_about(turnout.cost.sum()))
          : fmt::format(
                "It costs {} to buy and draws up to {}. Owning it for {} costs {} in all, with its loss of "
                "value, interest, support, building and energy",
                show(design.capex), show(design.peak),
                deadline ? "the " + time_in_words(*deadline) + " to the deadline" : "the time of the work",
                show_about(turnout.cost.sum()));
  const std::string odds =
      deadline ? fmt::format("meets the deadline with odds of {}",
                             show_deadline_odds(design.prospects.deadline_probability))
               : fmt::format("nine times in ten takes {} to {}", time_in_words(design.prospects.time.p05),
                             time_in_words(design.prospects.time.p95));
  return fmt::format(
      "{}. It does the work in {}{}, and {}.", cost, time_in_words(turnout.time),
      design.lead_time > Seconds() ? " with the " + time_in_words(design.lead_time) + " until delivery" : "",
      odds);
}

/// How the first design stands against one that meets the limits too.
std::string standing_against(const PlanResult& result, std::size_t rival, double odds,
                             const std::string& subject) {
  const Turnout own = result.designs.front().predicted();
  const Turnout other = result.designs[rival].predicted();
  const bool by_cost = result.goal == Goal::cheapest;
  const std::string rivals = fmt::format(
      "{} {} {} more", title_of(result.designs[rival]), by_cost ? "costs" : "takes",
      by_cost ? show_about(other.cost.sum() - own.cost.sum()) : time_in_words(other.time - own.time));
  const std::string gap = percent(other.figure(result.goal) / own.figure(result.goal) - 1);
  if (odds >= winning_odds)
    return fmt::format("{} wins, with odds of {}: {} ({}).", subject, show_odds(odds), rivals, gap);
  if (result.contests[rival].is_small)
    return fmt::format("{} {} about the same, so either will do.", title_of(result.designs[rival]),
                       by_cost ? "costs" : "takes");
  return fmt::format(
      "{} is predicted to be the {}, but with odds of only {} it is too close to call: {} ({}).", subject,
      name_of(result.goal), show_odds(odds), rivals, gap);
}

/// First against the other quotes, and then against the other ways to build this one.
std::vector<std::string> standing_of(const PlanResult& result) {
  const RankedDesign& best = result.designs.front();
  std::optional<std::size_t> other_quote;
  std::optional<std::size_t> variant;
  double odds_of_quote = 0;
  for (std::size_t index = 0; index < result.contests.size(); ++index) {
    const bool is_own = result.designs[index].of.candidate == best.of.candidate;
    if (is_own) odds_of_quote += result.designs[index].win_probability;
    std::optional<std::size_t>& likeliest = is_own ? variant : other_quote;
    if (index > 0 && (!likeliest || result.contests[index].odds < result.contests[*likeliest].odds))
      likeliest = index;
  }
  std::vector<std::string> sentences;
  if (other_quote)
    sentences.push_back(standing_against(result, *other_quote, std::min(odds_of_quote, 1.0),
                                         "Among the quotes, " + quote_of(best)));
  if (!other_quote && leaders_of(result).size() > 1)
    sentences.emplace_back("No other quote meets the limits.");
  if (variant)
    sentences.push_back(standing_against(result, *variant, result.contests[*variant].odds,
                                         "Among the ways to build it, this one"));
  return sentences;
}

std::vector<std::string> recommendation_of(const PlanResult& result) {
  const RankedDesign& best = result.designs.front();
  std::vector<std::string> sentences{
      fmt::format("{} {}.", best.is_rented ? "Rent" : "Buy", design_in_words(best)), cost_and_time_of(best)};
  if (const std::vector<std::string> standing = standing_of(result); !standing.empty())
    sentences.push_back(fmt::format("{}", fmt::join(standing, " ")));

  const Sensitivity& nearest = result.sensitivity.front();
  std::string caveats = nearest.is_telling
                            ? "The choice changes if " + change_of(nearest, result) + "."
                            : "The choice of this quote holds under every change that was tried.";
  if (const StepError& error = best.pieces[best.longest_work()].error; error != StepError())
    caveats += fmt::format(" The speed is a prediction: a real step may be {}.", range_of(error));
  if (const auto assumed = std::ssize(result.platform->placeholder_prices); assumed > 0 && !best.is_rented)
    caveats += fmt::format(" The cost rests on {} that no quote gave.", counted(assumed, "price"));
  sentences.push_back(caveats);
  return sentences;
}

}  // namespace

std::string title_of(const RankedDesign& design) {
  std::vector<std::string> options(design.of.options.size());
  std::ranges::transform(design.of.options, options.begin(), option_in_words);
  return options.empty() ? quote_of(design)
                         : fmt::format("{} ({})", quote_of(design), fmt::join(options, ", "));
}

std::string hardware_in_words(const std::string& gpu, int gpus, int racks, bool has_rack_domains) {
  return has_rack_domains
             ? fmt::format("{} ({})", counted(racks, gpu_in_words(gpu) + " rack"), counted(gpus, "GPU"))
             : fmt::format("{} in {}", counted(gpus, gpu_in_words(gpu) + " GPU"), counted(racks, "rack"));
}

std::string range_of(const StepError& error) {
  return fmt::format("{} shorter to {} longer", show_percent(1 - error.factor(-p95_deviations), 0),
                     show_percent(error.factor(p95_deviations) - 1, 0));
}

std::vector<const RankedDesign*> leaders_of(const PlanResult& result) {
  std::vector<const RankedDesign*> leaders;
  for (const RankedDesign& design : result.designs) {
    if (std::ranges::none_of(
            leaders, [&](const RankedDesign* each) { return each->of.candidate == design.of.candidate; }))
      leaders.push_back(&design);
  }
  return leaders;
}

std::vector<std::string> verdict_of(const PlanResult& result) {
  return result.has_best() ? recommendation_of(result) : refusal_of(result);
}

std::string summary_of(const PlanResult& result) {
  return fmt::format("{}", fmt::join(verdict_of(result), " "));
}

std::string sentence_of(const Sensitivity& sensitivity, const PlanResult& result) {
  const std::string change = change_of(sensitivity, result);
  if (!sensitivity.winner) return fmt::format("If {}, no design meets the limits.", change);
  const RankedDesign& winner = result.designs[*sensitivity.winner];
  std::string choice = sensitivity.is_sure_of_variant ? title_of(winner) : quote_of(winner);
  if (!sensitivity.is_telling)
    choice = sensitivity.flips() && sensitivity.is_sure_of_variant ? choice + " by a small margin"
                                                                   : "still " + choice;
  return fmt::format("If {}, the choice is {}, at about {} in all and {}.", change, choice,
                     show_about(sensitivity.turnout.cost.sum()), time_in_words(sensitivity.turnout.time));
}

}  // namespace trainsim
