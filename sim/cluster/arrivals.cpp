#include "models/limits.hpp"
#include "sim/cluster/cluster_setup.hpp"

namespace trainsim {

std::vector<Arrival> draw_arrivals(const ClusterSetup& setup, int trial) {
  const Cluster& cluster = *setup.cluster;
  const Seconds end = cluster.duration.value_or(longest_run);
  std::vector<Arrival> arrivals;
  for (int number = 0; number < std::ssize(cluster.entries); ++number) {
    const JobEntry& entry = cluster.entries[number];
    const EntrySetup& planned = setup.entries[number];
    RandomStream random(mix(mix(cluster.seed, trial), entry.name));
    const int count = entry.history.empty() ? entry.count.value_or(entry.every ? limits::jobs : 1)
                                            : static_cast<int>(entry.history.size());
    Seconds submit = entry.request.submit;
    for (int index = 0; index < count && submit < end; ++index) {
      if (entry.every) submit += *entry.every * -std::log1p(-random.uniform());
      Arrival arrival{submit, {}, number, index};
      if (entry.history.empty()) {
        arrival.duration =
            planned.training ? planned.training->job.ideal_length() : entry.duration.draw(random);
      } else {
        arrival.submit += entry.history[index].submit;
        arrival.duration = entry.history[index].duration;
      }
      if (arrival.submit < end && planned.kinds[request_of(cluster, arrival)] != absent)
        arrivals.push_back(arrival);
    }
  }
  std::ranges::stable_sort(arrivals, {}, &Arrival::submit);
  return arrivals;
}

}  // namespace trainsim
