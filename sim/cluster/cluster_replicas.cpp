#include "sim/cluster/cluster_replicas.hpp"

#include "sim/cluster/fault_actors.hpp"
#include "sim/cluster/plain_jobs.hpp"
#include "sim/cluster/training_jobs.hpp"

namespace trainsim {

std::vector<ClusterReplica> simulate_cluster(const ClusterPlan& plan, int first, int end, bool keeps_attempts,
                                             const std::function<void(double)>& on_progress) {
  PlacedSteps steps(plan);
  engine::Simulation simulation;
  std::vector<ClusterReplica> replicas;
  for (int replica = first; replica < end; ++replica) {
    ClusterReplica& tally = replicas.emplace_back();
    engine::Clock clock(simulation, plan.cluster->duration.value_or(longest_run));
    SchedulerActor scheduler(plan, clock, tally, replica == 0, keeps_attempts);
    PlainJobs plain(plan, clock, scheduler, tally.gpu_time, replica);
    TrainingJobs training(plan, clock, scheduler, tally, steps, replica);
    const FaultActors faults(plan, clock, scheduler, tally.faults, replica);
    engine::Clock::Alarm alarm(arrival_rank);
    clock.spawn("arrivals", alarm, [&] {
      const std::vector<Arrival> arrivals = draw_arrivals(plan, replica);
      for (double arrived = 0; const Arrival& arrival : arrivals) {
        clock.sleep_until(alarm, arrival.submit);
        scheduler.submit(arrival,
                         plan.entries[arrival.entry].training ? static_cast<Runner&>(training) : plain);
        on_progress((replica - first + (++arrived - scheduler.jobs_left()) / std::ssize(arrivals)) /
                    (end - first));
      }
      scheduler.expect_no_more();
    });
    clock.run();
    scheduler.close_books();
  }
  on_progress(1);
  return replicas;
}

}  // namespace trainsim
