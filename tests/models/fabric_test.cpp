#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "models/fabric/contention.hpp"
#include "models/fabric/placement.hpp"
#include "tests/support.hpp"

namespace trainsim {
namespace {

std::vector<int> first_gpus(int count) {
  std::vector<int> gpus(count);
  std::iota(gpus.begin(), gpus.end(), 0);
  return gpus;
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

TEST(Fabric, LeavesTheLastDomainPartlyFilled) {
  const auto domains = platform_of("{gpu: gb200, nodes: 20}").fabric.gpus_by_domain();
  ASSERT_EQ(domains.size(), 2);
  EXPECT_EQ(domains[0].size(), 72);
  EXPECT_EQ(domains[1].size(), 8);
}

TEST(Traffic, ChangesRailOverNvlink) {
  const Platform platform = platform_of("{gpu: h100-sxm, nodes: 2}");
  Traffic traffic(platform.fabric, platform.network, 1);
  traffic.send(0, 11, 1);
  const RoutedTraffic routed = traffic.take();
  EXPECT_EQ(routed.sent[Tier::nvlink], 1);
  EXPECT_EQ(routed.sent[Tier::nic], 1);
  EXPECT_EQ(routed.sent[Tier::spine], 0);
}

TEST(Traffic, AggregatedAllToAllEqualsItsPairs) {
  for_all(40, [] {
    const Platform platform =
        any_between(0, 2) == 0 ? platform_of("{gpu: gb200, nodes: 25, fabric: {nodes_per_leaf: 7}}")
                               : platform_of(any_blueprint(any_between(4, 12)), {"fabric.routing=adaptive"});
    const std::vector<int> gpus =
        place_ranks(platform.fabric, {any_between(2, platform.fabric.gpu_count()), Placement::random, 3});
    Traffic traffic(platform.fabric, platform.network, 1);
    std::vector<double> difference(traffic.lane_count());
    traffic.all_to_all(gpus, 1);
    for (const LaneLoad& load : traffic.take().loads) difference[load.lane] += load.amount;
    for (const int source : gpus) {
      for (const int destination : gpus) traffic.send(source, destination, 1);
    }
    for (const LaneLoad& load : traffic.take().loads) difference[load.lane] -= load.amount;
    RC_ASSERT(std::ranges::all_of(difference, [](double left) { return std::abs(left) < 1e-6; }));
  });
}

TEST(Traffic, MoreQueuePairsCollideLess) {
  const auto busiest_cable = [](int paths) {
    const Platform platform =
        platform_of("{gpu: h100-sxm, nodes: 8, fabric: {topology: top-of-rack, routing: ecmp}}",
                    {"fabric.paths_per_flow=" + std::to_string(paths)});
    Traffic traffic(platform.fabric, platform.network, 1);
    for (const int gpu : first_gpus(32)) traffic.send(gpu, gpu + 32, 1);
    return std::ranges::max(traffic.take().loads, {}, &LaneLoad::amount).amount;
  };
  // 32 flows miss each other on 32 cables with probability 32! / 32^32.
  EXPECT_GE(busiest_cable(1), 2);
  EXPECT_LT(busiest_cable(64), 1.5);
}

TEST(Placement, KeepsDomainsWholeAndUsesEachGpuOnce) {
  const Fabric fabric = platform_of("{gpu: h100-sxm, nodes: 32}").fabric;
  for (const auto& [placement, run] : {std::pair{Placement::random, 8}, {Placement::fragmented, 32}}) {
    const std::vector<int> gpus = place_ranks(fabric, {256, placement, 5});
    EXPECT_NE(gpus, first_gpus(256));
    EXPECT_TRUE(std::ranges::is_permutation(gpus, first_gpus(256)));
    for (int rank = 0; rank < 256; ++rank) EXPECT_EQ(gpus[rank] % run, rank % run);
  }
}

TEST(Placement, KeepsExpertGroupsInsideRacksWhenThereIsRoom) {
  const Fabric fabric = platform_of("{gpu: gb200, nodes: 36}").fabric;
  EXPECT_EQ(place_ranks(fabric, {.ranks = 128, .tight_groups = {64}})[64], 72);
  EXPECT_EQ(place_ranks(fabric, {.ranks = 144, .tight_groups = {64}})[64], 64);
}

TEST(Contention, MergesLanesThatAreLoadedAlike) {
  const std::vector<FlowDemand> flows{{0, {{0, 1}, {1, 1}, {2, 0.1}}},
                                      {1, {{0, 0.5}, {1, 0.5}, {2, 0.1}, {3, 1}}}};
  const Constraints constraints = find_constraints(flows, 4, false);
  EXPECT_THAT(constraints.capacities, testing::ElementsAre(1, 1, 2));
  EXPECT_THAT(constraints.routes[0], testing::ElementsAre(0, 2, 2));
  EXPECT_THAT(constraints.routes[1], testing::ElementsAre(1, 2));
}

TEST(Contention, ALightFlowBesideAHeavyOneKeepsItsShareOfTheLane) {
  for_all(100, [] {
    // The heavy flow is held back by the shared lane, and the light ones by ports of their own.
    std::vector<FlowDemand> flows{{0, {{0, any_between(2, 32) * 1.0}}}};
    const int light_flows = any_between(1, 4);
    for (int flow = 1; flow <= light_flows; ++flow)
      flows.push_back({flow, {{0, any_between(10, 100) / 100.0}, {flow, 1}}});
    const Constraints constraints = find_constraints(flows, 1 + light_flows, false);
    const int shared = 1 + light_flows;
    for (std::size_t flow = 0; flow < flows.size(); ++flow) {
      const double given = static_cast<double>(std::ranges::count(constraints.routes[flow], shared)) /
                           constraints.capacities.at(shared);
      const double lost = (flows[flow].busy[0].amount - given) * flows[flow].top_speed();
      RC_ASSERT(lost > -1e-6);
      RC_ASSERT(lost < 0.05);
    }
  });
}

}  // namespace
}  // namespace trainsim
