#include "sim/study/decision/plan/builder.hpp"

#include "sim/study/decision/plan/small_work.hpp"
#include "sim/study/decision/plan/store.hpp"

namespace trainsim {
namespace {

/// Whether the key changes only what is paid for the hardware.
bool is_a_price(const std::string& key) {
  return key.starts_with("platform.cost.") && key != "platform.cost.kwh";
}

template <class Figure>
double ratio_of(Figure changed, Figure before) {
  return before > Figure() ? changed / before : 1;
}

/// `paid_gpus` may count spares beyond the platform's own.
void set_costs(Design& design, const Platform& platform, int paid_gpus) {
  const Site site(platform, paid_gpus, paid_gpus, {computing_load});
  RunBreakdown idle;
  RunBreakdown busy;
  idle[RunPart::restart] = busy[RunPart::productive] = hour;
  design.capex = site.cost(idle).capex;
  design.hourly = site.cost(idle).parts;
  design.energy_of_held_gpu =
      (site.cost(busy).parts[CostPart::energy] - design.hourly[CostPart::energy]) / paid_gpus;
  design.peak = site.bill().power.sum() * platform.power.pue;
}

/// Work is simulated without the GPUs that are held for most of the time.
void set_holds(Design& design, const Plan& plan) {
  const Seconds allowed = plan.limits.deadline ? *plan.limits.deadline - design.lead_time : Seconds();
  for (const auto& [name, hold] : plan.holds) {
    design.holds.push_back(hold);
    if (hold.duration >= allowed / 2) design.held_throughout += hold.gpus;
  }
}

void check_room(const PlannedDesign& design, const Work& work, int gpus_per_node) {
  int held = 0;
  for (const Hold& hold : design.holds) held += hold.gpus;
  const int free = design.gpus - static_cast<int>(round_up(design.held_throughout, gpus_per_node));
  if (held > design.gpus || free <= 0)
    throw InputError("{} are held, and the cluster has {}.", counted(held, "GPU"), show_whole(design.gpus));
  if (work.gpus > free)
    throw InputError("it asks for {}, and the cluster has {}{}.", counted(*work.gpus, "GPU"),
                     show_whole(free), held > 0 ? " that are not held" : "");
}

/// Of work with a number of GPUs of its own.
int copies_at_once(const Design& design, const Fabric& fabric, int gpus) {
  const auto slots = static_cast<double>(slots_for(fabric, gpus).size());
  return std::max(1, static_cast<int>(slots * (design.gpus - design.held_throughout) / design.gpus));
}

}  // namespace

bool differ_in_fabric_or_prices(const Offer& first, const Offer& second) {
  constexpr std::array beside_the_point{"platform.fabric.", "platform.cost.", "platform.power."};
  return std::ranges::equal(first.options, second.options, [&](const Change& one, const Change& other) {
    return one == other ||
           std::ranges::any_of(beside_the_point, [&](const char* map) { return one.key.starts_with(map); });
  });
}

std::optional<int> probed_nodes(const Offer& offer) {
  constexpr int nodes = 288;
  return offer.has_nodes ? std::nullopt : std::optional(ceil_div(nodes, offer.sites) * offer.sites);
}

SizedWork DesignBuilder::changed(SizedWork sized, const WhatIf& change) const {
  if (!change.candidate.empty() && change.candidate != offer().candidate) return sized;
  if (change.software) sized.software = change.software;
  if (change.key.empty()) return sized;
  const std::vector<Setting> settings = plan_.load(sized).reading.settings;
  const auto found = std::ranges::find(settings, change.key, &Setting::key);
  if (found == settings.end() || !found->is_amount) return sized;
  sized.varied = *found;
  sized.factor = std::round(change.factor * 1e10) / 1e10;
  return sized;
}

SizedWork DesignBuilder::sized(int work, std::optional<int> nodes, const WhatIf& change) const {
  return changed({offer_, work, nodes}, change);
}

PlannedDesign DesignBuilder::priced(std::optional<int> nodes, const WhatIf& change,
                                    const StoreSize& store) const {
  const Scenario scenario = plan_.load(changed({offer_, 0, nodes, false, store}, change)).scenario;
  const Platform& platform = *scenario.platform;
  const Fabric& fabric = platform.fabric;
  const std::optional<Dollars> rent = platform.prices.gpu_hour;
  PlannedDesign design;
  static_cast<Hardware&>(design) = {offer_,
                                    fabric.node_count(),
                                    platform.power.nodes_per_rack,
                                    fabric.largest_domain() > fabric.gpus_per_node(),
                                    store,
                                    rent.value_or(platform.prices.node)};
  design.gpu = platform.gpu.name;
  design.limits = plan_.limits;
  // What is rented does not stand at the buyer's site.
  if (rent) design.limits.power.reset();
  if (const auto limit = platform.power.limit)
    design.limits.power = std::min(*limit, design.limits.power.value_or(*limit));
  design.fits = false;
  design.gpus = fabric.gpu_count();
  design.lead_time = offer().lead_time;
  design.is_rented = rent.has_value();
  design.is_paid_to_the_deadline = !rent;
  if (!offer().has_nodes) design.sized_for = plan_.goal;
  set_costs(design, platform, design.gpus);
  set_holds(design, plan_);
  return design;
}

void DesignBuilder::learn_from(const PlannedDesign& design, const std::optional<std::string>& software) {
  for (int index = 0; index < std::ssize(design.work); ++index)
    experience_[{index, software}] = design.work[index].experience;
}

WorkRun DesignBuilder::run(const SizedWork& sized, int held_gpus, const StudyOptions& options) {
  const bool is_varied = sized.varied && !is_a_price(sized.varied->key);
  const RunKey key{sized.work,
                   *sized.nodes,
                   sized.is_alone,
                   sized.store.bandwidth,
                   sized.software,
                   is_varied ? sized.varied->key : "",
                   is_varied ? sized.factor : 1};
  if (const auto known = runs_.find(key);
      known != runs_.end() && !(checks_shortcuts_ && known->second.work.is_in_doubt))
    return known->second;

  Experience& experience = experience_[{sized.work, sized.software}];
  const WorkRun ran =
      run_at_its_best(plan_, {sized, held_gpus, first_offer_, checks_shortcuts_, experience}, options);
  experience = ran.work.experience;
  return runs_[key] = ran;
}

void DesignBuilder::add_work(PlannedDesign& design, const Scenario& whole, int index, const WhatIf& change,
                             const StudyOptions& options) {
  const Work& work = plan_.work[index];
  const Platform& platform = *whole.platform;
  check_room(design, work, platform.fabric.gpus_per_node());
  const bool is_alone = work.gpus && can_run_alone(platform, *work.gpus);
  const SizedWork on_cluster = changed({offer_, index, design.nodes, false, design.store}, change);
  auto [planned, piece] =
      is_alone
          ? run(changed({offer_, index, ceil_div(*work.gpus, platform.fabric.gpus_per_node()), true}, change),
                0, options)
          : run(on_cluster, design.held_throughout, options);
  piece.share = piece.waves = piece.copies = work.count;
  if (work.gpus) {
    const int at_once = copies_at_once(design, platform.fabric, *work.gpus);
    const double up = at_once == 1 ? 1 : std::max(1 - mean_nodes_down(whole) / design.nodes, 0.5);
    piece.share = work.count / (at_once * up);
    piece.waves = std::ceil(1.0 * work.count / at_once);
    piece.energy_when_stopped = design.hourly[CostPart::energy];
    piece.energy_at_work = piece.energy_when_stopped + design.energy_of_held_gpu * planned.gpus * at_once;
  }
  if (is_alone && !platform.state.is_healthy() && !planned.choices.step_time) {
    const Deployment placed = load_work(plan_, on_cluster, planned.choices).scenario.deploy();
    piece.slow_down(std::max(1.0, mean_step_of_slots(placed, *work.gpus, options.jobs) / piece.mean_step()));
  }
  if (change.key.empty() && change.candidate == offer().candidate) piece.slow_down(change.factor);
  design.work.push_back(planned);
  design.pieces.push_back(piece);
}

PlannedDesign DesignBuilder::built(int nodes, const WhatIf& change, const StudyOptions& options) {
  std::vector<LoadedScenario> wholes;
  wholes.reserve(plan_.work.size());
  for (int index = 0; index < std::ssize(plan_.work); ++index)
    wholes.push_back(plan_.load(sized(index, nodes, change)));
  std::vector<StoreUser> users;
  for (std::size_t index = 0; index < wholes.size(); ++index) {
    const Work& work = plan_.work[index];
    const Scenario& scenario = wholes[index].scenario;
    const int room =
        work.gpus ? static_cast<int>(slots_for(scenario.platform->fabric, *work.gpus).size()) : 1;
    users.push_back({scenario, work.count, std::clamp(room, 1, work.count), room <= 1});
  }
  PlannedDesign design = priced(nodes, change, size_store(users, wholes.front().reading));

  for (int index = 0; index < std::ssize(plan_.work); ++index) try {
      add_work(design, wholes[index].scenario, index, change, options);
    } catch (const InputError& error) {
      design.problem = fmt::format("{}: {}", plan_.work[index].name, error.what());
      design.work.clear();
      design.pieces.clear();
      return design;
    }
  design.fits = true;
  int paid_gpus = design.gpus;
  Watts peak;
  for (std::size_t index = 0; index < design.work.size(); ++index) {
    const PlannedWork& work = design.work[index];
    if (!plan_.work[index].gpus) paid_gpus = std::max(paid_gpus, work.paid_gpus);
    // Small jobs and what holds GPUs fill every node.
    peak = std::max(peak, plan_.work[index].gpus || !design.holds.empty() ? design.peak : work.peak);
  }
  if (paid_gpus > design.gpus)
    set_costs(design, *plan_.load(changed({offer_, 0, nodes, false, design.store}, change)).scenario.platform,
              paid_gpus);
  design.peak = peak;
  return design;
}

Shift DesignBuilder::shift_by(const PlannedDesign& design, const WhatIf& change, const StudyOptions& options,
                              std::optional<double> slower) const {
  if (!change.candidate.empty() && change.candidate != offer().candidate) return {};
  const bool is_of_bill =
      change.key.starts_with("platform.cost.") || change.key.starts_with("platform.power.");
  std::vector<RunTime> runs = design.mean_runs();
  for (int index = 0; !is_of_bill && !slower && index < std::ssize(runs); ++index) {
    const PlannedWork& work = design.work[index];
    const SizedWork sized = changed(design.sized(index), change);
    if (!sized.varied) continue;
    const double factor =
        run_work(plan_, sized, work.choices, checks_shortcuts_, options).work.wall_time.mean /
        work.wall_time.mean;
    runs[index] = {runs[index].productive * factor, runs[index].lost * factor};
  }
  const PlannedDesign before = priced(design.nodes, {}, design.store);
  const PlannedDesign after = priced(design.nodes, change, design.store);
  const auto busy_hour = [](const Design& each) {
    return each.hourly.sum() + each.energy_of_held_gpu * each.gpus;
  };
  return {slower.value_or(design.turnout(runs).working / design.predicted().working),
          ratio_of(after.capex, before.capex), ratio_of(busy_hour(after), busy_hour(before)),
          ratio_of(after.peak, before.peak)};
}

}  // namespace trainsim
