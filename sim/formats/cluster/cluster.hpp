#pragma once

#include "models/cluster.hpp"
#include "sim/formats/platform/platform.hpp"

namespace trainsim {

LoadedCluster read_cluster(const Tree& tree, const StockLoader& load_stock);

}  // namespace trainsim
