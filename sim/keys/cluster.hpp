#pragma once

#include "models/cluster.hpp"
#include "sim/keys/key.hpp"
// Every key of a cluster file that a scenario lacks.

namespace trainsim {

Keys cluster_keys(Cluster& cluster, int& format);
Keys cluster_simulation_keys(Cluster& cluster);
/// `has_racks` is whether an NVLink domain has several nodes.
Keys scheduler_keys(scheduling::Policy& policy, bool has_racks);
Keys queue_keys(scheduling::Queue& queue, std::string& parent);
Keys entry_keys(JobEntry& entry, std::string& queue, std::string& history);

}  // namespace trainsim
