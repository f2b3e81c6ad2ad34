#include "sim/cluster/cluster_trials.hpp"

#include "sim/cluster/fault_actors.hpp"
#include "sim/cluster/plain_jobs.hpp"
#include "sim/cluster/training_jobs.hpp"

namespace trainsim {

std::vector<ClusterTrial> simulate_cluster(const ClusterSetup& setup, int first, int end, bool keeps_attempts,
                                           const std::function<void(double)>& on_progress) {
  PlacedSteps steps(setup);
  engine::Simulation simulation;
  std::vector<ClusterTrial> trials;
  for (int trial = first; trial < end; ++trial) {
    ClusterTrial& tally = trials.emplace_back();
    engine::Clock clock(simulation, setup.cluster->duration.value_or(longest_run));
    SchedulerActor scheduler(setup, clock, tally, trial == 0, keeps_attempts);
    PlainJobs plain(setup, clock, scheduler, tally.gpu_time, trial);
    TrainingJobs training(setup, clock, scheduler, tally, steps, trial);
    const FaultActors faults(setup, clock, scheduler, tally.faults, trial);
    engine::Clock::Alarm alarm(arrival_rank);
    clock.spawn("arrivals", alarm, [&] {
      const std::vector<Arrival> arrivals = draw_arrivals(setup, trial);
      for (double arrived = 0; const Arrival& arrival : arrivals) {
        clock.sleep_until(alarm, arrival.submit);
        scheduler.submit(arrival,
                         setup.entries[arrival.entry].training ? static_cast<Runner&>(training) : plain);
        on_progress((trial - first + (++arrived - scheduler.jobs_left()) / std::ssize(arrivals)) /
                    (end - first));
      }
      scheduler.expect_no_more();
    });
    clock.run();
    scheduler.close_books();
  }
  on_progress(1);
  return trials;
}

}  // namespace trainsim
