#include "sim/study/decision/plan/plan.hpp"
#include "sim/study/decision/plan/sizing.hpp"

namespace trainsim {
namespace {

struct Turnout {
  Standing standing;
  Dollars price;
  Seconds time;
};

/// A design that the plan sized would have been bought larger or smaller, had the change been known. Near one
/// size, speed, price and power all go with the size. `is_drawn` says that nothing is left uncertain.
Turnout turn_out(const PlannedDesign& design, const PlanResult& plan, const Shift& shift, bool is_drawn) {
  // With more time than this to spare, it is memory or a whole rack that set the size.
  constexpr double sized_by_time = 0.8;
  const PlanLimits& limits = plan.limits;
  const double rent = design.is.is_rented ? shift.time : 1;
  const Seconds at_stake = is_drawn && !design.is.is_sized ? design.is.time.mean : design.is.sure_time;
  const double of_deadline = at_stake / limits.deadline.value_or(forever);
  double growth = 1;
  if (design.is.is_sized && plan.goal == Goal::cheapest)
    growth = of_deadline > sized_by_time ? shift.time * std::max(of_deadline, 1.0)
                                         : std::max(of_deadline * shift.time, 1.0);
  if (design.is.is_sized && plan.goal == Goal::fastest && !design.is.is_rented)
    growth =
        std::min(design.share_of_caps(limits), 1.0) / design.share_of_caps(limits, shift.price, shift.power);

  const double price_factor = shift.price * (design.is.is_rented ? rent : growth);
  const Dollars price = design.price() * price_factor;
  const Seconds time = design.is.time.mean * shift.time / growth;
  const double overshoot = std::max({1.0, of_deadline * shift.time / growth,
                                     design.share_of_caps(limits, price_factor, shift.power * growth)});
  return {{overshoot, plan.goal == Goal::cheapest ? price.value() : time.value()}, price, time};
}

using ShiftOf = std::function<Shift(const RankedDesign&)>;

Sensitivity judged(Sensitivity sensitivity, const PlanResult& result, const ShiftOf& change) {
  std::optional<Turnout> best;
  for (int index = 0; index < std::ssize(result.designs); ++index) {
    const RankedDesign& design = result.designs[index];
    const Shift shift = design.fits() ? change(design) : Shift();
    if (!design.fits() || !std::isfinite(shift.time)) continue;
    const Turnout turnout = turn_out(design, result, shift, false);
    if (Standing{1, turnout.standing.figure}.beats(turnout.standing) ||
        (best && !turnout.standing.beats(best->standing)))
      continue;
    best = turnout;
    std::tie(sensitivity.winner, sensitivity.price, sensitivity.time) =
        std::tie(index, turnout.price, turnout.time);
  }
  return sensitivity;
}

/// At the least factor, in whole percent and up to 2, at which the choice changes.
Sensitivity tipping_point(Sensitivity sensitivity, const PlanResult& result,
                          const std::function<Shift(const RankedDesign&, double factor)>& change) {
  constexpr int most_percent = 100;
  for (int percent = 1;; ++percent) {
    sensitivity.factor = 1 + percent / 100.0;
    Sensitivity found = judged(sensitivity, result,
                               [&](const RankedDesign& each) { return change(each, sensitivity.factor); });
    if (found.flips() || percent == most_percent) return found;
  }
}

/// The built-in stacks just before and after this one in its family, or else the usual one.
std::vector<std::string> stacks_beside(const std::string& own, std::vector<std::string> stacks,
                                       const std::string& usual) {
  const auto family = [](const std::string& name) { return name.substr(0, name.rfind('-')); };
  std::erase_if(stacks, [&](const std::string& each) { return each == own || family(each) != family(own); });
  std::ranges::sort(stacks);
  const auto next = std::ranges::lower_bound(stacks, own);
  const std::vector<std::string> beside(next == stacks.begin() ? next : next - 1,
                                        next == stacks.end() ? next : next + 1);
  return beside.empty() && own != usual ? std::vector{usual} : beside;
}

/// Each stack is simulated on each candidate's leading design, which then stands for the others.
std::vector<Sensitivity> test_software(const PlanResult& result, const Plan& plan, const PlanDraws& draws,
                                       const StudyOptions& options) {
  constexpr std::size_t most_candidates = 6;
  const RankedDesign& best = result.designs.front();
  const auto longest = static_cast<int>(&best.longest_work() - best.work.data());
  const auto software_of = [&](const std::optional<std::string>& software) {
    return plan.load({best.is.offer, longest, best.is.nodes, false, software})
        .scenario.main()
        .job.training.software.name;
  };
  const std::vector<std::string> stacks = stacks_beside(software_of({}), plan.software, software_of(""));
  std::vector<const RankedDesign*> leaders;
  for (const RankedDesign& design : result.designs) {
    if (design.fits() && leaders.size() < most_candidates &&
        std::ranges::count(leaders, design.candidate, &RankedDesign::candidate) == 0)
      leaders.push_back(&design);
  }
  std::vector<std::map<std::string, Shift>> shifts(stacks.size());
  study_each(static_cast<int>(stacks.size() * leaders.size()), options, "trying other software",
             [&](int index, const StudyOptions& own) {
               const RankedDesign& leader = *leaders[index / stacks.size()];
               const std::size_t stack = index % stacks.size();
               const Shift shift =
                   Sizing(plan, draws, leader.is.offer).with_software(leader, stacks[stack], own);
               shifts[stack][leader.candidate] = shift;
             });
  std::vector<Sensitivity> found;
  for (std::size_t stack = 0; stack < stacks.size(); ++stack)
    found.push_back(judged({Sensitivity::Kind::software, "training.software", 1, stacks[stack]}, result,
                           [&](const RankedDesign& each) {
                             return shifts[stack]
                                 .try_emplace(each.candidate, Shift{std::numeric_limits<double>::infinity()})
                                 .first->second;
                           }));
  return found;
}

}  // namespace

void rank_designs(PlanResult& result, const PlanDraws& draws) {
  std::vector<RankedDesign>& designs = result.designs;
  std::ranges::stable_sort(designs, {}, [&](const RankedDesign& each) {
    const double overshoot =
        std::max({1.0, each.share_of_caps(result.limits),
                  each.fits() ? each.is.sure_time / result.limits.deadline.value_or(forever) : 0});
    return std::tuple(!each.fits(), each.broken.size(), overshoot,
                      result.goal == Goal::cheapest ? each.price().value() : each.is.time.mean.value(),
                      each.is.time.mean);
  });
  // The joint draws cost the square of this, and a design further down has next to no chance.
  constexpr std::ptrdiff_t most_contenders = 256;
  const auto contenders =
      std::min(most_contenders, std::ranges::count_if(designs, &RankedDesign::is_feasible));
  std::vector<StepError> errors;
  for (const RankedDesign& design : std::span(designs).first(contenders)) {
    for (const WorkFigures& work : design.work) errors.push_back(work.error);
  }
  const std::vector<Draws> factors = draw_step_factors(errors, 0);
  const std::vector<double> odds = odds_of_winning(contenders, [&](std::size_t index, int draw) {
    const RankedDesign& design = designs[index];
    Shift shift = draws.inputs(design, draw);
    shift.time = draws.time(design, std::span(factors).subspan(index * design.work.size()), draw) /
                 design.is.time.mean;
    return turn_out(design, result, shift, true).standing;
  });
  for (std::size_t index = 0; index < odds.size(); ++index) designs[index].win_probability = odds[index];
}

std::vector<Sensitivity> test_choice(const PlanResult& result, const Plan& plan, const PlanDraws& draws,
                                     const StudyOptions& options) {
  using Kind = Sensitivity::Kind;
  const RankedDesign& best = result.designs.front();
  std::vector<Sensitivity> found;
  for (std::size_t index = 0; index < plan.uncertain.size(); ++index) {
    const UncertainInput& input = plan.uncertain[index];
    for (const auto& [factor, end] :
         {std::pair{1 + input.share, &InputEffect::high}, {1 / (1 + input.share), &InputEffect::low}})
      found.push_back(
          judged({Kind::uncertain, input.name, factor}, result,
                 [&, side = end](const RankedDesign& each) { return each.effects[index].*side; }));
  }
  std::ranges::move(test_software(result, plan, draws, options), std::back_inserter(found));
  found.push_back(
      tipping_point({Kind::step_error, "step.time_s"}, result, [&](const RankedDesign& each, double factor) {
        return Shift{
            std::pow(factor, each.candidate == best.candidate
                                 ? 1
                                 : each.longest_work().error.correlation(best.longest_work().error))};
      }));
  found.push_back(tipping_point({Kind::price, fmt::format("candidates.{}.cost.{}", best.candidate,
                                                          best.is.is_rented ? "gpu_hour" : "node")},
                                result, [&](const RankedDesign& each, double factor) {
                                  return Shift{.price = each.candidate == best.candidate
                                                            ? std::lerp(1, factor, each.is.unit_share)
                                                            : 1};
                                }));
  // A tipping point is the more telling, the nearer it is.
  std::ranges::stable_sort(found, {}, [](const Sensitivity& each) {
    return std::pair(!each.flips(),
                     each.kind == Kind::step_error || each.kind == Kind::price ? each.factor : 1);
  });
  return found;
}

}  // namespace trainsim
