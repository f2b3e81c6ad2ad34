#include "models/fabric/sample.hpp"

#include <set>
#include <utility>

namespace trainsim {

Sample::Sample(const Fabric& fabric, const Choice& choice) : has_(fabric.gpus.size()) {
  std::vector<int> parent(fabric.switches.size(), absent);
  for (const Trunk& trunk : fabric.trunks) parent[trunk.lower] = trunk.upper;
  std::vector<int> pod_of_gpu;
  pod_of_gpu.reserve(fabric.gpus.size());
  seats_.reserve(fabric.gpus.size());
  for (int gpu = 0; gpu < fabric.gpu_count(); ++gpu) {
    const GpuSite& site = fabric.gpus[gpu];
    const Nic& nic = fabric.nics[site.nic];
    int pod = nic.leaf;
    while (parent[pod] != absent && parent[parent[pod]] != absent) pod = parent[pod];
    pod_of_gpu.push_back(pod);
    const bool starts_node = gpu == 0 || fabric.gpus[gpu - 1].node != site.node;
    seats_.push_back({site.domain, starts_node ? nic.leaf : seats_.back().leaf,
                      starts_node ? pod : seats_.back().pod, nic.rail});
  }
  std::vector<bool> is_chosen(fabric.switches.size());
  std::vector<int> unchosen_in(fabric.switches.size());
  for (const Seat& seat : seats_) ++unchosen_in[seat.pod];
  int chosen = 0;
  for (std::size_t index = 0; index < choice.anchors.size(); ++index) {
    if (index >= choice.fewest_anchors && chosen >= choice.enough_gpus) break;
    const int pod = seats_[choice.anchors[index]].pod;
    is_chosen[pod] = true;
    chosen += std::exchange(unchosen_in[pod], 0);
  }
  // A domain goes in whole, with every pod that its rails reach and all who send through those.
  std::set<int> domains;
  const auto add_domains = [&](const auto& is_wanted) {
    for (int gpu = 0; gpu < fabric.gpu_count(); ++gpu) {
      if (is_wanted(gpu)) domains.insert(seats_[gpu].domain);
    }
    for (int gpu = 0; gpu < fabric.gpu_count(); ++gpu) has_[gpu] = domains.contains(seats_[gpu].domain);
  };
  add_domains([&](int gpu) { return is_chosen[seats_[gpu].pod]; });
  for (int gpu = 0; gpu < fabric.gpu_count(); ++gpu) {
    if (has_[gpu] && is_chosen[seats_[gpu].pod]) is_chosen[pod_of_gpu[gpu]] = true;
  }
  add_domains([&](int gpu) { return is_chosen[pod_of_gpu[gpu]]; });
}

}  // namespace trainsim
