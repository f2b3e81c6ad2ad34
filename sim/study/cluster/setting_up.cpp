#include "models/facility/fabric_parts.hpp"
#include "sim/run/trials.hpp"
#include "sim/step/step.hpp"
#include "sim/study/cluster/cluster.hpp"
#include "sim/study/run/prepared_run.hpp"

namespace trainsim {
namespace {

using scheduling::Ask;
using scheduling::JobKind;
using scheduling::Level;

class ClusterSetter {
 public:
  explicit ClusterSetter(LoadedCluster& loaded)
      : cluster_(loaded.cluster), reading_(loaded.reading), fabric_(cluster_.platform->fabric) {
    setup_.cluster = &cluster_;
    setup_.policy = cluster_.policy;
    setup_.entries.resize(cluster_.entries.size());
  }

  ClusterSetup setup(const StudyOptions& options) && {
    study_each(std::ssize(cluster_.entries), {options.jobs, false, options.on_progress},
               "simulating each job alone", [&](int index, const StudyOptions& own) {
                 if (cluster_.entries[index].scenario) set_up_training(index, own);
               });
    lay_out_floor();
    check_quotas();
    for (std::size_t index = 0; index < cluster_.entries.size(); ++index) {
      for (const Warning& warning : warnings_[index])
        reading_.warn({warning.concern, "jobs",
                       fmt::format("jobs.{}: {}", cluster_.entries[index].name, warning.text),
                       cures_under("jobs." + cluster_.entries[index].name, warning.cures)});
      sort_into_kinds(index);
    }
    if (cluster_.failures.has_spread) choose_operators();
    return std::move(setup_);
  }

 private:
  void set_up_training(std::size_t index, const StudyOptions& options) {
    JobEntry& entry = cluster_.entries[index];
    Scenario healthy = *entry.scenario;
    if (!cluster_.platform->state.is_healthy()) {
      const auto platform = std::make_shared<Platform>(*cluster_.platform);
      platform->state = {};
      platform->state.background_load = cluster_.platform->state.background_load;
      healthy.platform = platform;
    }
    const PreparedRun run(std::move(healthy), options);
    const PreparedPhase& main = run.main();
    TrainingSetup& training =
        setup_.entries[index].training.emplace(TrainingSetup{run.scenario,
                                                             run.faults,
                                                             run.setup,
                                                             main.step_time,
                                                             main.simulated_time.value_or(main.step_time),
                                                             run.main_setup().saves[Store::shared],
                                                             {},
                                                             {}});
    training.scenario.platform = cluster_.platform;
    training.faults.failures = &cluster_.failures;
    training.faults.causes.push_back({.name = "preemption",
                                      .per = Scope::job,
                                      .effect = &*std::ranges::find_if(effects(), &Effect::is_planned),
                                      .detect = Seconds(),
                                      .notice = forever * -1});
    const StorePolicy& shared = run.scenario.main().checkpoint.stores[Store::shared];
    if (main.checkpoint_size && !shared.stall && !shared.durable_after) {
      training.at_store = *main.checkpoint_size / cluster_.platform->storage.write_bandwidth;
      training.at_nodes =
          *main.checkpoint_size / (cluster_.platform->storage.node_bandwidth * run.faults.fleet.nodes());
    }
    int gpus = 0;
    for (const Phase& phase : run.scenario.phases)
      gpus = std::max(gpus, phase.job.layout.gpus_with_engines());
    warnings_[index] = run.remarks.warnings;
    if (gpus < entry.request.gpus)
      warnings_[index].push_back({Concern::doubtful_input, "",
                                  fmt::format("its layout uses {} of its {} GPUs, so it asks for only those.",
                                              show_whole(gpus), show_whole(entry.request.gpus))});
    entry.request.gpus = gpus;
  }

  int nodes_of_largest_job() const {
    double gpus = 0;
    for (const JobEntry& entry : cluster_.entries) {
      for (const JobRequest& job : entry.requests())
        gpus = job.gpus <= fabric_.gpu_count() ? std::max(gpus, job.gpus) : gpus;
    }
    return static_cast<int>(std::ceil(gpus / fabric_.gpus_per_node()));
  }

  /// A shared cluster has idle nodes in place of spares, but a job that fills it would then hardly ever run.
  Spares spares_wanted(bool has_faults) {
    constexpr double nearly_all = 0.9;
    const auto setting = std::ranges::find(reading_.settings, "recovery.spares", &Setting::key);
    if (setting == reading_.settings.end() || setting->origin != Origin::assumed)
      return cluster_.recovery.spares;
    if (has_faults && nodes_of_largest_job() > nearly_all * fabric_.node_count()) {
      reading_.notes.emplace_back(
          "A job needs nearly every node, so a failed node is taken to be replaced at once. Set "
          "recovery.spares to limit that.");
      return {};
    }
    setting->text = "0";
    return {Spares::Kind::nodes, 0};
  }

