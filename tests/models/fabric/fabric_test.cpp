#include <algorithm>
#include <numeric>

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

TEST(Fabric, FillsRacksAsOperatorsDo) {
  const auto racks_of = [](const std::string& keys) {
    std::vector<std::size_t> sizes;
    for (const auto& domain : platform_of("{gpu: gb200, " + keys + "}").fabric.gpus_by_domain())
      sizes.push_back(domain.size());
    return sizes;
  };
  EXPECT_THAT(racks_of("nodes: 64"), testing::ElementsAre(64, 64, 64, 64));
  EXPECT_THAT(racks_of("nodes: 36"), testing::ElementsAre(72, 72));
  EXPECT_THAT(racks_of("nodes: 20"), testing::ElementsAre(64, 16));
  EXPECT_THAT(racks_of("nodes: 20, nodes_per_domain: 18"), testing::ElementsAre(72, 8));
}

TEST(Traffic, ChangesRailOverNvlink) {
  const Platform platform = platform_of("{gpu: h100-sxm, nodes: 2}");
  Traffic traffic(platform.fabric, platform.network, platform.state, 1);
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
    Traffic traffic(platform.fabric, platform.network, platform.state, 1);
    std::vector<double> difference(traffic.lanes().count());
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
    Traffic traffic(platform.fabric, platform.network, platform.state, 1);
    for (const int gpu : first_gpus(32)) traffic.send(gpu, gpu + 32, 1);
    return std::ranges::max(traffic.take().loads, {}, &LaneLoad::amount).amount;
  };
  // 32 flows miss each other on 32 cables with probability 32! / 32^32.
  EXPECT_GE(busiest_cable(1), 2);
  EXPECT_LT(busiest_cable(64), 1.5);
}

TEST(Traffic, AveragedHashingGivesEveryCableItsMean) {
  const Platform platform =
      platform_of("{gpu: h100-sxm, nodes: 8, fabric: {topology: top-of-rack, routing: ecmp}}");
  Traffic traffic(platform.fabric, platform.network, platform.state, 1);
  for (const int gpu : first_gpus(32)) traffic.send(gpu, gpu + 32, 1, Hashing::averaged);
  const RoutedTraffic routed = traffic.take();
  // 32 flows on 32 cables.
  EXPECT_NEAR(routed.sent[Tier::spine], 32, 1e-9);
  EXPECT_NEAR(std::ranges::max(routed.loads, {}, &LaneLoad::amount).amount, 1, 1e-9);
}

TEST(Traffic, TheSpineOnTheWayUpFixesTheCableDown) {
  const Platform platform =
      platform_of("{gpu: h100-sxm, nodes: 8, fabric: {topology: top-of-rack, routing: ecmp}}");
  Traffic traffic(platform.fabric, platform.network, platform.state, 1);
  for (const int gpu : first_gpus(32)) traffic.send(gpu, gpu + 32, 1);
  std::vector<LaneLoad> loads = traffic.take().loads;
  std::erase_if(loads,
                [&](const LaneLoad& load) { return traffic.lanes().tier_of(load.lane) != Tier::spine; });
  std::ranges::sort(loads, {}, &LaneLoad::lane);
  ASSERT_EQ(loads.size() % 2, 0);
  for (std::size_t cable = 0; cable < loads.size() / 2; ++cable)
    EXPECT_EQ(loads[cable].amount, loads[cable + loads.size() / 2].amount);
}

TEST(Traffic, GoesRoundWhatIsDeadAndLosesNothing) {
  for_all(60, [] {
    const Platform platform = platform_of(
        "{gpu: h100-sxm, nodes: 16, nic: {ports: 2}, fabric: {topology: top-of-rack, nodes_per_leaf: 2, "
        "gpus_per_pod: 64, switch_radix: 32}}",
        {"fabric.planes=" + any_word({"1", "2"}), "fabric.routing=" + any_word({"adaptive", "ecmp"}),
         "fabric.paths_per_flow=" + any_word({"1", "4", "64"}),
         fmt::format("fabric.degraded_switches=[{{tier: {}, index: {}}}]",
                     any_word({"leaf", "spine", "core"}), any_between(0, 3)),
         fmt::format("fabric.degraded_links=[{{tier: spine, leaf: 9, count: {}}}]", any_between(1, 15))});
    Traffic traffic(platform.fabric, platform.network, platform.state, any_between(1, 99));
    traffic.all_to_all(first_gpus(128), 1);
    const RoutedTraffic routed = traffic.take();
    RC_ASSERT(std::abs(routed.sent[Tier::spine] - 128 * 112) < 1e-6);
    RC_ASSERT(std::abs(routed.sent[Tier::core] - 128 * 64) < 1e-6);
    for (const LaneLoad& load : routed.loads) RC_ASSERT(traffic.lanes().line_rate(load.lane).value() > 0);
  });
}

TEST(FabricState, EachCableBelongsToOneSpine) {
  for_all(30, [] {
    const Platform platform = platform_of(any_blueprint(any_between(9, 24)));
    const int radix = platform.network.switch_radix;
    FabricState state;
    int ends = 0;
    for (int spine = 0; spine < switches_in(platform.fabric, radix, SwitchTier::spine); ++spine) {
      for (const Cable cable : cables_of_switch(platform.fabric, radix, SwitchTier::spine, spine)) {
        RC_ASSERT(state.speed(cable) == 1.0);
        state.slow_down(platform.fabric, cable, 0);
        ++ends;
      }
    }
    RC_ASSERT(ends == platform.parts().cables[Tier::spine] + platform.parts().cables[Tier::core]);
  });
}

TEST(Placement, CutsTheChosenAxisBetweenAsFewSitesAsHoldTheJob) {
  const Fabric fabric =
      platform_of("{gpu: h100-sxm, nodes: 12, sites: {count: 3, distance: 1km, bandwidth: 1Tbps}}").fabric;
  const std::vector<int> gpus =
      place_ranks(fabric, {.ranks = 64, .placement = Placement::random, .site_stride = 8, .site_degree = 4});
  for (int rank = 0; rank < 64; ++rank) EXPECT_EQ(fabric.site_of(gpus[rank]), rank / 16 % 2);
  EXPECT_EQ(place_ranks(fabric, {.ranks = 32, .site_stride = 8, .site_degree = 4}), first_gpus(32));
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
