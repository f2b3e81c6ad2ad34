#include "sim/step/step.hpp"

#include <numbers>
#include <set>

#include "models/facility/data_feed.hpp"
#include "models/facility/fabric_parts.hpp"
#include "models/facility/site.hpp"
#include "models/hardware/kernels.hpp"
#include "models/training/optimizer.hpp"
#include "sim/engine/worker.hpp"
#include "sim/step/rank.hpp"

namespace trainsim {
namespace {

int straggling_rank(const Layout& layout) { return layout.pipeline / 2 * layout.stride(Axis::pipeline); }

FabricState with_straggler(const Platform& platform, int gpu, const Straggler& straggler) {
  const Fabric& fabric = platform.fabric;
  FabricState state = platform.state;
  if (straggler.component != Component::link || straggler.slowdown == 0) return state;
  const int nic = fabric.gpus[gpu].nic;
  for (int link = 0; link < std::ssize(fabric.links); ++link) {
    // A stock platform does not say which link is the host's own.
    if (nic == absent || link == fabric.nics[nic].link)
      state.slow_down(fabric, link, 1 / (1 + straggler.slowdown));
  }
  return state;
}

FabricState state_for(const Deployment& deployment, const StepOptions& options,
                      const std::vector<int>& gpus) {
  const Platform& platform = *deployment.platform;
  FabricState state = options.lacking ? without_part(platform, *options.lacking, typical_gpu(gpus))
                                      : with_straggler(platform, gpus[straggling_rank(deployment.job.layout)],
                                                       options.straggler);
  state.left_by_neighbours = options.left_by_neighbours;
  return state;
}

/// Shares each part of the step that waits for traffic among the tiers, as they held its calls back.
void charge_tiers(NetworkUse& use, const StepBreakdown& breakdown) {
  PerEnum<StepPart, PerEnum<Tier, Seconds>> held;
  for (const Role role : all_of<Role>()) {
    for (const Tier tier : all_of<Tier>()) held[part_of(role)][tier] += use.time_by_role[role][tier];
  }
  for (const StepPart part : all_of<StepPart>()) {
    for (const Tier tier : all_of<Tier>()) {
      if (held[part][tier] > Seconds())
        use.tiers[tier].cost += breakdown[part] * (held[part][tier] / held[part].sum());
    }
  }
}

/// The job's ranks as actors, joined by their communicators.
class StepActors {
 public:
  StepActors(const Deployment& deployment, const StepOptions& options, engine::Simulation& simulation)
      : deployment_(deployment),
        layout_(deployment.job.layout),
        fabric_(deployment.platform->fabric),
        gpus_(options.gpus.empty() ? deployment.place() : options.gpus),

        blocks_(deployment.blocks()),
        program_(deployment.job, blocks_, options.extent == Extent::forward_pass),
        network_(simulation, *deployment.platform, state_for(deployment, options, gpus_),
                 {deployment.seed, deployment.fold, deployment.job.training.software.collective_efficiency,
                  nullptr, options.free_from, options.allowance}) {
    if (deployment.fold && options.gpus.empty() && layout_.gpus() > options.most_gpus_routed)
      is_sampled_ = network_.keep_to(sample_of(options.most_gpus_routed / 4));
    add_ranks(options.straggler);
    for (int stage = 0; stage < layout_.pipeline; ++stage) {
      for (const Role role : all_of<Role>()) {
        if (role < Role::embedding && is_used(role))
          add_collective(role, stage, stage_groups(layout_, role, stage));
      }
      add_pipeline_sends(stage);
    }
    if (program_.tied_embedding != absent)
      add_collective(Role::embedding, 0, stage_pairs(layout_, 0, layout_.pipeline - 1));
    for (Rank& rank : ranks_) rank.prepare();
    const std::function<void()> load = prepare_loading();
    if (options.keep_timeline) {
      for (Communicator* communicator : shown_) communicator->keep_history();
    }
    network_.start();
    for (Rank& rank : ranks_) spawn(simulation, "rank", [&rank] { rank.live(); });
    if (load) spawn(simulation, "loader", load);
  }

  void record_in(std::vector<Recorder>& recorders) {
    for (std::size_t stage = 0; stage < recorders.size(); ++stage) ranks_[stage].record_in(recorders[stage]);
  }

