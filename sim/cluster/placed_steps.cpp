#include "sim/cluster/placed_steps.hpp"

#include "sim/step/shortcuts.hpp"

namespace trainsim {

PlacedSteps::PlacedSteps(const ClusterSetup& setup)
    : setup_(setup),
      footprints_(setup.cluster->platform->fabric, setup.cluster->platform->state),
      assistant_([&setup](const std::string& sent) {
        // A history places its jobs thousands of times.
        constexpr Seconds patience{1};
        const auto [entry, gpus, left] = engine::unpacked<Question>(sent);
        const Deployment deployment = setup.entries[entry].training->scenario.deploy();
        const StepOptions placed{.gpus = gpus, .left_by_neighbours = {left.begin(), left.end()}};
        StepResult step = engine::in_worker([&] { return simulate_step(deployment, placed); });
        // Its neighbours are told of the loads of whole stages.
        std::vector<LinkLoad> links = std::move(step.links);
        return engine::packed(
            Answer(checked_step(deployment, std::move(step), placed, patience).time, std::move(links)));
      }) {}

PlacedSteps::Answer PlacedSteps::simulate(const Question& question) const {
  return engine::unpacked<Answer>(assistant_.ask(engine::packed(question)));
}

PlacedSteps::Placed PlacedSteps::place(int entry, const scheduling::Seats& seats) {
  const TrainingSetup& training = *setup_.entries[entry].training;
  std::vector<int> gpus;
  std::unordered_map<int, int> taken;
  for (const scheduling::Seat& seat : seats) {
    for (int gpu = 0; gpu < seat.gpus; ++gpu)
      gpus.push_back(setup_.first_gpus[seat.node] + taken[seat.node]++);
  }
  const Layout& layout = training.scenario.main().job.layout;
  gpus.resize(layout.gpus_with_engines());
  if (const Fabric& fabric = setup_.cluster->platform->fabric; fabric.site_count() > 1) {
    const std::vector<int> trainer(gpus.begin(), gpus.begin() + layout.gpus());
    std::ranges::copy(deal_to_sites(fabric, trainer, training.scenario.deploy().placement()), gpus.begin());
  }
  Footprint footprint = footprints_.of(gpus);
  footprint.shape = mix(footprint.shape, entry);
  const auto [found, is_new] = alone_.try_emplace(footprint.shape, Alone{training.simulated_step, {}});
  Alone& alone = found->second;
  if (is_new && training.scenario.main().job.work().has_blocks()) {
    std::tie(alone.time, alone.links) = simulate({entry, gpus, {}});
    std::unordered_map<int, int> places;
    for (const int link : footprint.links) places.emplace(link, places.size());
    std::erase_if(alone.links, [&](const LinkLoad& load) { return !places.contains(load.link); });
    for (LinkLoad& load : alone.links) load.link = places[load.link];
  }
  return {entry, std::move(gpus), std::move(footprint), &alone};
}

/// Flows share a link equally while they run, so a job gets 1 / (1 + its neighbours' mean load) of it.
Seconds PlacedSteps::beside(const Placed& job, const std::vector<double>& loads) {
  // Shares are rounded to powers of this, so that few have to be simulated.
  constexpr double notch = 1.04;
  std::vector<std::pair<int, double>> left;
  std::uint64_t key = job.footprint.shape;
  for (const LinkLoad& own : job.alone->links) {
    const int link = job.footprint.links[own.link];
    const auto notches = std::lround(std::log1p(loads[link] - own.mean_load) / std::log(notch));
    const double share = std::pow(notch, -notches);
    if (notches <= 0 || share >= own.demand) continue;
    left.emplace_back(link, share);
    key = mix(mix(key, own.link), notches);
  }
  if (left.empty()) return job.alone->time;
  const auto [found, is_new] = beside_.try_emplace(key);
  if (is_new) found->second = std::max(job.alone->time, simulate({job.entry, job.gpus, left}).first);
  return found->second;
}

}  // namespace trainsim
