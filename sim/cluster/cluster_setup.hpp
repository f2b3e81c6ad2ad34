#pragma once

#include "models/cluster.hpp"
#include "sim/run/run_setup.hpp"

namespace trainsim {

/// A scenario job as it would run alone, packed on healthy nodes.
struct TrainingSetup {
  Scenario scenario;
  FaultSetup faults;  ///< Its last cause is an eviction.
  JobSetup job;
  Seconds step;            ///< The main phase's...
  Seconds simulated_step;  ///< ...and what that would be if it were not measured.
  SaveCycle save;
  Seconds at_store;  ///< One save, at the shared store's whole bandwidth...
  Seconds at_nodes;  ///< ...and at that of the job's links to it.
};

struct EntrySetup {
  std::vector<int> kinds;  ///< Of each request. Absent if it can never be placed.
  std::optional<TrainingSetup> training{};
};

struct ClusterSetup {
  const Cluster* cluster = nullptr;
  scheduling::Policy policy;
  scheduling::FloorMap floor;   ///< Without the spares.
  std::vector<int> first_gpus;  ///< Of each of its nodes, on the platform.
  int gpus = 0;
  int spare_gpus = 0;
  FaultSetup faults;  ///< Without those that befall a job as a whole.
  std::vector<scheduling::JobKind> kinds;
  std::vector<EntrySetup> entries;
};

struct Arrival {
  Seconds submit;
  Seconds duration;
  int entry;
  int index;  ///< Among the entry's jobs.
};

/// In order of time. They depend on nothing but the entries and the seed, so variants meet the same.
std::vector<Arrival> draw_arrivals(const ClusterSetup& setup, int trial);

/// Which of the entry's requests it is.
inline int request_of(const Cluster& cluster, const Arrival& arrival) {
  return cluster.entries[arrival.entry].history.empty() ? 0 : arrival.index;
}

}  // namespace trainsim
