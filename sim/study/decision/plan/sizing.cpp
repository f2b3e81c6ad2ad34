#include "sim/study/decision/plan/sizing.hpp"

#include <numeric>

#include "models/limits.hpp"

namespace trainsim {
namespace {

constexpr double no_telling = std::numeric_limits<double>::infinity();

/// What an uncertain input does at one size holds within this factor of it.
constexpr double near = 1.25;

// These only say where the search starts.
constexpr double usual_margin = 1.5;
constexpr double most_gpus_at_first = 16384;
constexpr Bytes usual_memory_per_parameter{24};

double share_of_caps(const Design& design) { return design.share_of_caps(design.predicted()); }

}  // namespace

std::optional<int> smallest_that_does(double guess, int most, const std::function<double(int)>& excess,
                                      bool may_stall) {
  // After this many tries, the excess is too uneven to aim by.
  constexpr int aimed_tries = 4;
  constexpr double least_elasticity = 0.25;
  constexpr double most_growth = 4;
  // The far tail of a few trials is rough, so one step that gains nothing proves little.
  constexpr int most_stalls = 2;
  int stalls = 0;
  int too_few = 0;
  int enough = most + 1;
  int last_count = 0;
  double last_excess = no_telling;
  double elasticity = 1;
  const auto precision = [&] { return std::max(1, too_few / 100); };
  for (int tries = 1, step = 1; enough - too_few > precision(); ++tries) {
    // A try next to a known size should be able to end the search.
    const int closest = std::max(1, std::min(static_cast<int>(guess / 101), (enough - too_few) / 2));
    const int count = static_cast<int>(
        std::clamp<double>(std::ceil(guess), too_few + closest, enough - (enough > most ? 1 : closest)));
    const double found = excess(count);
    const bool has_stalled = enough > most && found > 1 && count > 1.3 * too_few &&
                             std::isfinite(last_excess) &&
                             found > last_excess * std::pow(1.0 * too_few / count, least_elasticity);
    stalls = has_stalled ? stalls + 1 : 0;
    if (stalls == most_stalls && may_stall) return std::nullopt;
    (found <= 1 ? enough : too_few) = count;
    if (const double apart = std::log(1.0 * count / last_count);
        std::isfinite(found * last_excess) && std::abs(apart) > 0.05)
      elasticity = std::clamp(std::log(last_excess / found) / apart, 2 * least_elasticity, 1.0);
    last_count = count;
    last_excess = found;
    guess = count * (std::isfinite(found) ? std::min(std::pow(found, 1 / elasticity), most_growth) : 2);
    if (tries < aimed_tries && std::isfinite(found)) continue;
    step *= 2;
    guess = too_few > 0 && enough <= most ? std::midpoint(too_few, enough)
            : found <= 1                  ? std::min<double>(guess, count - step)
                                          : std::max<double>(guess, count + step);
  }
  return enough <= most ? std::optional(enough) : std::nullopt;
}

Sizing::Sizing(DesignBuilder& builder, const Chances& chances, WhatIf change)
    : builder_(builder), plan_(builder.plan()), chances_(chances), change_(std::move(change)) {
  const Offer& offer = builder.offer();
  const std::optional<int> nodes = probed_nodes(offer);
  probe_ = builder.priced(nodes, change_);
  if (offer.has_nodes && probe_.gpus > limits::planned_gpus)
    throw InputError(Location{plan_.name}.at("candidates." + offer.candidate),
                     "{} is past the limit of {} in a plan. Use fewer nodes, or `trainsim compare`.",
                     counted(probe_.gpus, "GPU"), show_whole(limits::planned_gpus));
  if (probe_.sized_for == Goal::fastest && !probe_.limits.budget && !probe_.limits.power)
    throw InputError(
        Location{plan_.name}.at("candidates." + offer.candidate),
        "is rented, so the site's power does not limit it. Add limits.budget, or give it its nodes.");
  gpus_per_node_ = probe_.gpus / probe_.nodes;
  unit_ = offer.has_nodes ? probe_.nodes : probe_.nodes_per_rack * offer.sites;
  most_units_ = offer.has_nodes ? 1 : std::max(1, limits::planned_gpus / (unit_ * gpus_per_node_));
  for (int index = 0; index < std::ssize(plan_.work); ++index) {
    const Work& work = plan_.work[index];
    const Scenario scenario = plan_.load(builder.sized(index, nodes)).scenario;
    if (!scenario.main().job.work().has_blocks())
      throw InputError(Location{plan_.name}.at("work." + work.name),
                       "traces cannot follow a change of size or GPU. Give a model.");
    gpu_time_ += usual_gpu_time(scenario) * work.count;
    const double for_memory =
        usual_memory_per_parameter * scenario.main().job.parameters().trained / scenario.platform->gpu.memory;
    fewest_gpus_ = std::max(fewest_gpus_, work.gpus ? *work.gpus : for_memory);
  }
  fewest_gpus_ += probe_.held_throughout;
}

double Sizing::guess_within_caps() const {
  const double share = probe_.share_of_caps(
      {.working = {}, .time = {}, .cost = {}, .price = probe_.capex, .peak = probe_.peak});
  return share > 0 ? probe_.nodes / share / unit_ : 2 * fewest_gpus_ / (unit_ * gpus_per_node_);
}

double Sizing::first_guess() const {
  const Seconds allowed = std::max(plan_.limits.deadline.value_or(forever) - probe_.lead_time, Seconds(1));
  const double gpus =
      std::max(fewest_gpus_,
               std::min(usual_margin * gpu_time_ / allowed, most_gpus_at_first) + probe_.held_throughout);
  return std::clamp<double>(
      plan_.goal == Goal::fastest ? guess_within_caps() : gpus / (unit_ * gpus_per_node_), 1, most_units_);
}

void Sizing::follow(const PlannedDesign& leader) {
  builder_.learn_from(leader);
  start_at(leader.nodes);
  leaders_ = leader.effects;
}

void Sizing::measure_effects(int units) {
  effects_measured_at_ = units;
  effects_ = assumed_.value_or(std::vector<InputEffect>());
  if (assumed_) return;
  for (const UncertainInput& input : plan_.uncertain) try {
      // Faults and recoveries cost about as much on one fabric as on another.
      const bool is_as_the_leaders =
          !leaders_.empty() && (input.key.starts_with("failures") || input.key.starts_with("recovery"));
      const auto shift_by = [&](double factor, Shift InputEffect::*end) {
        return builder_.shift_by(
            tried_.at(units), {input.candidate, input.key, factor}, options_,
            is_as_the_leaders ? std::optional((leaders_[effects_.size()].*end).time) : std::nullopt);
      };
      effects_.push_back({shift_by(1 / (1 + input.share), &InputEffect::low),
                          shift_by(1 + input.share, &InputEffect::high)});
    } catch (const InputError& error) {
      throw InputError(Location{plan_.name}.at("uncertain"), "{} cannot move by {}: {}", input.name,
                       show_percent(input.share, 0), error.what());
    }
}

const PlannedDesign& Sizing::at(int units) {
  const auto [entry, is_new] = tried_.try_emplace(units);
  PlannedDesign& design = entry->second;
  if (is_new) {
    try {
      design = builder_.built(units * unit_, change_, options_);
    } catch (const InputError& error) {
      design = probe_;
      design.problem = error.what();
    }
  }
  if (!design.fits) return design;
  if (effects_measured_at_ == 0) {
    // They are measured once the size is about right.
    const Seconds time = chances_.prospects_of(design).sure_time;
    const double late = time / plan_.limits.deadline.value_or(time);
    if (assumed_ || std::max(late, 1 / late) <= near) measure_effects(units);
  }
  design.effects = effects_;
  design.prospects = chances_.prospects_of(design);
  return design;
}

std::optional<int> Sizing::largest_within_caps() {
  const std::optional<int> too_large = smallest_that_does(
      std::floor(plan_.goal == Goal::fastest && start_ ? *start_ : guess_within_caps()), most_units_,
      [&](int units) { return (1 + 1e-12) / share_of_caps(at(units)); }, false);
  std::optional<int> fastest;
  for (const auto& [units, design] : tried_) {
    if (design.fits && units < too_large.value_or(most_units_ + 1) && share_of_caps(design) <= 1 &&
        (!fastest || design.prospects.time.mean < tried_.at(*fastest).prospects.time.mean))
      fastest = units;
  }
  return fastest;
}

std::optional<int> Sizing::smallest_in_time(std::optional<Seconds> deadline, double guess) {
  return smallest_that_does(guess, most_units_, [&](int units) {
    const PlannedDesign& design = at(units);
    if (!design.fits) return no_telling;
    if (!deadline) return 0.5;
    // Only the GPUs that are not held make it faster.
    const double late = (design.prospects.sure_time - design.lead_time) / (*deadline - design.lead_time);
    return 1 + (late - 1) * (design.gpus - design.held_throughout) / design.gpus;
  });
}

/// A cluster that is paid only for its work may cost less if it is larger, where it runs a better layout or
/// is less taken up by holds.
int Sizing::cheapest_from(int units) {
  constexpr double growth = 1.4;
  constexpr double worth_it = 0.99;
  constexpr int most_misses = 2;
  const auto cost_at = [&](int size) { return at(size).predicted().cost.sum(); };
  int cheapest = units;
  for (int misses = 0; misses < most_misses && units < most_units_;) {
    units = std::min(most_units_, static_cast<int>(std::ceil(units * growth)));
    const bool is_cheaper = at(units).is_feasible() && cost_at(units) < worth_it * cost_at(cheapest);
    misses = is_cheaper ? 0 : misses + 1;
    if (is_cheaper) cheapest = units;
  }
  return cheapest;
}

int Sizing::choose_size() {
  if (!probe_.sized_for) return 1;
  const bool has_caps = probe_.limits.budget || probe_.limits.power;
  const Seconds allowed = plan_.limits.deadline.value_or(forever) - probe_.lead_time;
  // Where even the largest cluster would be far too slow, there is no use in simulating it.
  const bool is_hopeless =
      allowed <= Seconds() || (has_caps && gpu_time_ * usual_share_of_peak / allowed > limits::planned_gpus);
  std::optional<int> units;
  if (plan_.goal == Goal::cheapest && !is_hopeless)
    units = smallest_in_time(plan_.limits.deadline, start_.value_or(first_guess()));
  if (units && (probe_.is_rented || !plan_.limits.deadline)) units = cheapest_from(*units);
  if (!units && has_caps) units = largest_within_caps();
  if (!units && (has_caps || std::ranges::none_of(tried_, [](const auto& each) { return each.second.fits; })))
    units = smallest_in_time(std::nullopt, fewest_gpus_ / (unit_ * gpus_per_node_));
  if (units) return *units;
  // No size will do, so it is the smallest that is nearly as fast as any.
  constexpr double nearly = 1.05;
  Seconds least = forever;
  for (const auto& [size, design] : tried_) least = std::min(least, design.prospects.sure_time);
  if (least == forever) return tried_.rbegin()->first;
  return std::ranges::find_if(
             tried_, [&](const auto& each) { return each.second.prospects.sure_time <= nearly * least; })
      ->first;
}

PlannedDesign Sizing::best(const StudyOptions& options) {
  options_ = {options.jobs};
  int units = choose_size();
  if (!assumed_ && at(units).fits && !plan_.uncertain.empty() &&
      std::max(units, effects_measured_at_) > near * std::min(units, effects_measured_at_)) {
    measure_effects(units);
    for (const auto& [size, tried] : tried_) at(size);
    start_ = units;
    units = choose_size();
  }
  // Checking a congested step is slow, so it waits until the size is nearly known.
  if (std::ranges::any_of(at(units).work, &PlannedWork::is_in_doubt)) {
    builder_.check_shortcuts();
    tried_.clear();
    start_ = units;
    units = choose_size();
  }
  return at(units);
}

Seconds Sizing::sure_time_within_caps(const StudyOptions& options) {
  options_ = {options.jobs};
  const std::optional<int> units = largest_within_caps();
  if (units) measure_effects(*units);
  return units ? at(*units).prospects.sure_time : forever;
}

}  // namespace trainsim
