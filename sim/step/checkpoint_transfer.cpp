#include "sim/step/checkpoint_transfer.hpp"

#include <algorithm>

#include "sim/engine/simulation.hpp"

namespace trainsim {
namespace {

// Nodes are folded into this many writers, which reach the metadata server one after another.
constexpr int most_writers = 16;
// Agreeing on a plan and a manifest. Published asynchronous saves block for 0.6 to 0.8 s even with tiny
// shards.
constexpr Seconds shared_coordination{0.5};
// The other tiers only need a barrier. An assumption.
constexpr Seconds nearby_coordination{0.05};

/// Each writer has a flow for each of these, counted in one node's gigabytes.
enum class Path { gpu_to_host, to_peer, local_disk, store_write, store_read };
constexpr int paths = 5;

class Writers {
 public:
  Writers(const Platform& platform, Bytes size, int gpus, int nodes)
      : count_(std::min(nodes, most_writers)),
        shard_(size / nodes),
        metadata_turn_(Seconds(1.0 * gpus / count_ / platform.storage.file_creates_per_s)) {
    const Storage& storage = platform.storage;
    Constraints constraints;
    const auto add = [&](Bandwidth bandwidth) {
      constraints.capacities.push_back(bandwidth / gigabyte_per_second);
      return static_cast<int>(constraints.capacities.size()) - 1;
    };
    const int store_in = add(storage.write_bandwidth * count_ / nodes);
    const int store_out = add(storage.read_bandwidth * count_ / nodes);
    for (int writer = 0; writer < count_; ++writer) {
      const int uplink = add(storage.node_bandwidth);
      constraints.routes.insert(constraints.routes.end(), {{add(platform.gpu.host_bandwidth * gpus / nodes)},
                                                           {uplink},
                                                           {add(storage.local_bandwidth)},
                                                           {uplink, store_in},
                                                           {store_out, uplink}});
    }
    simulation_.set_network(constraints);
  }

  TransferTimes time(Store store, int copies) {
    const Seconds coordination = store == Store::shared ? shared_coordination : nearby_coordination;
    TransferTimes times;
    times.snapshot = coordination + all([&](int writer) { move(writer, Path::gpu_to_host); });
    times.durable = times.snapshot + all([&](int writer) { write(writer, store, copies); });
    times.load = coordination + all([&](int writer) { read(writer, store, copies); });
    return times;
  }

 private:
  template <class Life>
  Seconds all(Life life) {
    const Seconds start = engine::now();
    for (int writer = 0; writer < count_; ++writer)
      simulation_.spawn("checkpoint writer", [=] { life(writer); });
    simulation_.run();
    return engine::now() - start;
  }

  void move(int writer, Path path, int shards = 1) const {
    simulation_.transfer(writer * paths + static_cast<int>(path), shard_ * shards / gigabyte_per_second);
  }

  /// Every rank opens a file at the same moment, and the metadata server takes them in turn.
  void open_files(int writer) const { engine::sleep_for(metadata_turn_ * (writer + 1)); }

  void write(int writer, Store store, int copies) const {
    if (store == Store::shared) {
      open_files(writer);
      return move(writer, Path::store_write);
    }
    move(writer, Path::to_peer, copies - 1);
    if (store == Store::local) move(writer, Path::local_disk, copies);
  }

  void read(int writer, Store store, int copies) const {
    if (store == Store::shared) {
      open_files(writer);
      move(writer, Path::store_read);
    }
    if (store == Store::local) move(writer, Path::local_disk);
    // A replaced node fetches its shard from a peer.
    if (store != Store::shared && copies > 1) move(writer, Path::to_peer);
    move(writer, Path::gpu_to_host);
  }

  engine::Simulation simulation_;
  int count_;
  Bytes shard_;
  Seconds metadata_turn_;
};

}  // namespace

PerEnum<Store, TransferTimes> simulate_checkpoint(const Platform& platform, const CheckpointPolicy& policy,
                                                  Bytes size, int gpus, int nodes) {
  Writers writers(platform, size, gpus, nodes);
  PerEnum<Store, TransferTimes> times;
  for (const Store store : all_of<Store>()) times[store] = writers.time(store, policy.tiers[store].copies);
  return times;
}

}  // namespace trainsim