  StepResult result(const StepOptions& options) const {
    StepResult result;
    Seconds flushed;
    Seconds reduced;
    for (const Rank& rank : ranks_) {
      flushed = std::max(flushed, rank.passes().back().end);
      reduced = std::max(reduced, rank.gradients_ready());
    }
    const double share = 1.0 / static_cast<double>(ranks_.size());
    for (const Rank& rank : ranks_) {
      for (const StepPart part : all_of<StepPart>()) result.breakdown[part] += rank.ledger()[part] * share;
      result.breakdown[StepPart::bubble] += (flushed - rank.passes().back().end) * share;
    }
    // The gradient norm is global, so no rank starts its optimizer before the last has its gradients.
    result.breakdown[StepPart::data] += reduced - flushed;
    if (!program_.is_forward_only) result.breakdown[StepPart::optimizer] = slowest_optimizer();
    result.breakdown[StepPart::input] = input_time(deployment_.job);
    result.data_wait = std::max(Seconds(), loaded_ - result.breakdown.sum());
    result.breakdown[StepPart::input] += result.data_wait;
    result.quick_time = result.time = result.breakdown.sum();
    result.is_folded = deployment_.fold;
    result.mixes_on_nics = layout_.placement != Placement::packed && !fabric_.nics.empty() &&
                           std::ssize(fabric_.nics) <= fabric_.gpus.back().domain;
    result.is_sampled = is_sampled_;

    result.optimizer_starts = engine::now();
    result.network = network_.use_over(result.time);
    StepBreakdown waits = result.breakdown;
    waits[StepPart::input] = result.data_wait;
    charge_tiers(result.network, waits);
    result.power_load = power_load(result.time);
    if (options.keep_timeline) copy_timeline(result);
    if (deployment_.fold) {
      for (const Rank& rank : ranks_) rank.list_calls(result.calls);
    }
    if (!options.gpus.empty()) result.links = network_.link_loads(result.time);
    return result;
  }

 private:
  void spawn(engine::Simulation& simulation, const std::string& name, const std::function<void()>& life) {
    ++running_;
    simulation.spawn(name, [this, life] {
      life();
      if (--running_ == 0) network_.close();
    });
  }

  /// The life of the actor that fetches the next step's samples. Empty if there is nothing to fetch.
  std::function<void()> prepare_loading() {
    const std::optional<DataFeed> feed = data_feed(deployment_, blocks_);
    if (!feed) return {};
    Communicator* holders = nullptr;
    const Call* fetch = nullptr;
    if (feed->sharing > 1) {
      std::vector<GroupLayout> copies;
      for (int first = 0; first + feed->sharing <= layout_.gpus(); first += feed->sharing)
        copies.emplace_back(fabric_, Group(gpus_.begin() + first, gpus_.begin() + first + feed->sharing));
      const GroupShape shape = slowest_shape(copies);
      const double efficiency = deployment_.job.training.software.gather_efficiency;
      holders = shown_.emplace_back(&network_.add(Role::samples, 0, 1, std::move(copies), shape));
      fetch = &network_.prepare(*holders, {Op::alltoall, feed->per_step / layout_.gpus()}, 1,
                                {efficiency, efficiency});
    }
    return [this, holders, fetch, reading = feed->reading] {
      if (holders != nullptr) {
        network_.account(*fetch, 1);
        holders->post(0, *fetch).wait();
      }
      loaded_ = std::max(engine::now(), reading);
    };
  }

  Rank& actor_of(int rank) { return ranks_[deployment_.fold ? stage_of_rank(layout_, rank) : rank]; }

  /// Every stage of one replica, and then others, which the golden ratio spreads evenly however many are
  /// taken.
  Sample::Choice sample_of(int gpus) const {
    Sample::Choice choice{{}, static_cast<std::size_t>(layout_.pipeline), gpus};
    for (int index = 0; index < std::max(gpus, layout_.pipeline); ++index) {
      const int turn = std::max(1, index + 2 - layout_.pipeline);
      const auto replica = static_cast<int>(std::fmod(turn * std::numbers::phi, 1) * layout_.data);
      choice.anchors.push_back(gpus_[index % layout_.pipeline * layout_.stride(Axis::pipeline) +
                                     replica * layout_.stride(Axis::data)]);
    }
    return choice;
  }

  bool is_used(Role role) const {
    const bool for_experts = role == Role::expert_shard || role == Role::expert_replica;
    return spacing_of(layout_, role).size > 1 && (!for_experts || deployment_.job.work().cuts().experts > 0);
  }

