#include "sim/study/platform/platform.hpp"

#include "models/facility/cost.hpp"

namespace trainsim {

PlatformResult platform_study(const Platform& platform, const Reading& reading) {
  const Fabric& fabric = platform.fabric;
  const BillOfMaterials parts = platform.parts();
  PlatformResult result{Remarks(reading),
                        platform.gpu.name,
                        fabric.gpu_count(),
                        fabric.node_count(),
                        static_cast<int>(fabric.gpus_by_domain().size()),
                        static_cast<int>(fabric.nics.size()),
                        parts,
                        network_price(platform.prices, parts)};
  for (const char* key : {"platform.cost.switch", "platform.cost.transceiver", "platform.cost.cable"}) {
    if (reading.default_of(key) != nullptr) result.placeholder_prices.emplace_back(key);
  }
  if (!platform.stock_xml.empty())
    result.notes.emplace_back(
        "A stock SimGrid platform does not tell switches from links: each host is one GPU, and each link "
        "counts as a cable.");
  return result;
}

}  // namespace trainsim
