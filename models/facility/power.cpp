#include "models/facility/power.hpp"

#include <algorithm>

namespace trainsim {

PowerModel::PowerModel(const Platform& platform, const BillOfMaterials& parts, int nodes, int working_gpus)
    : network_(platform.power.per_switch * parts.switches() +
               platform.power.per_transceiver * parts.transceivers()) {
  const Gpu& gpu = platform.gpu;
  const int gpus_per_node = platform.fabric.gpus_per_node();
  // A node rated below its GPUs' sum must be capping them.
  const double cap = std::min(1.0, platform.power.node / (gpu.max_power * gpus_per_node));
  const Watts gpu_range = (gpu.max_power - gpu.idle_power) * cap;
  idle_ = network_ + (platform.power.node - gpu_range * gpus_per_node) * nodes;
  range_ = gpu_range * working_gpus;
}

}  // namespace trainsim