  /// Spares are the platform's last nodes, as far as the largest job leaves room.
  void lay_out_floor() {
    std::vector<int> gpus;
    const Fleet whole = whole_fleet(cluster_.failures, *cluster_.platform);
    Spares spares = spares_wanted(mtbf_of(causes_for_job(cluster_.failures, whole)) != forever);
    const std::optional<int> count = spares.count(whole);
    for (const std::vector<int>& domain : fabric_.gpus_by_domain())
      gpus.insert(gpus.end(), domain.begin(),
                  domain.end() - std::min<int>(std::ssize(domain), spares.per_domain * whole.gpus_per_node));
    if (gpus.empty())
      throw InputError(Location{cluster_.name}.at("recovery.spares"),
                       "per_domain leaves no node to work. Lower it.");
    std::ranges::sort(gpus);
    std::vector<int> gpus_of_node;
    for (const int gpu : gpus) {
      if (setup_.first_gpus.empty() ||
          fabric_.gpus[gpu].node != fabric_.gpus[setup_.first_gpus.back()].node) {
        setup_.first_gpus.push_back(gpu);
        gpus_of_node.push_back(0);
      }
      ++gpus_of_node.back();
    }
    const int kept = std::max({1, nodes_of_largest_job(), whole.nodes() - count.value_or(0)});
    for (; std::ssize(gpus_of_node) > kept; gpus_of_node.pop_back(), setup_.first_gpus.pop_back())
      gpus.resize(gpus.size() - gpus_of_node.back());

    FaultSetup& faults = setup_.faults;
    faults = {
        &cluster_.failures, fleet_for(cluster_.failures, *cluster_.platform, gpus), {}, cluster_.recovery, {},
        cluster_.seed};
    faults.causes = causes_for_job(cluster_.failures, faults.fleet);
    faults.recovery.settle_upkeep(faults.causes, reading_);
    for (Cause& cause : faults.causes) cause.mtbf = cause.per == Scope::job ? forever : cause.mtbf;
    faults.spares = {count ? Spares{Spares::Kind::nodes, 1.0 * *count} : Spares(), faults.fleet, 1};
    setup_.floor = scheduling::map_floor(faults.fleet, gpus_of_node);
    setup_.gpus = fabric_.gpu_count() + faults.spares.added_nodes * whole.gpus_per_node;
    setup_.spare_gpus = setup_.gpus - faults.fleet.gpus;
    if (faults.spares.added_nodes > 0)
      reading_.notes.push_back(
          fmt::format("The largest job leaves no room for {}, which come on top of the platform.",
                      counted(faults.spares.added_nodes, "spare node")));
  }

  /// Until enough nodes are up for the largest job.
  double loss_to_waiting(const Operator& runner, int largest_job) const {
    const FaultSetup& faults = setup_.faults;
    const double dispensable = std::max(0, faults.fleet.nodes() - largest_job) + 1.0 * faults.spares.berths;
    return -std::log(
        share_of_time_covered(faults.recovery.mean_nodes_down(faults.causes, runner), dispensable));
  }

  /// One operator runs the whole cluster, and puts up with no more than the job that suffers most can bear.
  void choose_operators() {
    const int largest = std::max(1, nodes_of_largest_job());
    const LossOf waiting = [&](const Operator& each) { return loss_to_waiting(each, largest); };
    for (int trial = 0; trial < cluster_.trials.value_or(most_usual_trials); ++trial) {
      Operator runner = restrained(operator_of_trial(trial, largest * fabric_.gpus_per_node()),
                                   waiting({}) + most_extra_loss, waiting);
      for (const EntrySetup& entry : setup_.entries) {
        if (entry.training) runner = restrained_for(entry.training->faults, entry.training->job, runner);
      }
      setup_.faults.operators.push_back(runner);
    }
  }

  void check_quotas() {
    double promised = 0;
    for (const scheduling::Queue& queue : cluster_.queues)
      promised += queue.parent == absent && std::isfinite(queue.quota) ? queue.quota : 0;
    if (promised > setup_.faults.fleet.gpus && setup_.policy.minds_quotas())
      reading_.warn(Concern::doubtful_input, "queues",
                    "queues: the quotas add up to {} GPUs, and the cluster has {}, so no queue is sure of "
                    "its quota. Lower them.",
                    show_whole(promised), show_whole(setup_.faults.fleet.gpus));
  }

  bool fits(const Ask& ask) const {
    scheduling::Floor floor(setup_.floor);
    return setup_.policy.seating.fits(floor, ask);
  }

