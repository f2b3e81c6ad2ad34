#include "models/limits.hpp"
#include "sim/keys/tables.hpp"

namespace trainsim {
namespace {

constexpr int highest_priority = 1'000'000'000;

/// KAI writes no limit as -1.
double parse_gpu_share(std::string_view text) {
  if (trim(text) == "-1") return scheduling::unlimited;
  return word_or<double>("unlimited", between(parse_number, "0", "1e9"))(text).value_or(
      scheduling::unlimited);
}

}  // namespace

Keys cluster_keys(Cluster& cluster) {
  return {
      format_key(),
      {"name", cluster.name, any_text, unset("the file's"), "The name that results show for this cluster"},
      {"base", unset(), "Another cluster file, which this one starts from and changes"},
      {"platform", required("{gpu: h100-sxm, nodes: 64}"),
       "The cluster's hardware: a [blueprint or an XML platform](platform.md)"},
      {"scheduler", "slurm",
       "The scheduler: `slurm`, `kai`, `fifo` or `sjf`, or [a map](#scheduler) that changes one of them"},
      {"queues", unset("one for each name that a job gives"),
       "The [queues](#queues) that jobs wait in, each under its name"},
      {"jobs", required("{tuning: {gpus: 8, duration: 3h, count: 50}}"),
       "The [jobs](#jobs) that arrive, each kind under a name of your own"},
      {"failures", "typical",
       "The faults of the whole cluster, written as [in a scenario](scenario.md#failures). `job_mtbf` is "
       "that of a job that runs on every node"},
      {"recovery", "automated",
       "How every job recovers from a fault, written as [in a scenario](scenario.md#recovery). The jobs "
       "share the [spares](../models/cluster.md#faults-and-spares)"},
      {"simulation", unset(), "[The length, the seed and the number of trials](#simulation)"},
  };
}

Keys cluster_simulation_keys(Cluster& cluster) {
  return {
      {"duration", cluster.duration, between(parse_duration, "1s", "100y"), unset("until the last job ends"),
       "How long the cluster runs"},
      {"replicas", cluster.trials, whole(1, limits::trials), unset("1 to 20, fewer for more jobs"),
       "The number of trials, each of which has other arrivals and faults"},
      {"seed", cluster.seed, between(parse_count, "0", "9e15"), "1",
       "The seed of the random arrivals, durations and faults"},
  };
}

Keys scheduler_keys(scheduling::Policy& policy, bool has_racks) {
  const auto weights = [&] {
    const auto weight = between(parse_number, "0", "1e10");
    return Keys{{"age", policy.weights.age, weight, "0",
                 "The weight, in a job's priority, of the time that it has waited, up to 7 days"},
                {"size", policy.weights.size, weight, "0",
                 "The weight, in a job's priority, of its share of the cluster's GPUs"},
                {"fair_share", policy.weights.fair_share, weight, "0",
                 "The weight, in a job's priority, of its queue's rank in Slurm's Fair Tree, which follows "
                 "`weight` and past use"}};
  };
  return {
      {"base", unset("`slurm`"), "The scheduler that the other keys change"},
      {"order", policy.order, one_of<scheduling::Order>, "submit",
       "The order in which waiting jobs are tried: by `submit` time, `duration`, `priority` or `fair-share`"},
      {"weights", "", "Slurm's priority factors, for `order: priority`", weights},
      {"blocking", policy.blocking, parse_flag, "true",
       "Whether the first job that cannot start holds back all those after it"},
      {"backfill", policy.backfill, parse_flag, "false",
       "Whether later jobs may start ahead of their turn if they delay no earlier one"},
      {"backfill_depth", policy.backfill_depth, whole(1, 100'000), "500",
       "The number of waiting jobs that backfill looks at, as in Slurm's `bf_max_job_test`"},
      {"placement", policy.seating.placer, row_of(scheduling::placers()), has_racks ? "block" : "tree",
       "How nodes are chosen for a job: `binpack`, `spread`, `tree`, or `block`, which is the default where "
       "NVLink joins several nodes"},
      {"largest_block", policy.seating.largest_block, whole(1, 1 << 16), "1",
       "Under `block` placement, the number of racks in the largest block. It is a power of two"},
      {"fractions", policy.fractions, parse_flag, "false",
       "Whether jobs may share a GPU. If not, a job that asks for a fraction holds a whole one"},
      {"preemption", policy.preemption, one_of<scheduling::Preemption>, "none",
       "Which jobs of lower priority a waiting job may evict: `none`, those in `any-queue`, or those in its "
       "`own-queue`"},
      {"reclaim", policy.reclaim, parse_flag, "false",
       "Whether a queue that has less than its share may evict jobs of a queue that has more"},
      {"consolidation", policy.consolidation, parse_flag, "false",
       "Whether running jobs may be moved to make room for a waiting one"},
      {"preemptible_below", policy.preemptible_below, whole(-highest_priority, highest_priority),
       unset("any"), "Only jobs whose priority is below this can be evicted"},
      {"min_runtime", policy.min_runtime, any_duration, "0",
       "How long a job that has just started is safe from eviction"},
      {"requeue_delay", policy.requeue_delay, any_duration, "0",
       "How long a job that lost its nodes must wait before it may start again"},
  };
}

Keys queue_keys(scheduling::Queue& queue, std::string& parent) {
  return {
      {"quota", queue.quota, parse_gpu_share, "0",
       "The number of GPUs that the queue is sure to get under `kai`, or `unlimited`"},
      {"weight", queue.weight, between(parse_number, "0", "1e9"), "1",
       "The queue's share of the GPUs that the quotas leave over. Under `slurm`, it is the queue's fair "
       "share"},
      {"limit", queue.limit, parse_gpu_share, "unlimited",
       "The most GPUs that the queue's jobs may hold at once"},
      {"priority", queue.priority, whole(-highest_priority, highest_priority), "0",
       "A queue with a higher priority is served first. Under `slurm` its jobs also preempt"},
      {"parent", parent, any_text, unset(),
       "The queue that this one is a part of. Jobs go only in queues that have no children"},
  };
}

Keys entry_keys(JobEntry& entry, std::string& queue, std::string& history) {
  JobRequest& request = entry.request;
  return {
      Key("duration", entry.duration, parse_delay, unset(),
          "How long a plain job runs. `{median: 10min, p95: 6h}` is a lognormal spread")
          .listed(),
      {"trace", history, any_text, unset(), "A file with a [history of jobs](#histories) to replay"},
      {"gpus", request.gpus, between(parse_number, "0.001", "1e9"), unset("all, for a scenario"),
       "The number of GPUs that each job asks for. Below 1, it is a fraction of one GPU"},
      {"gpus_per_node", request.gpus_per_node, whole(1, 1024), unset("all"),
       "The most GPUs that the job uses on one node"},
      {"queue", queue, any_text, unset("`default`"),
       "The queue that the jobs wait in. In a history, it applies to the rows that name none"},
      {"priority", request.priority, whole(-highest_priority, highest_priority), "50",
       "A job with a higher priority starts first, and may preempt others"},
      {"preemptible", entry.is_preemptible, parse_flag, unset("by priority"),
       "Whether the job can be evicted or moved"},
      {"submit", request.submit, any_duration, "0",
       "The time at which the job arrives, or at which the arrivals begin"},
      {"every", entry.every, between(parse_duration, "1ms", "100y"), unset(),
       "The mean time between arrivals, which come at random"},
      {"count", entry.count, whole(0, limits::jobs), unset("1, or with `every` no end"),
       "The number of jobs that arrive"},
      {"time_limit", request.time_limit, between(parse_duration, "1s", "100y"), unset(),
       "The job's time limit, which backfill plans with. At the limit a plain job is killed, and a "
       "scenario's job saves and queues again"},
      {"save_every", entry.save_every, between(parse_duration, "1s", "100y"), unset("never"),
       "How often a plain job saves. If it is stopped, it goes on from its last save"},
      {"within", entry.within, one_of<scheduling::Level>, unset(),
       "Makes the job wait until one `node`, `domain`, `leaf` or `pod` can hold all of it"},
      {"prefer", entry.prefer, one_of<scheduling::Level>, unset(),
       "Puts the job in one `node`, `domain`, `leaf` or `pod` if there is room, but never makes it wait"},
      {"segment", entry.segment, whole(1, limits::gpus),
       unset("under `block`, a scenario's largest tight group"),
       "The number of the job's nodes that must share one block"},
  };
}

}  // namespace trainsim
