#include "sim/study/platform.hpp"

#include <optional>

#include "models/facility/cost.hpp"
#include "sim/formats/files.hpp"
#include "sim/formats/limits.hpp"

namespace trainsim {

Json fabric_json(const Platform& platform) {
  const BillOfMaterials parts = platform.parts();
  return {{"tiers", parts.tiers},
          {"switches",
           {{"leaf", parts.leaf_switches}, {"spine", parts.spine_switches}, {"core", parts.core_switches}}},
          {"cables", parts.cables.sum()},
          {"cables_by_tier",
           {{"nic", parts.cables[Tier::nic]},
            {"spine", parts.cables[Tier::spine]},
            {"core", parts.cables[Tier::core]}}},
          {"transceivers", parts.transceivers()},
          {"switch_radix", platform.network.switch_radix}};
}

Json platform_study(const Platform& platform, const Reading& reading,
                    const std::optional<std::filesystem::path>& output) {
  const Fabric& fabric = platform.fabric;
  Json result = new_result(reading.warnings);
  result.update({{"notes", reading.notes},
                 {"gpu", platform.gpu.name},
                 {"gpus", fabric.gpu_count()},
                 {"nodes", fabric.node_count()},
                 {"nvlink_domains", fabric.gpus_by_domain().size()},
                 {"nics", fabric.nics.size()},
                 {"fabric", fabric_json(platform)}});
  result["cost"] = {{"network_usd", network_price(platform.prices, platform.parts()).value()}};
  for (const char* key : {"platform.cost.switch", "platform.cost.transceiver", "platform.cost.cable"}) {
    if (reading.find(key)->origin == Origin::assumed) result["cost"]["placeholder_prices"].push_back(key);
  }
  if (!platform.stock_xml.empty())
    result["notes"].push_back(
        "A stock SimGrid platform does not tell switches from links: each host is one GPU, and each link "
        "counts as a cable.");
  if (output) write_output(*output, write_platform_xml(platform, reading));
  return result;
}

Platform import_platform(const std::filesystem::path& file, const std::optional<std::string>& gpu,
                         const std::vector<std::string>& assignments, Reading& reading) {
  Survey survey = read_survey(read_text(file, limits::list_bytes), printable(file.string()));
  Tree settings = Tree::map({std::make_shared<const Source>(Source{survey.file})});
  if (gpu) settings.set("gpu", Tree::scalar(*gpu, {std::make_shared<const Source>(Source{"--gpu"})}));
  return complete_platform(std::move(survey), with_assignments(settings, assignments), reading);
}

}  // namespace trainsim
