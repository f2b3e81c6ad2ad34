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
      {"name", cluster.name, any_text, unset("the file's"), "Shown in results"},
      {"base", unset(), "A cluster file that this one changes"},
      {"platform", required("{gpu: h100-sxm, nodes: 64}"), "A [blueprint or an XML platform](platform.md)"},
      {"scheduler", "slurm", "Or `kai`, `fifo` or `sjf`; or [a map](#scheduler) that changes one"},
      {"queues", unset("one for each name that a job gives"), "A map of [queues](#queues), by name"},
      {"jobs", required("{tuning: {gpus: 8, duration: 3h, count: 50}}"),
       "A map of [jobs](#jobs), by any name"},
      {"failures", "typical",
       "As [in a scenario](scenario.md#failures). `job_mtbf` is that of a job on every node"},
      {"recovery", "automated",
       "As [in a scenario](scenario.md#recovery), for every job. See "
       "[spares](../models/cluster.md#faults-and-spares)"},
      {"simulation", unset(), "[Length, seed and trials](#simulation)"},
  };
}

Keys cluster_simulation_keys(Cluster& cluster) {
  return {
      {"duration", cluster.duration, between(parse_duration, "1s", "100y"), unset("until the last job ends"),
       "How long the cluster runs"},
      {"replicas", cluster.trials, whole(1, limits::trials), unset("1 to 20, fewer for more jobs"),
       "Repeats, with other arrivals and faults"},
      {"seed", cluster.seed, between(parse_count, "0", "9e15"), "1", "For arrivals, durations and faults"},
  };
}

Keys scheduler_keys(scheduling::Policy& policy, bool has_racks) {
  const auto weights = [&] {
    const auto weight = between(parse_number, "0", "1e10");
    return Keys{{"age", policy.weights.age, weight, "0", "Of the time in line, up to 7 days"},
                {"size", policy.weights.size, weight, "0", "Of the job's share of the GPUs"},
                {"fair_share", policy.weights.fair_share, weight, "0",
                 "Of its queue's rank in Fair Tree, by `weight` and past use"}};
  };
  return {
      {"base", unset("`slurm`"), "The scheduler that the other keys change"},
      {"order", policy.order, one_of<scheduling::Order>, "submit",
       "`submit`, `duration`, `priority` or `fair-share`"},
      {"weights", "", "Slurm's priority factors, for `order: priority`", weights},
      {"blocking", policy.blocking, parse_flag, "true",
       "The first job that cannot start holds back the rest"},
      {"backfill", policy.backfill, parse_flag, "false",
       "Later jobs start only if they delay no earlier one"},
      {"backfill_depth", policy.backfill_depth, whole(1, 100'000), "500",
       "Jobs that it looks at (Slurm's `bf_max_job_test`)"},
      {"placement", policy.seating.placer, row_of(scheduling::placers()), has_racks ? "block" : "tree",
       "`binpack`, `spread`, `tree`, or `block`, which is the default where NVLink joins nodes"},
      {"largest_block", policy.seating.largest_block, whole(1, 1 << 16), "1",
       "For `block`: the racks in the largest block, a power of two"},
      {"fractions", policy.fractions, parse_flag, "false",
       "Jobs may share a GPU. Otherwise a fraction holds a whole one"},
      {"preemption", policy.preemption, one_of<scheduling::Preemption>, "none",
       "Of lower priorities: `none`, `any-queue` or `own-queue`"},
      {"reclaim", policy.reclaim, parse_flag, "false", "A queue below its share takes from one above"},
      {"consolidation", policy.consolidation, parse_flag, "false", "Jobs are moved to make room"},
      {"preemptible_below", policy.preemptible_below, whole(-highest_priority, highest_priority),
       unset("any"), "The priority from which jobs are safe"},
      {"min_runtime", policy.min_runtime, any_duration, "0", "Protects a job that has just started"},
      {"requeue_delay", policy.requeue_delay, any_duration, "0",
       "Until a job that lost its nodes may start again"},
  };
}

Keys queue_keys(scheduling::Queue& queue, std::string& parent) {
  return {
      {"quota", queue.quota, parse_gpu_share, "0", "GPUs that it is sure of under `kai`, or `unlimited`"},
      {"weight", queue.weight, between(parse_number, "0", "1e9"), "1",
       "Its share of the rest; under `slurm`, its fair share"},
      {"limit", queue.limit, parse_gpu_share, "unlimited", "GPUs that it never exceeds"},
      {"priority", queue.priority, whole(-highest_priority, highest_priority), "0",
       "Higher goes first. Under `slurm` it also preempts"},
      {"parent", parent, any_text, unset(), "Another queue. Jobs go only in queues with no children"},
  };
}

Keys entry_keys(JobEntry& entry, std::string& queue, std::string& history) {
  JobRequest& request = entry.request;
  return {
      Key("duration", entry.duration, parse_delay, unset(),
          "Of a plain job. `{median: 10min, p95: 6h}` is a lognormal spread")
          .listed(),
      {"trace", history, any_text, unset(), "A [history of jobs](#histories)"},
      {"gpus", request.gpus, between(parse_number, "0.001", "1e9"), unset("all, for a scenario"),
       "Below 1, a fraction of one"},
      {"gpus_per_node", request.gpus_per_node, whole(1, 1024), unset("all"), "The most on one node"},
      {"queue", queue, any_text, unset("`default`"), "For a history, that of the rows that name none"},
      {"priority", request.priority, whole(-highest_priority, highest_priority), "50",
       "Higher goes first, and preempts"},
      {"preemptible", entry.is_preemptible, parse_flag, unset("by priority"),
       "Whether it can be evicted or moved"},
      {"submit", request.submit, any_duration, "0", "When it arrives, or when arrivals begin"},
      {"every", entry.every, between(parse_duration, "1ms", "100y"), unset(),
       "The mean gap between Poisson arrivals"},
      {"count", entry.count, whole(0, limits::jobs), unset("1, or with `every` no end"), "How many"},
      {"time_limit", request.time_limit, between(parse_duration, "1s", "100y"), unset(),
       "What backfill expects. There a plain job is killed, and a scenario saves and queues anew"},
      {"save_every", entry.save_every, between(parse_duration, "1s", "100y"), unset("never"),
       "A plain job that is stopped goes on from its last save"},
      {"within", entry.within, one_of<scheduling::Level>, unset(),
       "`node`, `domain`, `leaf` or `pod`: it waits until one holds all of it"},
      {"prefer", entry.prefer, one_of<scheduling::Level>, unset(), "The same, but it never waits"},
      {"segment", entry.segment, whole(1, limits::gpus),
       unset("under `block`, a scenario's largest tight group"), "Nodes that must share a block"},
  };
}

}  // namespace trainsim
