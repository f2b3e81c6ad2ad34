#pragma once

#include <optional>

#include "models/fabric/bill_of_materials.hpp"
#include "models/hardware/gpu.hpp"

namespace trainsim {

struct Storage {
  Bandwidth write_bandwidth;
  Bandwidth read_bandwidth;
  double file_creates_per_s = 0;
  Bandwidth node_bandwidth;   ///< A node's link to the storage network.
  Bandwidth local_bandwidth;  ///< A node's own disks.
};

struct PowerRatings {
  Watts node;
  Watts per_switch;
  Watts per_transceiver;
  double pue = 1;
  int nodes_per_rack = 1;
  std::optional<Watts> limit;
};

struct Prices {
  std::optional<Dollars> gpu_hour;  ///< Set when renting.
  Dollars kwh;
  Dollars node;
  Dollars per_switch;
  Dollars per_transceiver;
  Dollars per_cable;
  Seconds life;
};

struct Platform {
  Gpu gpu;
  Fabric fabric;
  NetworkSettings network;
  Storage storage;
  PowerRatings power;
  Prices prices;
  /// A stock SimGrid platform, whose routes SimGrid has to find; `fabric` then has only GPUs and links.
  std::string stock_xml;

  BillOfMaterials parts() const { return bill_of_materials(fabric, network.switch_radix); }
};

}  // namespace trainsim
