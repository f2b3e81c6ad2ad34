#include "sim/study/platform/platform.hpp"

namespace trainsim {

PlatformResult platform_study(const Platform& platform, const Reading& reading) {
  const Fabric& fabric = platform.fabric;
  const BillOfMaterials parts = platform.parts();
  const Bill bill = bill_of(platform, parts, fabric.node_count());
  PlatformResult result{Remarks(reading),
                        platform.gpu.name,
                        fabric.gpu_count(),
                        fabric.node_count(),
                        static_cast<int>(fabric.gpus_by_domain().size()),
                        static_cast<int>(fabric.nics.size()),
                        parts,
                        bill,
                        bill.power.sum() * platform.power.pue};
  for (const auto& [key, price] : bill.by_key()) {
    if (reading.default_of(key) != nullptr || (platform.prices.gpu_hour && key == "platform.cost.node"))
      result.placeholder_prices.push_back(key);
  }
  if (platform.prices.gpu_hour)
    result.notes.emplace_back("The GPUs are rented by the hour, so a run pays for none of this bill.");
  if (const auto& limit = platform.power.limit; limit && result.peak_facility > *limit)
    result.warn(
        Concern::past_a_limit, "platform.power.limit",
        "at full load the site draws {}, past its limit of {}. Use fewer nodes, or raise power.limit.",
        show(result.peak_facility), show(*limit));
  if (!platform.stock_xml.empty())
    result.notes.emplace_back(
        "A stock SimGrid platform does not tell switches from links: each host is one GPU, and each link "
        "counts as a cable.");
  return result;
}

}  // namespace trainsim
