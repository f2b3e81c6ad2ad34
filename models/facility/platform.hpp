#pragma once

#include <optional>

#include "models/fabric/bill_of_materials.hpp"
#include "models/fabric/state.hpp"
#include "models/hardware/gpu.hpp"

namespace trainsim {

struct Storage {
  Bandwidth write_bandwidth;
  Bandwidth read_bandwidth;
  Bytes capacity;  ///< 0 if it is rented with the GPUs.
  double file_creates_per_s = 0;
  Bandwidth node_bandwidth;   ///< A node's link to the storage network.
  Bandwidth local_bandwidth;  ///< A node's own disks.
  /// Whether the user gave the bandwidth. A measured time overrules one that is only assumed.
  bool has_write_rating = false, has_read_rating = false;
};

struct PowerRatings {
  Watts node;
  Watts per_switch;
  Watts per_transceiver;
  Watts storage;  ///< For each GB/s.
  double pue = 1;
  int nodes_per_rack = 1;
  std::optional<Watts> limit;
};

struct Prices {
  std::optional<Dollars> gpu_hour;  ///< Set when renting.
  Dollars kwh;
  Dollars node;  ///< With its NICs, unless they have a price of their own.
  std::optional<Dollars> per_nic;
  bool is_node_quoted = false;
  Dollars per_switch;
  Dollars per_transceiver;
  std::optional<Dollars> per_uplink_transceiver;
  Dollars per_cable;
  Dollars per_copper_cable;
  Dollars per_long_haul_link;
  Dollars storage;  ///< For each GB/s.
  Dollars per_terabyte;
  Dollars storage_rent;  ///< For a TiB, a month.
  Dollars per_storage_switch;
  Dollars per_storage_cable;
  Seconds life;
  Dollars facility;    ///< For a kW of IT power, a month.
  double capital = 0;  ///< Interest, a year.
  double support = 0;  ///< Of the price, a year.
};

struct Platform {
  Gpu gpu;
  Fabric fabric;
  FabricState state;
  NetworkSettings network;
  Bytes host_memory;  ///< Of a node.
  Storage storage;
  PowerRatings power;
  Prices prices;
  /// A stock SimGrid platform, whose routes SimGrid has to find; `fabric` then has only GPUs and links.
  std::string stock_xml;

  BillOfMaterials parts() const { return bill_of_materials(fabric, network); }
};

}  // namespace trainsim