  void add_ranks(const Straggler& straggler) {
    const double pace = slowest_gpu_factor(deployment_.platform->gpu, layout_.gpus());
    const int slow = deployment_.fold ? layout_.pipeline / 2 : straggling_rank(layout_);
    for (int actor = 0; actor < (deployment_.fold ? layout_.pipeline : layout_.gpus()); ++actor) {
      const double slowdown = actor == slow && straggler.component == Component::gpu ? straggler.slowdown : 0;
      ranks_.emplace_back(program_, deployment_.platform->gpu, network_,
                          deployment_.fold ? actor : stage_of_rank(layout_, actor), pace * (1 + slowdown),
                          deployment_.fold);
    }
  }

  /// Folded, one communicator carries all the groups; otherwise each has its own. Calls `enlist` for each.
  template <class Enlist>
  void add_communicators(Role role, int stage, const std::vector<RankGroup>& groups, int members,
                         Enlist enlist) {
    std::vector<GroupLayout> layouts;
    layouts.reserve(groups.size());
    for (RankGroup group : groups) {
      for (int& rank : group) rank = gpus_[rank];
      layouts.emplace_back(fabric_, std::move(group));
    }
    const GroupShape shape = slowest_shape(layouts);
    const std::size_t first = network_.communicators().size();
    if (deployment_.fold) {
      enlist(network_.add(role, stage, members, std::move(layouts), shape), groups.front());
    } else {
      for (std::size_t index = 0; index < groups.size(); ++index)
        enlist(network_.add(role, stage, members, {layouts[index]}, shape), groups[index]);
    }
    shown_.push_back(&network_.communicators()[first]);
  }

  void add_collective(Role role, int stage, const std::vector<RankGroup>& groups) {
    std::set<const Rank*> actors;
    for (const int rank : groups.front()) actors.insert(&actor_of(rank));
    const int members = static_cast<int>(actors.size());
    add_communicators(role, stage, groups, members, [&](Communicator& communicator, const RankGroup& group) {
      for (const int rank : group) actor_of(rank).join(communicator, 1.0 / members);
    });
  }

  void add_pipeline_sends(int stage) {
    const PipelineShape shape = deployment_.job.pipeline_shape();
    std::set<std::pair<int, bool>> neighbours;
    for (const Slot& slot : program_.slots[stage]) {
      const bool forward = slot.pass == Pass::forward;
      const int next = slot.chunk + (forward ? 1 : -1);
      if (next >= 0 && next < shape.chunks())
        neighbours.emplace(layout_.schedule->stage_of(shape, next, slot.micro_batch), forward);
    }
    for (const auto& neighbour : neighbours) {
      add_communicators(
          Role::pipeline, stage, stage_pairs(layout_, stage, neighbour.first), 1,
          [&](Communicator& communicator, const RankGroup& pair) {
            actor_of(pair.front()).connect(actor_of(pair.back()), neighbour.second, communicator);
            network_.prepare(communicator, blocks_.message().collective);
            network_.seal(communicator);
          });
    }
  }

  Seconds slowest_optimizer() const {
    const Job& job = deployment_.job;
    Seconds slowest;
    for (const Stage& stage : describe_stages(job, program_.blocks)) {
      slowest = std::max(slowest, optimizer_time(job, deployment_.platform->gpu, blocks_, stage));
    }
    return slowest;
  }

  std::vector<double> power_load(Seconds step) const {
    std::vector<double> load(power_slices, waiting_load);
    for (const Rank& rank : ranks_) {
      for (const PassSpan& span : rank.passes()) {
        const double above_waiting = std::lerp(communicating_load, computing_load, span.computing) -
                                     communicating_load * span.starved - waiting_load;
        const double from = span.start / step * power_slices;
        const double to = span.end / step * power_slices;
        for (int slice = static_cast<int>(from); slice < to && slice < power_slices; ++slice) {
          load[slice] += above_waiting * (std::min(to, slice + 1.0) - std::max(from, 1.0 * slice)) /
                         static_cast<double>(ranks_.size());
        }
      }
    }
    return load;
  }

