#include <numeric>
#include <set>

#include "sim/study/decision/plan/plan.hpp"
#include "sim/study/decision/plan/sizing.hpp"

namespace trainsim {
namespace {

using Kind = Sensitivity::Kind;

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

/// What a change is thought to do to a design. Empty if the design could then not run the work.
using ShiftOf = std::function<std::optional<Shift>(const RankedDesign&)>;

/// A design under a change.
struct Estimate {
  int design;
  Turnout turnout;
  double share_of_limits;
  double doubt = 0;                ///< The share by which either may be off.
  bool stands_for_others = false;  ///< Of its quote.
};

/// Estimates each design under a change, and sizes again those whose order the estimates leave open.
class ChoiceTester {
 public:
  ChoiceTester(const PlanResult& result, const CheckedPlan& checked, const Chances& chances,
               const StudyOptions& options)
      : result_(result), checked_(checked), chances_(chances), options_(options) {}

  Sensitivity test(const Sensitivity& line, const ShiftOf& shift_of) {
    return with_winner(line, settled(line, estimates(line, shift_of)));
  }

  /// At the least factor, in whole percent and up to 2, at which the choice changes.
  Sensitivity tipping_point(Sensitivity line,
                            const std::function<Shift(const RankedDesign&, double factor)>& shift_of) {
    constexpr int most_percent = 100;
    const auto at = [&](int percent, bool is_rough) {
      line.change.factor = 1 + percent / 100.0;
      const std::vector<Estimate> rough = estimates(line, [&](const RankedDesign& each) {
        return each.of.candidate == line.change.candidate ? shift_of(each, line.change.factor) : Shift();
      });
      return with_winner(line, is_rough ? rough : settled(line, rough));
    };
    int percent = 1;
    while (percent < most_percent && !at(percent, true).is_telling) ++percent;
    // Whole racks move it from there.
    int holds = percent - 1;
    for (int step = 1; percent < most_percent && !at(percent, false).is_telling; step *= 2)
      holds = std::exchange(percent, std::min(percent + step, most_percent));
    for (int step = 1; holds > 0 && at(holds, false).is_telling; step *= 2)
      percent = std::exchange(holds, std::max(holds - step, 0));
    while (percent - holds > 1) {
      const int middle = std::midpoint(holds, percent);
      (at(middle, false).is_telling ? percent : holds) = middle;
    }
    return at(percent, false);
  }

  /// Each stack is simulated on each candidate's leading design, which then stands for the others.
  Sensitivity test_software(const std::string& stack) {
    const Sensitivity line{Kind::software, "training.software", {.software = stack}};
    std::vector<const RankedDesign*> leaders;
    std::map<std::string, std::optional<Shift>> shifts;
    for (const RankedDesign& design : result_.designs) {
      if (design.fits && shifts.try_emplace(design.of.candidate).second) leaders.push_back(&design);
    }
    study_each(std::ssize(leaders), options_, "trying other software",
               [&](int index, const StudyOptions& own) {
                 const RankedDesign& leader = *leaders[index];
                 const PlannedDesign changed = builder_of(leader).built(leader.nodes, line.change, own);
                 if (!changed.fits) return;
                 shifts[leader.of.candidate] = {changed.predicted().working / leader.predicted().working};
                 for (const RankedDesign& design : result_.designs) {
                   if (design.of.candidate == leader.of.candidate &&
                       differ_in_fabric_or_prices(design.of, leader.of))
                     builder_of(design).learn_from(changed, stack);
                 }
               });
    return test(line, [&](const RankedDesign& each) { return shifts[each.of.candidate]; });
  }

  Shift shift_by(const RankedDesign& design, const WhatIf& change) {
    return builder_of(design).shift_by(design, change, options_);
  }

 private:
  DesignBuilder& builder_of(const RankedDesign& design) {
    const auto [entry, is_new] = builders_.try_emplace(design.offer, checked_.builder(design.offer));
    if (is_new) entry->second.learn_from(design);
    return entry->second;
  }