  JobKind kind_of(std::size_t index, const JobRequest& job) const {
    const JobEntry& entry = cluster_.entries[index];
    const int whole_node = setup_.floor.gpus_per_node;
    Ask ask = Ask::for_gpus(setup_.policy.fractions && job.gpus < 1 ? job.gpus : std::ceil(job.gpus),
                            job.gpus_per_node > 0 ? std::min(job.gpus_per_node, whole_node) : whole_node);
    ask.is_apart = ask.gpus() > ask.each && ask.each < whole_node;
    std::tie(ask.within, ask.prefer, ask.segment) =
        std::tuple(entry.within, entry.prefer, std::min(entry.segment.value_or(0), ask.parts));
    if (const auto& training = setup_.entries[index].training;
        training && !entry.segment && setup_.policy.seating.placer->minds_blocks) {
      Ask tight = ask;
      tight.segment = training->faults.spares.group;
      if (ask.rest == 0 && ask.parts % tight.segment == 0 && fits(tight)) ask = tight;
    }
    return {ask, job.queue, job.priority,
            entry.is_preemptible.value_or(job.priority < setup_.policy.preemptible_below)};
  }

  /// Empty if it can be.
  std::string why_never_placed(const JobKind& kind) const {
    const Ask& ask = kind.ask;
    const std::string asks = "it asks for " + counted(ask.gpus(), "GPU");
    if (ask.gpus() > setup_.faults.fleet.gpus)
      return fmt::format("{}, and the cluster has {}. Shrink it, or add nodes.", asks,
                         show_whole(setup_.faults.fleet.gpus));
    if (const int number =
            queue_in_the_way(setup_.policy, cluster_.queues, scheduling::Uses(cluster_.queues.size()), kind);
        number != absent) {
      const scheduling::Queue& queue = cluster_.queues[number];
      return ask.gpus() > queue.limit ? fmt::format("{}, and the limit of queue {} is {}. Raise that.", asks,
                                                    queue.name, show_whole(queue.limit))
                                      : fmt::format(
                                            "{} that cannot be preempted, and the quota of queue {} is {}. "
                                            "Raise that, or make the job preemptible.",
                                            asks, queue.name, show_whole(queue.quota));
    }
    if (ask.segment > 0 && ask.parts % ask.segment != 0)
      return fmt::format("a segment of {} does not divide its {}. {}", ask.segment,
                         counted(ask.parts, "node"), nearest_divisors(ask.parts, ask.segment).text());
    if (fits(ask)) return {};
    const int room = setup_.floor.largest(ask.within) * setup_.floor.gpus_per_node;
    if (ask.gpus() > room)
      return fmt::format("{} within one {}, and the largest has {}. Widen within.", asks, name_of(ask.within),
                         show_whole(room));
    return fmt::format(
        "{} in {} of {}{}, which the empty cluster cannot hold. Change its gpus_per_node or segment.", asks,
        counted(ask.parts, "part"), show(ask.each),
        ask.segment > 0 ? fmt::format(" and segments of {}", ask.segment) : "");
  }

  void sort_into_kinds(std::size_t index) {
    const JobEntry& entry = cluster_.entries[index];
    const JobRequest* first = nullptr;
    std::string reason;
    for (const JobRequest& job : entry.requests()) {
      const JobKind kind = kind_of(index, job);
      const auto [found, is_new] = numbers_.try_emplace(kind, absent);
      if (is_new && why_never_placed(kind).empty()) {
        found->second = static_cast<int>(setup_.kinds.size());
        setup_.kinds.push_back(kind);
      }
      setup_.entries[index].kinds.push_back(found->second);
      if (found->second == absent && first == nullptr)
        std::tie(first, reason) = std::pair(&job, why_never_placed(kind));
    }
    if (first == nullptr) return;
    const std::string which =
        entry.history.empty()
            ? ""
            : fmt::format(": {}, such as {},",
                          counted(std::ranges::count(setup_.entries[index].kinds, absent), "job"), first->id);
    reading_.warn(
        Concern::hopeless, "jobs." + entry.name, "jobs.{}{} can never be placed, and {} left out: {}",
        entry.name, which,
        entry.history.empty() || std::ranges::count(setup_.entries[index].kinds, absent) == 1 ? "is" : "are",
        reason);
  }

  Cluster& cluster_;
  Reading& reading_;
  const Fabric& fabric_;
  ClusterSetup setup_;
  std::map<std::size_t, std::vector<Warning>> warnings_;
  std::map<JobKind, int> numbers_;
};

}  // namespace

ClusterSetup set_up_cluster(LoadedCluster& loaded, const StudyOptions& options) {
  return ClusterSetter(loaded).setup(options);
}

}  // namespace trainsim
