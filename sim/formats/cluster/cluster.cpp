#include "sim/formats/cluster/cluster.hpp"

#include <bit>

#include "models/facility/fabric_parts.hpp"
#include "models/limits.hpp"
#include "sim/formats/files/files.hpp"
#include "sim/formats/scenario/readers.hpp"
#include "sim/formats/scenario/scenario.hpp"
#include "sim/formats/yaml/reuse.hpp"

namespace trainsim {
namespace {

scheduling::Policy read_scheduler(Section& root, const Fabric& fabric) {
  NamedSection named = open_reusable(root, "scheduler", Presets::schedulers, "slurm", load_yaml_file,
                                     [](const Tree&) { return true; });
  Section& keys = named.section;
  scheduling::Policy policy;
  policy.name = named.name;
  keys.read(scheduler_keys(policy, fabric.largest_domain() > fabric.gpus_per_node())).finish();
  if (!std::has_single_bit(static_cast<unsigned>(policy.seating.largest_block)))
    keys.fail("largest_block", "is not a power of two. Write 1, 2, 4 or so on.");
  if (keys.has("weights") && policy.order != scheduling::Order::priority)
    keys.reading().warn(Concern::no_effect, "scheduler.weights",
                        "scheduler.weights has no effect without order: priority.");
  return policy;
}

/// So that every job meets the same rate for each of its nodes.
void share_out_job_mtbf(Failures& failures, const Platform& platform) {
  if (!failures.job_mtbf) return;
  const Seconds wanted = *std::exchange(failures.job_mtbf, std::nullopt) / failures.scale;
  Failures drawn = failures;
  drawn.incident_list.reset();
  const double factor = wanted / mtbf_of(causes_for_job(drawn, whole_fleet(failures, platform)), interrupts);
  for (Cause& cause : failures.causes) {
    // The loss of a cable or a switch interrupts a job that has no other.
    if (factor > 0 && (interrupts(cause) || cause.effect->degrades)) cause.mtbf *= factor;
    if (is_fault(cause)) cause.has_built_in_rate = false;
  }
}

class EntryReader {
 public:
  EntryReader(Section& root, Cluster& cluster)
      : root_(root), cluster_(cluster), queues_(root.section("queues"), cluster.queues) {}

  void read_all() {
    Section jobs = root_.section("jobs");
    if (std::ssize(jobs.tree().children) > limits::job_entries)
      jobs.fail("", "is past the limit of {} entries. Use count, or put the jobs in a trace.",
                show_whole(limits::job_entries));
    for (const Tree& written : jobs.tree().children) {
      if (written.kind == Tree::Kind::null) continue;
      Tree tree = written.is_scalar() ? merge(written, Tree::map(written.place)) : written;
      tree.key = written.key;
      read(Section(std::move(tree), jobs.path_of(written.key), root_.reading()));
    }
    if (cluster_.entries.empty()) root_.fail_missing("jobs", "{tuning: {gpus: 8, duration: 3h, count: 50}}");
    for (const std::size_t index : from_1970_) {
      for (JobRequest& job : cluster_.entries[index].history) job.submit -= earliest_;
    }
    if (counts_epoch_) cluster_.origin = earliest_;
  }

 private:
  void read(Section keys) {
    JobEntry& entry = cluster_.entries.emplace_back();
    entry.name = printable(keys.tree().key);
    std::string queue;
    std::string history;
    keys.read(entry_keys(entry, queue, history));
    const std::initializer_list<std::string_view> shared{"platform", "failures", "simulation"};
    for (const std::string_view key : shared) {
      if (keys.has(key)) keys.fail(key, "is the whole cluster's. Move it to the top of the file.");
    }
    std::optional<Tree> scenario = tenant_in(keys, shared);
    keys.finish();
    check(keys, entry, scenario.has_value());
    try {
      if (!keys.has("trace") || keys.has("queue")) entry.request.queue = queues_.number_for(queue);
    } catch (const BadValue& error) {
      keys.fail("queue", error.what());
    }
    if (scenario) read_scenario_of(entry, keys, std::move(*scenario));
    if (keys.has("trace")) read_history_of(entry, keys, queue);
  }

  void check(const Section& keys, const JobEntry& entry, bool is_scenario) const {
    const auto refuse = [&](std::initializer_list<const char*> others, const char* why) {
      for (const char* key : others) {
        if (keys.has(key)) keys.fail(key, why);
      }
    };
    if (is_scenario) {
      refuse({"duration"}, "is for a plain job, and this one is a scenario. Write training.duration.");
      refuse({"save_every"}, "is for a plain job, and this one is a scenario. Write checkpoint.interval.");
      refuse({"trace"}, "cannot go with a scenario. Give each an entry of its own.");
      for (const char* key : {"recovery.spares", "recovery.repair"}) {
        if (keys.tree().at_path(key) != nullptr)
          keys.fail("recovery", "{} is the whole cluster's. Move it to the top of the file.", key);
      }
    } else if (keys.has("trace")) {
      refuse({"duration", "gpus", "every", "count"},
             "does not apply to a trace, whose rows say that. Remove it.");
    } else if (!keys.has("duration")) {
      keys.fail("",
                "does not say what the job does. Add a duration, a trace, or a scenario by base or model.");
    } else if (!keys.has("gpus")) {
      keys.fail_missing("gpus", "8");
    }
    const double gpus = entry.request.gpus;
    if ((gpus > 1 || is_scenario) && gpus != std::floor(gpus))
      keys.fail("gpus", "is not whole. Only a plain job can have a fraction, and only of one GPU. Round it.");
    if (entry.every && !entry.count && !cluster_.duration)
      keys.fail("every", "has no end. Add count, or simulation.duration.");
    if (entry.prefer > entry.within && keys.has("prefer"))
      keys.fail("prefer", "is wider than within. Narrow it, or remove it.");
  }

