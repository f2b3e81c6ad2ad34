#pragma once

#include "models/scenario.hpp"
#include "models/scheduling/policy.hpp"

namespace trainsim {

/// One job, as a user's history has it or as an entry describes each of its own.
struct JobRequest {
  std::string id{};
  Seconds submit{};
  double gpus = 0;
  Seconds duration{};
  Seconds time_limit = forever;
  std::optional<Seconds> recorded_wait{};
  int gpus_per_node = 0;  ///< 0 for as many as a node has.
  int queue = 0;
  int priority = 0;
};

/// One key of `jobs`: a scenario, a plain duration or a history.
struct JobEntry {
  std::string name;
  std::optional<Scenario> scenario;
  std::vector<JobRequest> history;
  JobRequest request;  ///< For a history, what its rows leave out.
  Delay duration;
  Seconds save_every = forever;
  std::optional<Seconds> every;
  std::optional<int> count;
  std::optional<bool> is_preemptible;
  scheduling::Level within = scheduling::Level::cluster;
  scheduling::Level prefer = scheduling::Level::cluster;
  std::optional<int> segment;

  std::span<const JobRequest> requests() const { return history.empty() ? std::span(&request, 1) : history; }
};

struct Cluster {
  std::string name;
  std::shared_ptr<const Platform> platform;
  scheduling::Policy policy;
  scheduling::Queues queues;
  std::vector<JobEntry> entries;
  Failures failures;
  Recovery recovery;
  std::optional<Seconds> duration;
  std::optional<int> trials;
  std::uint64_t seed = 1;
  Seconds origin;  ///< What a history that counts from 1970 calls the start.
};

struct LoadedCluster {
  Cluster cluster;
  Reading reading;
};

}  // namespace trainsim
