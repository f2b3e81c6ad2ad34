#include "models/facility/bill.hpp"

#include "tests/support.hpp"

namespace trainsim {
namespace {

Platform shipped_platform(const std::string& name, const Sets& changes = {}) {
  return platform_of(project_text("platforms/" + name + ".yaml"), changes);
}
auto switches_of(const Platform& platform) {
  const BillOfMaterials parts = platform.parts();
  return std::tuple(parts.leaf_switches, parts.spine_switches, parts.core_switches);
}
Bill bill_for(const Platform& platform) {
  return bill_of(platform, platform.parts(), platform.fabric.node_count());
}
double network_price(const Platform& platform) { return bill_for(platform).price[BillPart::network].value(); }
BillItem item_of(const Platform& platform, std::string_view name) {
  const Bill bill = bill_for(platform);
  const auto found = std::ranges::find(bill.items, name, &BillItem::name);
  return found == bill.items.end() ? BillItem() : *found;
}

TEST(BillOfMaterials, MatchesTheSuperPodReferenceArchitecture) {
  for (const auto& [nodes, leaf, spine, core, cables_per_tier] :
       std::vector<std::array<int, 5>>{{128, 32, 16, 0, 1024},
                                       {256, 64, 32, 0, 2048},
                                       {512, 128, 128, 64, 4096},
                                       {1024, 256, 256, 128, 8192},
                                       {2048, 512, 512, 256, 16384}}) {
    const BillOfMaterials parts = platform_of("gpu: h100-sxm", {"nodes=" + std::to_string(nodes)}).parts();
    const int tiers = core > 0 ? 3 : 2;
    EXPECT_EQ(std::tuple(parts.tiers, parts.leaf_switches, parts.spine_switches, parts.core_switches),
              std::tuple(tiers, leaf, spine, core));
    EXPECT_EQ(parts.cables.sum(), tiers * cables_per_tier);
    EXPECT_EQ(parts.transceivers(), 2 * tiers * cables_per_tier);
  }
}

TEST(BillOfMaterials, OversubscriptionThinsTheUplinks) {
  const BillOfMaterials parts =
      platform_of("{gpu: h100-sxm, nodes: 256, fabric: {oversubscription: '2:1'}}").parts();
  EXPECT_EQ(parts.leaf_switches, 64);
  EXPECT_EQ(parts.spine_switches, 16);
  EXPECT_EQ(parts.cables[Tier::spine], 1024);
}

TEST(BillOfMaterials, RailOnlyHasATwoTierNetworkForEachRail) {
  const BillOfMaterials parts =
      platform_of("{gpu: h100-sxm, nodes: 512, fabric: {topology: rail-only}}").parts();
  EXPECT_EQ(parts.switches(), 8 * (16 + 8));
  EXPECT_EQ(parts.tiers, 2);
}

TEST(BillOfMaterials, NeedsAFourthTierPastThreeTiersReach) {
  // Three tiers of radix 8 reach 8^3 / 4 = 128 ports.
  EXPECT_EQ(
      platform_of("{gpu: h100-sxm, nodes: 128, gpus_per_node: 1, fabric: {switch_radix: 8}}").parts().tiers,
      3);
  EXPECT_EQ(
      platform_of("{gpu: h100-sxm, nodes: 129, gpus_per_node: 1, fabric: {switch_radix: 8}}").parts().tiers,
      4);
}

TEST(ReferenceDesigns, SuperPodH100) {
  const Platform pod = shipped_platform("superpod-h100");
  EXPECT_EQ(switches_of(pod), std::tuple(32, 16, 0));
  EXPECT_EQ(pod.parts().cables.sum(), 2040);
  EXPECT_EQ(pod.parts().modules.sum(), 1536 + 508);
  EXPECT_EQ(pod.parts().transceivers(), 2 * 2040);
  EXPECT_EQ(item_of(pod, "storage switches").count, 16);
  EXPECT_EQ(switches_of(shipped_platform("superpod-h100", {"nodes=95"})), std::tuple(24, 16, 0));
}

TEST(ReferenceDesigns, Gb300OnXdrAndOnTwoPlanes) {
  EXPECT_EQ(shipped_platform("superpod-gb300").fabric.gpu_count(), 9216);
  EXPECT_EQ(shipped_platform("superpod-gb300").parts().tiers, 2);
  EXPECT_EQ(switches_of(shipped_platform("spectrum-x-dual-plane")), std::tuple(16, 8, 0));
}

TEST(ReferenceDesigns, Hpn) {
  const Platform pod = shipped_platform("hpn");
  // 15 segments, each with two leaves on each of 8 rails; 60 spines in each plane.
  EXPECT_EQ(switches_of(pod), std::tuple(240, 120, 0));
  EXPECT_EQ(pod.parts().cables[Tier::nic], 240 * 128);
  EXPECT_EQ(pod.parts().cables[Tier::spine], 240 * 60);
}

TEST(ReferenceDesigns, EightPlanesSaveATier) {
  const BillOfMaterials parts = shipped_platform("eight-planes").parts();
  constexpr int gpus = 131'072;
  EXPECT_EQ(parts.tiers, 2);
  // Three tiers of 64 x 800G have five switch ports and six modules for each GPU.
  EXPECT_EQ(parts.switches(), 5 * gpus / 64 * 3 / 5);
  EXPECT_EQ(parts.modules.sum(), 6 * gpus * 2 / 3);
}

TEST(Bill, IsNearDeepSeeksEstimates) {
  for (const auto& [blueprint, switches, price] :
       {std::tuple{"{gpu: h800, nodes: 256}", 96, 9e6},
        {"{gpu: h800, nodes: 2048, fabric: {topology: rail-only}}", 768, 72e6},
        {"{gpu: h800, nodes: 8192}", 5120, 491e6}}) {
    EXPECT_EQ(platform_of(blueprint).parts().switches(), switches);
    EXPECT_THAT(network_price(platform_of(blueprint)), within(0.15, price));
  }
}

TEST(Bill, PricesSwitchesNearTheirListPrices) {
  EXPECT_THAT(shipped_platform("superpod-h100").prices.per_switch.value(), within(0.05, 32'870));
  EXPECT_THAT(shipped_platform("spectrum-x-dual-plane").prices.per_switch.value(), within(0.05, 51'999));
  EXPECT_THAT(shipped_platform("superpod-gb300").prices.per_switch.value(), within(0.05, 149'939));
}

TEST(Bill, TakesAQuoteAsItIs) {
  const std::string quote =
      "{gpu: h100-sxm, nodes: 128, cost: {node: 300000, switch: 1000, transceiver: 10, cable: 1, "
      "storage: 0, storage_capacity: 0, storage_switch: 0, storage_cable: 0}}";
  EXPECT_EQ(bill_for(platform_of(quote)).price.sum().value(), 128 * 300'000 + 48 * 1000 + 4096 * 10 + 2048);
  EXPECT_EQ(bill_for(platform_of(quote, {"cost.nic=2000"})).price[BillPart::nodes].value(),
            128 * 300'000 + 1024 * 2000);
  EXPECT_EQ(
      network_price(platform_of(quote, {"fabric={ports_per_module: 2, copper: [nic]}", "cost.copper=5"})),
      48 * 1000 + 1024 * 10 + 1024 + 1024 * 5);
}

TEST(Bill, ChargesForEveryKindOfSpeed) {
  const std::string base =
      "{gpu: h100-sxm, nodes: 128, sites: {count: 2, distance: 100km, bandwidth: 1.6Tbps}}";
  const Bill usual = bill_for(platform_of(base));
  for (const char* faster :
       {"nic.bandwidth=800Gbps", "storage.write_bandwidth=1TB/s", "storage.read_bandwidth=1TB/s",
        "storage.node_bandwidth=800Gbps", "sites.bandwidth=3.2Tbps", "fabric.oversubscription=0.5"}) {
    const Bill bill = bill_for(platform_of(base, {faster}));
    EXPECT_GT(bill.price.sum(), usual.price.sum()) << faster;
    EXPECT_GT(bill.power.sum(), usual.power.sum()) << faster;
  }
}

TEST(Bill, CopperToTheRackSavesAboutAFifth) {
  const std::string racks = "{gpu: h100-sxm, nodes: 1024, fabric: {topology: top-of-rack}}";
  EXPECT_NEAR(network_price(platform_of(racks, {"fabric.copper=[nic]"})) / network_price(platform_of(racks)),
              0.8, 0.04);
}

TEST(Bill, OneNodeNeedsNoSwitch) {
  const Platform node = platform_of("{gpu: h100-sxm, nodes: 1}");
  EXPECT_EQ(node.parts().switches() + node.parts().cables.sum() + item_of(node, "storage switches").count, 0);
}

TEST(Blueprint, IsRefusedWithTheNearestThatCanBeWired) {
  for (const auto& [change, cure] : std::vector<std::pair<Sets, std::string>>{
           {{"nic.ports=8", "fabric.planes=3"}, "Nearest: 2, 4."},
           {{"fabric.planes=8"}, "rail-only"},
           {{"fabric.uplink_bandwidth=900Gbps"}, "Nearest: 800 Gb/s."},
           {{"fabric={oversubscription: 0.5, nodes_per_leaf: 32}"},
            "nodes_per_leaf: 21, or switch_radix: 96."},
           {{"sites={count: 3, distance: 1km, bandwidth: 1Tbps}"}, "Nearest: 63, 66."},
           {{"sites.count=2"}, "sites.distance: is missing"},
           {{"fabric.degraded_links=[{tier: spine, leaf: 16}]"}, "from 0 to 15."},
           {{"fabric.degraded_links=[{tier: spine, count: 33}]"}, "only 32 healthy spine cables"},
           {{"fabric.degraded_links=[{tier: core}]"}, "has no core cables"},
           {{"fabric.degraded_links=[{tier: nic, leaf: 1}]"}, "degraded_links.0.leaf: unknown key"},
           {{"fabric.degraded_switches=[{tier: spine, index: 8}]"}, "from 0 to 7."}}) {
    EXPECT_THAT(refusal([&, &given = change] { platform_of("{gpu: h100-sxm, nodes: 64}", given); }),
                HasSubstr(cure));
  }
}

}  // namespace
}  // namespace trainsim
