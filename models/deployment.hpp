#pragma once

#include <memory>

#include "models/facility/platform.hpp"
#include "models/training/job.hpp"
#include "models/training/step_graph.hpp"

namespace trainsim {

/// A job on a platform: all that one step depends on.
struct Deployment {
  std::string name;  ///< The scenario's, for messages.
  std::shared_ptr<const Platform> platform;
  Job job;
  int allotted_gpus = 0;
  int reserved_per_domain = 0;  ///< GPUs of each NVLink domain that stand by.
  std::uint64_t seed = 1;
  bool fold = true;

  /// By the trainer.
  int usable_gpus() const {
    return std::min(allotted_gpus, trainsim::usable_gpus(platform->fabric, reserved_per_domain)) -
           job.layout.engines.own_gpus;
  }
  /// Where an expert group is cut unevenly between NVLink domains, its smallest part sets the pace.
  Blocks blocks() const {
    const int group = job.layout.expert * job.layout.expert_tensor;
    const bool is_placed = group > 1 && job.layout.gpus() <= usable_gpus();
    return job.blocks(platform->gpu, is_placed ? smallest_part(platform->fabric, place_trainer(), group)
                                               : platform->fabric.largest_domain());
  }
  /// Runs of ranks that talk a lot.
  std::vector<int> tight_groups() const {
    const Layout& layout = job.layout;
    if (const StepGraph* graph = job.work().graph()) return graph->tight_groups;
    std::vector<int> groups{layout.tensor, layout.tensor * layout.context,
                            layout.expert * layout.expert_tensor};
    if (!layout.engines.are_apart()) groups.push_back(layout.engines.size());
    // The gaps that such a group would leave in each node would go to the engines, and cut those up.
    const int node = platform->fabric.gpus_per_node();
    std::erase_if(groups, [&](int group) {
      return layout.engines.are_apart() && group > 0 && node % group != 0 && group % node != 0;
    });
    return groups;
  }
  PlacementRequest placement() const {
    const Layout& layout = job.layout;
    const Axis cut = layout.across_sites == AcrossSites::data ? Axis::data : Axis::pipeline;
    return {layout.gpus(),      layout.placement,  seed, reserved_per_domain, tight_groups(),
            layout.stride(cut), layout.degree(cut)};
  }
  /// The GPU of each rank.
  std::vector<int> place_trainer() const { return place_ranks(platform->fabric, placement()); }
  /// Those, and then the GPUs that only generate.
  std::vector<int> place() const {
    const EngineLayout& engines = job.layout.engines;
    return with_more_gpus(platform->fabric, place_trainer(), engines.own_gpus, engines.size(),
                          reserved_per_domain);
  }
  Interconnect interconnect() const {
    return describe_interconnect(platform->gpu, platform->network, platform->fabric);
  }
};

}  // namespace trainsim
