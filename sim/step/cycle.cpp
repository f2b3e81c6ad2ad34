#include "models/facility/site.hpp"
#include "sim/engine/worker.hpp"
#include "sim/step/step.hpp"

namespace trainsim {
namespace {

/// Decoding keeps the memory busy and the tensor cores mostly idle, and ends with a few long responses. An
/// assumption.
constexpr double generating_load = 0.5;

/// The trainer and its engines, which pass responses one way and weights the other.
class CycleActors {
 public:
  CycleActors(const Deployment& deployment, const StepOptions& options, const std::vector<int>& gpus,
              FabricState state, const RlStages& trainer, engine::Simulation& simulation)
      : job_(deployment.job),
        trainer_(trainer),
        generating_(gpus.end() - job_.layout.generating_gpus(), gpus.end()),
        cost_(job_, deployment.interconnect(), together_in(deployment.platform->fabric)),
        engines_(job_, cost_, 0),
        network_(simulation, *deployment.platform, std::move(state),
                 {deployment.seed, true, job_.training.software.collective_efficiency, nullptr,
                  options.free_from}) {
    const Fabric& fabric = deployment.platform->fabric;
    Group receivers = generating_;
    if (job_.layout.engines.are_apart())
      receivers.insert(receivers.begin(), gpus.begin(),
                       gpus.begin() + std::min(job_.layout.gpus(), fabric.gpus_per_node()));
    if (receivers.size() > 1) {
      const GroupLayout group(fabric, std::move(receivers));
      weights_ = &network_.add(Role::weights, 0, 1, {group}, group.shape);
      broadcast_ = &network_.prepare(*weights_, {Op::broadcast, weights_to_send(job_)});
    }
    network_.start();
    simulation.spawn("trainer", [this] { train(); });
    simulation.spawn("engines", [this] { generate(); });
  }

  /// Over the cycles after the first few.
  CycleResult mean_cycle(Seconds& time) const {
    const Seconds from = began_[warm_up_];
    const Seconds to = began_.back();
    time = (to - from) / counted_;
    CycleResult cycle{.engine_memory = cost_.memory};
    for (const CycleSpan& span : spans_)
      cycle.stages[span.stage] +=
          (std::clamp(span.end, from, to) - std::clamp(span.start, from, to)) / counted_;
    if (job_.layout.engines.are_apart()) {
      cycle.engines_wait =
          std::max(Seconds(), time - cycle.stages[RlStage::generate] - cycle.stages[RlStage::sync]);
      cycle.trainer_waits = std::max(Seconds(), time - cycle.stages.sum() + cycle.stages[RlStage::generate]);
    }
    for (const Engine& engine : engines_.each()) {
      cycle.most_running = std::max(cycle.most_running, engine.most_running());
      cycle.ran_out_of_room = cycle.ran_out_of_room || engine.ran_out_of_room();
    }
    return cycle;
  }

  /// Those of the last few cycles, on a clock that starts with them.
  std::vector<CycleSpan> last_spans() const {
    constexpr int shown = 3;
    const int first = warm_up_ + counted_ - shown;
    std::vector<CycleSpan> spans;
    for (const CycleSpan& span : spans_) {
      const Seconds start = std::max(span.start, began_[first]);
      const Seconds end = std::min(span.end, began_.back());
      if (end > start)
        spans.push_back({span.stage, span.cycle - first + 1, start - began_[first], end - began_[first]});
    }
    return spans;
  }

  const Network& network() const { return network_; }

 private:
  /// A cycle waits for its slowest engine, which is one that straddles NVLink domains if any does.
  int together_in(const Fabric& fabric) const {
    const int size = job_.layout.engines.size();
    const Group used(generating_.begin(), generating_.end() - std::ssize(generating_) % size);
    return used.empty() ? size : smallest_part(fabric, used, size);
  }