  /// An estimate is exact unless a size or a long run would change. The sizes of its errors are assumptions.
  double doubt_of(const RankedDesign& design, const Shift& shift, Kind kind) const {
    constexpr double of_layouts = 0.015;
    constexpr double of_the_change = 0.25;
    const bool changes_time = shift.time != 1;
    const bool changes_caps = shift.price != 1 || shift.power != 1;
    const bool changes_size =
        design.sized_for && (changes_time || (result_.goal == Goal::fastest && changes_caps));
    return (changes_size ? 1.0 * design.of.sites / design.racks() + of_layouts : 0) +
           (changes_time && kind != Kind::step_error ? of_the_change * std::abs(std::log(shift.time)) : 0);
  }

  std::vector<Estimate> estimates(const Sensitivity& line, const ShiftOf& shift_of) const {
    std::vector<Estimate> found;
    for (int index = 0; index < std::ssize(result_.designs); ++index) {
      const RankedDesign& design = result_.designs[index];
      const std::optional<Shift> shift = design.fits ? shift_of(design) : std::nullopt;
      if (!shift) continue;
      const double doubt = doubt_of(design, *shift, line.kind);
      const std::vector<RunTime> runs = design.mean_runs();
      const Turnout turnout = doubt > 0 ? design.resized_turnout(runs, *shift) : design.turnout(runs, *shift);
      found.push_back({index, turnout, design.share_of_limits(turnout), doubt});
    }
    return found;
  }

  /// Whether it may break a limit that its size was not chosen to meet.
  bool is_near_a_limit(const Estimate& estimate) const {
    const RankedDesign& design = result_.designs[estimate.design];
    const double share = design.sized_for == Goal::cheapest ? design.share_of_caps(estimate.turnout)
                                                            : estimate.share_of_limits;
    return share + estimate.doubt > 1;
  }

  const std::string& quote_of(const Estimate& estimate) const {
    return result_.designs[estimate.design].of.candidate;
  }

  /// Those that may still turn out to be the best, the likeliest first.
  std::vector<Estimate*> open_among(std::vector<Estimate>& all) const {
    const auto figure = [&](const Estimate& each) { return each.turnout.figure(result_.goal); };
    double to_beat = std::numeric_limits<double>::infinity();
    for (const Estimate& each : all) {
      if (meets_the_limits(each) && !is_near_a_limit(each))
        to_beat = std::min(to_beat, figure(each) * (1 + each.doubt));
    }
    std::vector<Estimate*> open;
    for (Estimate& each : all) {
      if (each.share_of_limits - each.doubt <= rounding && figure(each) * (1 - each.doubt) <= to_beat)
        open.push_back(&each);
    }
    std::ranges::stable_sort(
        open, {}, [&](const Estimate* each) { return std::pair(!meets_the_limits(*each), figure(*each)); });
    return open;
  }

  /// Where more than two designs of a quote are open, the likeliest stands for them all.
  std::vector<Estimate> thinned(std::vector<Estimate> all) const {
    constexpr int most_of_a_quote = 2;
    std::map<std::string, std::vector<Estimate*>> by_quote;
    for (Estimate* each : open_among(all)) {
      if (each->doubt > 0) by_quote[quote_of(*each)].push_back(each);
    }
    std::set<int> dropped;
    for (const auto& [quote, open] : by_quote) {
      if (std::ssize(open) <= most_of_a_quote) continue;
      open.front()->stands_for_others = true;
      for (const Estimate* each : std::span(open).subspan(1)) dropped.insert(each->design);
    }
    std::erase_if(all, [&](const Estimate& each) { return dropped.contains(each.design); });
    return all;
  }

  std::vector<Estimate> settled(const Sensitivity& line, const std::vector<Estimate>& rough) {
    constexpr std::size_t at_a_time = 2;
    std::vector<Estimate> all = thinned(rough);
    while (true) {
      std::vector<Estimate*> open = open_among(all);
      if (open.size() == 1 && !is_near_a_limit(*open.front())) return all;
      std::erase_if(open, [](const Estimate* each) { return each->doubt == 0; });
      if (open.empty()) return all;
      open.resize(std::min(open.size(), at_a_time));
      study_each(std::ssize(open), options_, "testing the choice",
                 [&](int index, const StudyOptions& own) { size_again(*open[index], line.change, own); });
    }
  }

