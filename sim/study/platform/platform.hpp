#pragma once

#include "models/facility/bill.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

struct PlatformResult : Remarks {
  std::string gpu;
  int gpus, nodes, domains, nics;
  BillOfMaterials parts;
  Bill bill;
  Watts peak_facility;
  std::vector<std::string> placeholder_prices{};

  bool is_placeholder(const BillItem& item) const {
    return std::ranges::count(placeholder_prices, item.whole_key()) > 0;
  }
};

/// `trainsim platform` and `trainsim import`: the bill of materials.
PlatformResult platform_study(const Platform& platform, const Reading& reading);

}  // namespace trainsim