  template <class Work>
  void record(RlStage stage, int cycle, Work work) {
    const Seconds start = engine::now();
    work();
    spans_.push_back({stage, cycle, start, engine::now()});
  }

  void send_weights() {
    is_syncing_ = true;
    for_engines_.notify_all();
    engine::sleep_for(trainer_[RlStage::sync]);
    if (weights_ != nullptr) weights_->post(version_, *broadcast_).wait();
    if (weights_ != nullptr && version_ == 0) network_.account(*broadcast_, 1);
    is_syncing_ = false;
    ++version_;
    for_engines_.notify_all();
  }

  void train() {
    for (int cycle = 0; cycle < warm_up_ + counted_; ++cycle) {
      began_.push_back(engine::now());
      for_trainer_.wait_until([&] { return delivered_ > cycle; });
      for (const RlStage stage : {RlStage::logprobs, RlStage::train})
        record(stage, cycle, [&] { engine::sleep_for(trainer_[stage]); });
      record(RlStage::sync, cycle, [&] { send_weights(); });
    }
    began_.push_back(engine::now());
    network_.close();
  }

  /// New weights pause the engines, which then go on with the responses that they have.
  void generate() {
    int started = 0;
    while (version_ < warm_up_ + counted_) {
      while (started <= version_ + lag_) engines_.add(started++);
      if (is_syncing_ || delivered_ == started) {
        for_engines_.wait_until([&, known = version_] { return version_ > known; });
        continue;
      }
      Engines undisturbed = engines_;
      const Seconds needed = undisturbed.finish(delivered_);
      record(RlStage::generate, delivered_, [&] {
        if (needed > Seconds()) for_engines_.wait_at_most(needed);
      });
      if (is_syncing_) {
        engines_.run_for(spans_.back().end - spans_.back().start);
        continue;
      }
      engines_ = std::move(undisturbed);
      ++delivered_;
      for_trainer_.notify_all();
    }
  }

  /// Batches that are generated side by side end in bunches, so whole bunches are counted. Few prompts need
  /// more.
  int cycles_to_count() const {
    constexpr int enough_prompts = 512;
    const int wanted = std::clamp(enough_prompts / job_.reinforcement()->prompts, 4, 32);
    return ceil_div(wanted, lag_ + 1) * (lag_ + 1);
  }

  const Job& job_;
  RlStages trainer_;
  Group generating_;
  EngineCost cost_;
  Engines engines_;
  Network network_;
  Communicator* weights_ = nullptr;
  const Call* broadcast_ = nullptr;
  int lag_ = lag_of(job_);
  int warm_up_ = lag_ > 0 ? 2 * (lag_ + 1) : 0;
  int counted_ = cycles_to_count();

