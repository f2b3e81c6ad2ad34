#include "sim/study/decision/plan/sizing.hpp"

#include <numeric>

#include "models/facility/bill.hpp"
#include "models/limits.hpp"

namespace trainsim {
namespace {

constexpr double no_telling = std::numeric_limits<double>::infinity();

// These only say where the search starts.
constexpr double usual_share_of_peak = 0.3;
constexpr double most_gpus_at_first = 16384;
constexpr Bytes usual_memory_per_parameter{24};

Seconds usual_gpu_time(const Phase& phase, const Gpu& gpu) {
  const Job& job = phase.job;
  const double tokens = phase.length.tokens.value_or(phase.length.steps.value_or(0) * job.tokens_per_step());
  const std::optional<TokenFlops> flops = job.work().flops(job.training);
  if (!flops) return job.work().least_time(job.training, gpu) * (tokens / job.tokens_per_step());
  const FlopRate peak = (gpu.bf16_flops + gpu.peak(job.training.precision)) / 2;
  return (flops->matrices + flops->causal_attention) * tokens / (peak * usual_share_of_peak);
}

Seconds mean_time(const PlannedDesign& design) {
  return design.time_for([&](std::size_t work) { return design.work[work].is.wall_time.mean; });
}

template <class Figure>
double ratio_of(Figure changed, Figure before) {
  return before > Figure() ? changed / before : 1;
}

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
  double last_excess = no_telling;
  for (int tries = 1, step = 1; enough - too_few > 1; ++tries) {
    const int count = static_cast<int>(std::clamp(std::ceil(guess), too_few + 1.0, enough - 1.0));
    const double found = excess(count);
    const bool has_stalled = enough > most && found > 1 && count > 1.3 * too_few &&
                             std::isfinite(last_excess) &&
                             found > last_excess * std::pow(1.0 * too_few / count, least_elasticity);
    stalls = has_stalled ? stalls + 1 : 0;
    if (stalls == most_stalls && may_stall) return std::nullopt;
    (found <= 1 ? enough : too_few) = count;
    last_excess = found;
    guess = count * (std::isfinite(found) ? std::min(found, most_growth) : 2);
    if (tries < aimed_tries && std::isfinite(found)) continue;
    step *= 2;
    guess = too_few > 0 && enough <= most ? std::midpoint(too_few, enough)
            : found <= 1                  ? std::min<double>(guess, count - step)
                                          : std::max<double>(guess, count + step);
  }
  return enough <= most ? std::optional(enough) : std::nullopt;
}

std::optional<int> probed_nodes(const Offer& offer) {
  constexpr int nodes = 288;
  return offer.has_nodes ? std::nullopt : std::optional(ceil_div(nodes, offer.sites) * offer.sites);
}

Sizing::Sizing(const Plan& plan, const PlanDraws& draws, int offer)
    : plan_(plan), draws_(draws), offer_(offer) {
  const Offer& given = plan.offers[offer];
  const std::optional<int> nodes = probed_nodes(given);
  probe_ = priced({offer, 0, nodes});
  gpus_per_node_ = probe_.is.gpus / probe_.is.nodes;
  unit_ = given.has_nodes ? probe_.is.nodes : probe_.is.nodes_per_rack * given.sites;
  most_units_ = given.has_nodes ? 1 : std::max(1, limits::planned_gpus / (unit_ * gpus_per_node_));
  for (int index = 0; index < std::ssize(plan.work); ++index) {
    const Scenario scenario = plan.load({offer, index, nodes}).scenario;
    if (!scenario.main().job.work().has_blocks())
      throw InputError(Location{plan.name}.at("work." + plan.work[index].name),
                       "traces cannot follow a change of size or GPU. Give a model.");
    for (const Phase& phase : scenario.phases)
      gpu_time_ += usual_gpu_time(phase, scenario.platform->gpu) * plan.work[index].count;
    const double for_memory =
        usual_memory_per_parameter * scenario.main().job.parameters().trained / scenario.platform->gpu.memory;
    fewest_gpus_ = std::max(fewest_gpus_, plan.work[index].gpus ? *plan.work[index].gpus : for_memory);
  }
}

double Sizing::guess_within_caps() const {
  PlannedDesign probe = probe_;
  probe.is.rent_per_hour = {};
  const double share = probe.share_of_caps(plan_.limits);
  return share > 0 ? probe.is.nodes / share / unit_ : 2 * fewest_gpus_ / (unit_ * gpus_per_node_);
}

double Sizing::first_guess() const {
  const double in_time = std::max(fewest_gpus_, std::min(gpu_time_ / plan_.limits.deadline.value_or(forever),
                                                         most_gpus_at_first)) /
                         (unit_ * gpus_per_node_);
  return std::clamp<double>(plan_.goal == Goal::fastest ? guess_within_caps() : in_time, 1, most_units_);
}

PlannedDesign Sizing::priced(const SizedWork& first) const {
  const Scenario scenario = plan_.load(first).scenario;
  const Platform& platform = *scenario.platform;
  const Fabric& fabric = platform.fabric;
  const Bill bill = bill_of(platform, platform.parts(), fabric.node_count());
  const std::optional<Dollars> rent = platform.prices.gpu_hour;
  PlannedDesign design;
  design.gpu = platform.gpu.name;
  design.is.offer = offer_;
  std::tie(design.is.nodes, design.is.gpus) = std::pair(fabric.node_count(), fabric.gpu_count());
  design.is.nodes_per_rack = platform.power.nodes_per_rack;
  design.is.is_sized = !plan_.offers[offer_].has_nodes;
  design.is.is_rented = rent.has_value();
  design.is.capex = rent ? Dollars() : bill.price.sum();
  design.is.rent_per_hour = rent.value_or(Dollars()) * fabric.gpu_count();
  design.is.unit_price = rent.value_or(platform.prices.node);
  design.is.unit_share = rent ? 1 : ratio_of(platform.prices.node * fabric.node_count(), design.is.capex);
  design.is.peak = bill.power.sum() * platform.power.pue;
  design.is.power_limit = platform.power.limit;
  if (const auto limit = plan_.limits.power)
    design.is.power_limit = std::min(*limit, platform.power.limit.value_or(*limit));
  design.is.nodes_down = mean_nodes_down(scenario);
  return design;
}

void Sizing::add_work(PlannedDesign& design, const std::optional<std::string>& software) {
  const int nodes = design.is.nodes;
  Watts peak;
  for (int index = 0; index < std::ssize(plan_.work); ++index) try {
      const Work& work = plan_.work[index];
      if (!work.gpus) {
        WorkFigures& whole = design.work.emplace_back(
            run_work_at_its_best(plan_, {offer_, index, nodes, false, software}, options_));
        whole.is.share = whole.is.waves = work.count;
        design.is.capex = std::max(design.is.capex, whole.is.capex);
        peak = std::max(peak, whole.is.peak);
        continue;
      }
      const int own_nodes = ceil_div(*work.gpus, gpus_per_node_);
      if (own_nodes > nodes)
        throw InputError("it asks for {}, and the cluster has {}.", counted(*work.gpus, "GPU"),
                         show_whole(design.is.gpus));
      if (!small_work_.contains({index, software}))
        small_work_[{index, software}] =
            run_work_at_its_best(plan_, {offer_, index, own_nodes, true, software}, options_);
      WorkFigures& small = design.work.emplace_back(small_work_[{index, software}]);
      const int at_once = nodes / own_nodes * std::max(1, gpus_per_node_ / *work.gpus);
      const double up = std::max(1 - design.is.nodes_down / nodes, 0.5);
      small.is.share = work.count / (at_once * up);
      small.is.waves = std::ceil(1.0 * work.count / at_once);
      // Small jobs fill every node.
      peak = design.is.peak;
    } catch (const InputError& error) {
      design.problem = fmt::format("{}: {}", plan_.work[index].name, error.what());
      return design.work.clear();
    }
  design.is.peak = peak;
}

Shift Sizing::shift_by(const PlannedDesign& design, const UncertainInput& input, double factor) const {
  const auto varied = [&](SizedWork sized) {
    const std::vector<Setting> settings = plan_.load(sized).reading.settings;
    const auto found = std::ranges::find(settings, input.key, &Setting::key);
    if (found != settings.end() && found->is_amount) sized.varied = *found;
    sized.factor = std::round(factor * 1e10) / 1e10;
    return sized;
  };
  const bool is_of_bill = input.key.starts_with("platform.cost.") || input.key.starts_with("platform.power.");
  PlannedDesign changed = design;
  for (int work = 0; !is_of_bill && work < std::ssize(design.work); ++work) {
    if (const SizedWork sized = varied(work_of(plan_, design, work)); sized.varied)
      changed.work[work].is.wall_time =
          run_work(plan_, sized, design.work[work].choices, options_).is.wall_time;
  }
  const SizedWork whole{offer_, 0, design.is.nodes};
  const auto before = priced(whole).is;
  const auto after = priced(varied(whole)).is;
  return {mean_time(changed) / mean_time(design),
          ratio_of(after.capex + after.rent_per_hour, before.capex + before.rent_per_hour),
          ratio_of(after.peak, before.peak)};
}

std::vector<InputEffect> Sizing::measure_effects(const PlannedDesign& design) const {
  std::vector<InputEffect> effects;
  for (const UncertainInput& input : plan_.uncertain) try {
      const bool applies = input.candidate.empty() || input.candidate == plan_.offers[offer_].candidate;
      effects.push_back(applies ? InputEffect{shift_by(design, input, 1 / (1 + input.share)),
                                              shift_by(design, input, 1 + input.share)}
                                : InputEffect());
    } catch (const InputError& error) {
      throw InputError(Location{plan_.name}.at("uncertain"), "{} cannot move by {}: {}", input.name,
                       show_percent(input.share, 0), error.what());
    }
  return effects;
}

const PlannedDesign& Sizing::at(int units) {
  const auto [entry, is_new] = tried_.try_emplace(units);
  PlannedDesign& design = entry->second;
  if (is_new) {
    try {
      design = priced({offer_, 0, units * unit_});
    } catch (const InputError& error) {
      design = probe_;
      design.problem = error.what();
      return design;
    }
    add_work(design, {});
  }
  if (design.fits() && effects_measured_at_ == 0) {
    effects_ = measure_effects(design);
    effects_measured_at_ = units;
  }
  design.effects = effects_;
  draws_.sum_up(design);
  return design;
}

std::optional<int> Sizing::largest_within_caps() {
  const std::optional<int> too_large = smallest_that_does(
      std::floor(guess_within_caps()), most_units_,
      [&](int units) { return (1 + 1e-12) / at(units).share_of_caps(plan_.limits); }, false);
  std::optional<int> fastest;
  for (const auto& [units, design] : tried_) {
    if (design.fits() && units < too_large.value_or(most_units_ + 1) &&
        design.share_of_caps(plan_.limits) <= 1 &&
        (!fastest || design.is.time.mean < tried_.at(*fastest).is.time.mean))
      fastest = units;
  }
  return fastest;
}

std::optional<int> Sizing::smallest_in_time(std::optional<Seconds> deadline, double guess) {
  return smallest_that_does(guess, most_units_, [&](int units) {
    const PlannedDesign& design = at(units);
    return !design.fits() ? no_telling : deadline ? design.is.sure_time / *deadline : 0.5;
  });
}

int Sizing::choose_size() {
  if (!probe_.is.is_sized) return 1;
  const bool has_caps = plan_.limits.budget || probe_.is.power_limit;
  // Where even the largest cluster would be far too slow, there is no use in simulating it.
  const bool is_hopeless =
      gpu_time_ * usual_share_of_peak / plan_.limits.deadline.value_or(forever) > limits::planned_gpus;
  std::optional<int> units;
  if (plan_.goal == Goal::cheapest && !(is_hopeless && has_caps))
    units = smallest_in_time(plan_.limits.deadline,
                             effects_measured_at_ > 0 ? effects_measured_at_ : first_guess());
  if (!units && has_caps) units = largest_within_caps();
  if (!units &&
      (has_caps || std::ranges::none_of(tried_, [](const auto& each) { return each.second.fits(); })))
    units = smallest_in_time(std::nullopt, fewest_gpus_ / (unit_ * gpus_per_node_));
  if (units) return *units;
  // No size will do, so it is the smallest that is nearly as fast as any.
  constexpr double nearly = 1.2;
  Seconds least = forever;
  for (const auto& [size, design] : tried_) least = std::min(least, design.is.sure_time);
  if (least == forever) return tried_.rbegin()->first;
  return std::ranges::find_if(tried_,
                              [&](const auto& each) { return each.second.is.sure_time <= nearly * least; })
      ->first;
}

PlannedDesign Sizing::best(const StudyOptions& options) {
  constexpr double near = 1.25;
  options_ = {options.jobs};
  int units = choose_size();
  if (at(units).fits() && !effects_.empty() &&
      std::max(units, effects_measured_at_) > near * std::min(units, effects_measured_at_)) {
    effects_ = measure_effects(at(units));
    effects_measured_at_ = units;
    for (const auto& [size, tried] : tried_) at(size);
    units = choose_size();
  }
  return at(units);
}

Seconds Sizing::sure_time_within_caps(const StudyOptions& options) {
  options_ = {options.jobs};
  const std::optional<int> units = largest_within_caps();
  return units ? at(*units).is.sure_time : forever;
}

Shift Sizing::with_software(const PlannedDesign& design, const std::string& software,
                            const StudyOptions& options) {
  options_ = {options.jobs};
  PlannedDesign changed = priced({offer_, 0, design.is.nodes});
  add_work(changed, software);
  return {changed.fits() ? mean_time(changed) / mean_time(design) : no_telling};
}

}  // namespace trainsim
