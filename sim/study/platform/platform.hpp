#pragma once

#include "sim/study/study.hpp"

namespace trainsim {

struct PlatformResult : Remarks {
  std::string gpu;
  int gpus, nodes, domains, nics;
  BillOfMaterials parts;
  Dollars network_price;
  std::vector<std::string> placeholder_prices{};
};

/// `trainsim platform` and `trainsim import`: the bill of materials.
PlatformResult platform_study(const Platform& platform, const Reading& reading);

}  // namespace trainsim