  void read_scenario_of(JobEntry& entry, const Section& keys, Tree tree) const {
    Scenario host;
    host.platform = cluster_.platform;
    host.failures = cluster_.failures;
    if (keys.has("gpus")) host.allotted_gpus = static_cast<int>(entry.request.gpus);
    // Such a job is named once it is planned, and does not stop the rest.
    if (entry.request.gpus > host.platform->fabric.gpu_count()) return;
    LoadedScenario loaded;
    try {
      loaded = read_tenant(
          settled(std::move(tree), keys.tree(), root_.tree().find("recovery"), keys.has("gpus")), host);
    } catch (const InputError& error) {
      throw error.met_in(keys.path_of(""), cures_under(keys.path_of(""), error.cures));
    }
    Reading& reading = loaded.reading;
    Scenario& scenario = entry.scenario.emplace(std::move(loaded.scenario));
    scenario.seed = cluster_.seed;
    if (std::exchange(scenario.main().job.layout.placement, Placement::packed) != Placement::packed)
      reading.warn(Concern::no_effect, "",
                   "parallelism.placement has no effect: the scheduler places the job.");
    if (keys.has("time_limit")) scenario.recovery.time_limit = entry.request.time_limit;
    entry.request.time_limit = scenario.recovery.time_limit.value_or(forever);
    scenario.recovery.queue_wait = {};
    // On a shared cluster, a job that lacks a node goes back to the queue for another.
    if (const auto policy = std::ranges::find(reading.settings, "recovery.policy", &Setting::key);
        policy->origin == Origin::assumed) {
      scenario.recovery.policy = ShortagePolicy::wait;
      policy->text = name_of(ShortagePolicy::wait);
    }
    add_reading(root_.reading(), reading, keys.path_of(""));
  }

  void read_history_of(JobEntry& entry, Section& keys, const std::string& queue) {
    const std::filesystem::path path = path_named_by(*keys.raw("trace"));
    if (std::error_code ignored; !std::filesystem::exists(path, ignored))
      keys.fail("trace", "there is no file {}. A path starts from the folder of the file that names it.",
                printable(path.string()));
    History history = read_history(read_text(path, limits::log_bytes), printable(path.string()),
                                   entry.request, queue, queues_);
    root_.reading().notes.push_back(
        fmt::format("{}: {}", printable(path.filename().string()), history.summary));
    entry.history = std::move(history.jobs);
    if (!history.has_dates && !history.counts_epoch) return;
    from_1970_.push_back(cluster_.entries.size() - 1);
    earliest_ = std::min(earliest_, std::ranges::min_element(entry.history, {}, &JobRequest::submit)->submit);
    counts_epoch_ = counts_epoch_ || history.counts_epoch;
  }

  Section& root_;
  Cluster& cluster_;
  QueueList queues_;
  std::vector<std::size_t> from_1970_;
  Seconds earliest_ = forever;
  bool counts_epoch_ = false;
};

}  // namespace

LoadedCluster read_cluster(const Tree& tree, const StockLoader& load_stock) {
  LoadedCluster loaded;
  Cluster& cluster = loaded.cluster;
  Section root(tree, "", loaded.reading);
  if (!root.has("jobs") && (root.has("model") || root.has("training")))
    root.fail("",
              "this is a scenario, not a cluster file. Give it to `trainsim run`, or name it as a job's base "
              "under jobs.");
  cluster.name = "cluster";
  root.read(cluster_keys(cluster)).finish();
  if (!root.has("platform")) root.fail_missing("platform", "{gpu: h100-sxm, nodes: 64}");
  cluster.platform =
      std::make_shared<const Platform>(read_platform(*root.raw("platform"), loaded.reading, load_stock));
  cluster.policy = read_scheduler(root, cluster.platform->fabric);
  cluster.failures = read_failures(root);
  share_out_job_mtbf(cluster.failures, *cluster.platform);
  cluster.recovery = read_recoveries(root).front();
  if (root.tree().at_path("recovery.queue_wait") != nullptr)
    loaded.reading.warn(Concern::no_effect, "recovery.queue_wait",
                        "recovery.queue_wait has no effect: the queue is simulated.");
  root.section("simulation").read(cluster_simulation_keys(cluster)).finish();
  EntryReader(root, cluster).read_all();
  return loaded;
}

}  // namespace trainsim