  void size_again(Estimate& estimate, const WhatIf& change, const StudyOptions& options) {
    const RankedDesign& design = result_.designs[estimate.design];
    Sizing sizing(builder_of(design), chances_, change);
    sizing.assume(design.effects);
    sizing.start_at(design.nodes * (estimate.turnout.peak / design.peak));
    const PlannedDesign changed = sizing.best(options);
    estimate.turnout = changed.predicted();
    estimate.share_of_limits =
        changed.fits ? changed.share_of_limits(estimate.turnout) : std::numeric_limits<double>::infinity();
    estimate.doubt = 0;
  }

  static bool meets_the_limits(const Estimate& estimate) { return estimate.share_of_limits <= rounding; }

  Sensitivity with_winner(Sensitivity line, const std::vector<Estimate>& all) const {
    line.winner.reset();
    for (const Estimate& each : all) {
      if (!meets_the_limits(each) ||
          (line.winner && each.turnout.figure(result_.goal) * rounding >= line.turnout.figure(result_.goal)))
        continue;
      line.winner = each.design;
      line.turnout = each.turnout;
      line.is_sure_of_variant = !each.stands_for_others;
    }
    const auto is_as_good = [&](const Estimate& each) {
      return each.design == 0 && meets_the_limits(each) &&
             each.turnout.figure(result_.goal) <= line.turnout.figure(result_.goal) * (1 + small_difference);
    };
    line.is_telling = !line.winner ||
                      result_.designs[*line.winner].of.candidate != result_.designs.front().of.candidate ||
                      (line.flips() && line.is_sure_of_variant && std::ranges::none_of(all, is_as_good));
    return line;
  }

  static constexpr double rounding = 1 + 1e-7;

  const PlanResult& result_;
  const CheckedPlan& checked_;
  const Chances& chances_;
  const StudyOptions& options_;
  std::map<int, DesignBuilder> builders_;
};

std::vector<std::string> stacks_to_try(const Plan& plan, const RankedDesign& best) {
  const auto software_of = [&](const std::optional<std::string>& software) {
    SizedWork sized = best.sized(best.longest_work());
    sized.software = software;
    return plan.load(sized).scenario.main().job.training.software.name;
  };
  return stacks_beside(software_of({}), plan.software, software_of(""));
}

}  // namespace

std::vector<Sensitivity> test_choice(const PlanResult& result, const CheckedPlan& checked,
                                     const Chances& chances, const StudyOptions& options) {
  const RankedDesign& best = result.designs.front();
  const std::string& candidate = best.of.candidate;
  ChoiceTester tester(result, checked, chances, options);
  std::vector<Sensitivity> found;
  for (std::size_t index = 0; index < result.uncertain.size(); ++index) {
    const UncertainInput& input = result.uncertain[index];
    for (const auto& [factor, end] :
         {std::pair{1 + input.share, &InputEffect::high}, {1 / (1 + input.share), &InputEffect::low}})
      found.push_back(
          tester.test({Kind::uncertain, input.name, {input.candidate, input.key, factor}},
                      [&, side = end](const RankedDesign& each) { return each.effects[index].*side; }));
  }
  for (const std::string& stack : stacks_to_try(checked.plan, best))
    found.push_back(tester.test_software(stack));
  found.push_back(
      tester.tipping_point({Kind::step_error, "step.time_s", {candidate}},
                           [](const RankedDesign& /*design*/, double factor) { return Shift{factor}; }));

  // What a design costs is linear in a price.
  const std::string price = best.is_rented ? "cost.gpu_hour" : "cost.node";
  const WhatIf doubling{candidate, "platform." + price, 2};
  std::map<int, Shift> doubled;
  for (const RankedDesign& design : result.designs) {
    if (design.fits && design.of.candidate == candidate)
      doubled[design.offer] = tester.shift_by(design, doubling);
  }
  found.push_back(tester.tipping_point(
      {Kind::price, fmt::format("candidates.{}.{}", candidate, price), doubling},
      [&](const RankedDesign& each, double factor) {
        const Shift& twice = doubled[each.offer];
        return Shift{1, std::lerp(1, twice.price, factor - 1), std::lerp(1, twice.cost, factor - 1)};
      }));
  // A change is the more telling, the smaller it is.
  std::ranges::stable_sort(found, {}, [](const Sensitivity& each) {
    return std::pair(!each.is_telling, std::max(each.change.factor, 1 / each.change.factor));
  });
  return found;
}

}  // namespace trainsim