  int version_ = 0;
  int delivered_ = 0;
  bool is_syncing_ = false;
  engine::Signal for_trainer_;
  engine::Signal for_engines_;
  std::vector<Seconds> began_;
  std::vector<CycleSpan> spans_;
};

/// A forward pass keeps no activations, so it takes twice the sequences at once, as NeMo RL's recipes do, if
/// that still fills the pipeline.
Deployment for_forward_pass(const Deployment& deployment) {
  Deployment doubled = deployment;
  Job& job = doubled.job;
  job.training.micro_batch *= 2;
  return !find_layout_problem(job) && job.micro_batches() >= job.layout.pipeline ? doubled : deployment;
}

/// Adds something that happens `times` in a cycle, and takes `share` of it in all.
void add_use(NetworkUse& use, const NetworkUse& part, double times, double share) {
  for (const Tier tier : all_of<Tier>()) {
    TierLoad& load = use.tiers[tier];
    const TierLoad& own = part.tiers[tier];
    load = {load.bytes + own.bytes * times, std::max(load.peak_load, own.peak_load),
            load.mean_load + own.mean_load * share, std::max(load.demand, own.demand),
            load.cost + (own.cost + part.time_by_role[Role::weights][tier]) * times};
    for (const Role role : all_of<Role>()) {
      use.bytes_by_role[role][tier] += part.bytes_by_role[role][tier] * times;
      use.time_by_role[role][tier] += part.time_by_role[role][tier] * times;
    }
  }
}

/// As if the trainer's stages came at the end of the cycle, and generation at its start.
std::vector<double> power_load(const Layout& layout, const RlStages& stages, Seconds time,
                               const StepResult& update) {
  double training_load = 0;
  for (const double load : update.power_load) training_load += load / power_slices;
  std::vector<double> loads;
  for (int slice = 0; slice < power_slices; ++slice) {
    const Seconds at = time * (slice + 0.5) / power_slices;
    const Seconds left = time - stages[RlStage::sync] - at;
    const bool trains = left > Seconds() && left < stages[RlStage::logprobs] + stages[RlStage::train];
    const double above_waiting =
        (trains ? training_load - waiting_load : 0) * layout.gpus() +
        (at < stages[RlStage::generate] ? generating_load - waiting_load : 0) * layout.generating_gpus();
    loads.push_back(waiting_load + above_waiting / layout.gpus_with_engines());
  }
  return loads;
}

}  // namespace

StepResult simulate_cycle(const Deployment& deployment, const StepOptions& options,
                          const std::vector<int>& gpus, FabricState state) {
  const Job& job = deployment.job;
  const auto simulate = [&](Extent extent) {
    StepOptions part = options;
    part.extent = extent;
    part.keep_timeline = false;
    // An update is far shorter than the cycle that the allowance speaks of.
    if (part.allowance) part.allowance->step = part.allowance->step / job.training.updates / 2;
    return engine::in_worker([&]() -> std::optional<StepResult> {
      try {
        return simulate_step(extent == Extent::update ? deployment : for_forward_pass(deployment), part);
      } catch (const PastAllowance&) {
        return std::nullopt;
      }
    });
  };
  const int passes = job.reinforcement()->forward_passes();
  const std::optional<StepResult> update = simulate(Extent::update);
  const std::optional<StepResult> forward =
      passes > 0 && update ? simulate(Extent::forward_pass) : StepResult();
  if (!update || !forward) throw PastAllowance();
  const TrainerTimes times{update->time, forward->time};

  engine::Simulation simulation(deployment.platform->stock_xml);
  CycleActors actors(deployment, options, gpus, std::move(state),
                     trainer_stages(job, deployment.blocks(), deployment.platform->gpu, times), simulation);
  simulation.run();
  StepResult result = *update;
  CycleResult& cycle = result.cycle.emplace(actors.mean_cycle(result.time));
  cycle.trainer = times;
  result.quick_time = result.time;
  result.cycle_spans = actors.last_spans();
  result.power_load = power_load(job.layout, cycle.stages, result.time, *update);

  // The breakdown is the trainer's. What its framework adds to the kernels and the traffic counts as the
  // host's.
  const double updates = job.training.updates;
  result.breakdown = {};
  result.network = {};
  for (const auto& [part, count] : {std::pair{&*update, updates}, {&*forward, updates * passes}}) {
    for (const StepPart each : all_of<StepPart>()) result.breakdown[each] += part->breakdown[each] * count;
    add_use(result.network, part->network, count, part->time * count / result.time);
  }
  add_use(result.network, actors.network().use_over(result.time), 1, 1);
  result.breakdown[StepPart::host] +=
      cycle.stages[RlStage::logprobs] + cycle.stages[RlStage::train] - result.breakdown.sum();
  result.breakdown[StepPart::sync] = cycle.stages[RlStage::sync];
  result.breakdown[StepPart::generation] = std::max(Seconds(), result.time - result.breakdown.sum());
  result.data_wait *= updates;
  for (LinkLoad& link : result.links) link.mean_load *= update->time * updates / result.time;
  return result;
}

}  // namespace trainsim