  void copy_timeline(StepResult& result) const {
    for (int stage = 0; stage < layout_.pipeline; ++stage) {
      const auto& passes = ranks_[deployment_.fold ? stage : stage * layout_.stride(Axis::pipeline)].passes();
      result.passes.insert(result.passes.end(), passes.begin(), passes.end());
    }
    for (int stream = 0; stream < std::ssize(shown_); ++stream) {
      const Communicator& communicator = *shown_[stream];
      for (const auto& interval : communicator.history()) {
        result.traffic.push_back(
            {communicator.stage(), communicator.role(), stream, interval.start, interval.end});
      }
    }
  }

  const Deployment& deployment_;
  const Layout& layout_;
  const Fabric& fabric_;
  std::vector<int> gpus_;

  Blocks blocks_;
  StepProgram program_;
  Network network_;
  std::deque<Rank> ranks_;
  std::vector<Communicator*> shown_;  ///< One of each kind in each stage.
  int running_ = 0;
  Seconds loaded_;
  bool is_sampled_ = false;
};

}  // namespace

std::vector<std::vector<GraphNode>> record_stages(const Deployment& deployment) {
  Deployment folded = deployment;
  folded.fold = true;
  engine::Simulation simulation(deployment.platform->stock_xml);
  StepActors actors(folded, {}, simulation);
  std::vector<Recorder> recorders(deployment.job.layout.pipeline);
  actors.record_in(recorders);
  simulation.run();
  const StepResult step = actors.result({});
  std::vector<std::vector<GraphNode>> stages;
  stages.reserve(recorders.size());
  for (Recorder& recorder : recorders) stages.push_back(recorder.finish(step.time - step.played()));
  return stages;
}

StepResult simulate_step(const Deployment& deployment, const StepOptions& options) {
  if (deployment.job.work().graph() != nullptr) {
    const std::vector<int> gpus = options.gpus.empty() ? deployment.place() : options.gpus;
    StepResult replayed = replay_graph(deployment, options, gpus, state_for(deployment, options, gpus));
    charge_tiers(replayed.network, replayed.breakdown);
    replayed.quick_time = replayed.time;
    return replayed;
  }
  if (deployment.job.reinforcement() != nullptr && options.extent == Extent::whole) {
    const std::vector<int> gpus = options.gpus.empty() ? deployment.place() : options.gpus;
    return simulate_cycle(deployment, options, gpus, state_for(deployment, options, gpus));
  }
  engine::Simulation simulation(deployment.platform->stock_xml);
  StepActors actors(deployment, options, simulation);
  simulation.run();
  return actors.result(options);
}

void measure_tier_costs(const Deployment& deployment, StepResult& step, int jobs) {
  constexpr double telling_share = 0.01;
  PerEnum<Tier, TierLoad>& tiers = step.network.tiers;
  std::vector<Tier> telling;
  for (const Tier tier : {Tier::site, Tier::core, Tier::spine}) {
    if (tiers[tier].cost > telling_share * step.time) telling.push_back(tier);
  }
  const std::vector<StepResult> freed = engine::map_in_workers(std::ssize(telling), jobs, [&](int index) {
    return simulate_step(deployment, {.free_from = telling[index]});
  });
  Seconds with_it = step.time;
  for (std::size_t index = 0; index < telling.size(); ++index) {
    tiers[telling[index]].cost = std::max(Seconds(), with_it - freed[index].time);
    with_it = freed[index].time;
    for (const Tier tier : all_of<Tier>()) {
      if (tier < telling[index]) tiers[tier].cost = freed[index].network.tiers[tier].cost;
    }
  }
}

Regime regime_of(const StepResult& step) {
  Regime regime{step.time, step.cycle ? 0 : step.breakdown[StepPart::host] / step.time};
  const NetworkUse& use = step.network;
  const double demand = std::max(1.0, use.switch_demand());
  for (const StepPart part :
       {StepPart::tensor, StepPart::context, StepPart::expert, StepPart::pipeline, StepPart::data}) {
    const auto crosses = [&](Role role) { return part_of(role) == part && use.leaves_leaf(role); };
    regime.leaves_leaf = regime.leaves_leaf || std::ranges::any_of(all_of<Role>(), crosses);
    regime.traffic += step.breakdown[part] / step.time;
    if (std::ranges::any_of(all_of<Role>(), crosses))
      regime.congested += step.breakdown[part] / step.time * (1 - 1 / demand);
  }
  if (step.is_folded) regime.folded = step.mixes_on_nics ? regime.traffic : regime.congested;
  return regime;
}

}  // namespace trainsim
