#include "models/reliability/transfer_times.hpp"

namespace trainsim {
namespace {

// Published asynchronous saves block for 0.3 to 0.8 s even with tiny shards.
constexpr Seconds shared_barrier{0.5};
// The other stores have no plan to make first. An assumption.
constexpr Seconds nearby_barrier{0.05};

// Fitted to published saves and loads; docs/accuracy.md has them.
constexpr Seconds coordination_per_doubling{14};
constexpr double ranks_that_coordinate_freely = 48;

}  // namespace

TransferTimes TransferTimes::with_software_slower_by(double factor) const {
  return {snapshot * factor, writing + (durable - writing) * factor, reading + (load - reading) * factor,
          writing, reading};
}

Seconds coordination_time(const CheckpointPolicy& policy, int ranks) {
  return policy.coordination.value_or(coordination_per_doubling *
                                      std::log2(1 + ranks / ranks_that_coordinate_freely));
}

TransferTimes transfer_times(Store store, const CheckpointPolicy& policy, const Platform& platform,
                             const Fleet& fleet, Bytes size) {
  const Storage& storage = platform.storage;
  const Bytes of_gpu = size / fleet.gpus;
  const Bytes of_node = size / fleet.nodes();
  const Seconds copy = of_gpu / std::min(policy.copy_rate, platform.gpu.host_bandwidth);
  const Seconds over_link = of_node / storage.node_bandwidth;
  if (store == Store::shared) {
    // Every rank opens a file at the same moment, and the metadata server takes them in turn.
    const Seconds planning =
        coordination_time(policy, fleet.gpus) + Seconds(fleet.gpus / storage.file_creates_per_s);
    const Seconds writing = std::max(size / storage.write_bandwidth, over_link);
    const Seconds reading = std::max(size / storage.read_bandwidth, over_link);
    const Seconds snapshot = shared_barrier + copy;
    return {snapshot, snapshot + planning + of_gpu / policy.write_rate + writing,
            shared_barrier + planning + reading + std::max(copy, of_gpu / policy.read_rate), writing,
            reading};
  }
  const int copies = policy.stores[store].copies;
  const Seconds on_disk = store == Store::local ? of_node / storage.local_bandwidth : Seconds();
  const Seconds writing = over_link * (copies - 1) + on_disk * copies;
  // A replaced node fetches its shard from a peer.
  const Seconds reading = on_disk + (copies > 1 ? over_link : Seconds());
  const Seconds snapshot = nearby_barrier + copy;
  return {snapshot, snapshot + writing, reading + snapshot, writing, reading};
}

}  // namespace trainsim
