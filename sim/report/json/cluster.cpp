#include "sim/report/json/writers.hpp"

namespace trainsim {
namespace {

Json waits_by_cause(const JobTally& tally) {
  Waits each;
  for (const WaitCause cause : all_of<WaitCause>()) each[cause] = tally.each(tally.waits[cause]);
  return each;
}

Json json_of_entry(const JobEntry& entry, const EntryFigures& figures) {
  Json json{{"name", entry.name},
            {"count", figures.jobs},
            {"completed", figures.completed},
            {"timed_out", figures.timed_out},
            {"given_up", figures.given_up},
            {"still_waiting", figures.still_waiting},
            {"never_placed", figures.never_placed * entry.count.value_or(1)},
            {"preemptions", figures.preemptions},
            {"wait_s", figures.mean_wait()},
            {"wait_by_cause_s", waits_by_cause(figures)},
            {"first_wait_s", figures.each(figures.first_wait)},
            {"recorded_wait_s", or_null(figures.recorded_wait)},
            {"completion_s", figures.completion / figures.completed}};
  if (figures.packed_step)
    json.update({{"step_time_s", or_null(figures.step())},
                 {"step_time_alone_s", or_null(figures.step_alone())},
                 {"step_time_packed_s", *figures.packed_step},
                 {"goodput", or_null(figures.goodput())}});
  return json;
}

Json json_of_variant(const ClusterOutcome& outcome) {
  const Cluster& cluster = *outcome.cluster;
  Json json = new_object(outcome);
  json["name"] = outcome.name;
  json["cluster"] = {{"scheduler", cluster.policy.name},
                     {"gpus", outcome.gpus},
                     {"duration_s", outcome.span},
                     {"replicas", outcome.trials},
                     {"allocation", outcome.allocation},
                     {"goodput", outcome.goodput},
                     {"wait_s", outcome.wait},
                     {"completion_s", or_null(outcome.completion)},
                     {"preemptions", outcome.all.preemptions},
                     {"faults", outcome.faults},
                     {"breakdown_gpu_s", outcome.gpu_time},
                     {"wait_by_cause_s", waits_by_cause(outcome.all)}};
  json["queues"] = json["waits_by_size"] = Json::array();
  for (std::size_t index = 0; const JobTally& queue : outcome.queues)
    json["queues"].push_back({{"name", cluster.queues[index++].name},
                              {"mean_gpus", queue.held / outcome.span},
                              {"wait_s", queue.mean_wait()},
                              {"preemptions", queue.preemptions}});
  for (std::size_t index = 0; const EntryFigures& figures : outcome.entries)
    json["jobs"].push_back(json_of_entry(cluster.entries[index++], figures));
  for (const WaitsBySize& size : outcome.by_size)
    json["waits_by_size"].push_back({{"fewest_gpus", size.fewest_gpus},
                                     {"most_gpus", size.most_gpus},
                                     {"count", size.jobs},
                                     {"wait_s", size.simulated},
                                     {"recorded_wait_s", or_null(size.recorded)}});
  return json;
}

}  // namespace

Json json_of(const ClusterResult& result) {
  Json json;
  for (const ClusterOutcome& outcome : result.variants) json["results"].push_back(json_of_variant(outcome));
  return json;
}

}  // namespace trainsim
