#include "sim/study/collective/collective.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "models/collectives/across_sites.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/engine/worker.hpp"
#include "sim/study/platform/platform.hpp"
#include "tests/studies.hpp"

namespace trainsim {
namespace {

constexpr Bytes large = 16384 * mebibyte;

Json timing_of(const Platform& platform, Op op, Bytes size = large, BenchmarkSetup setup = {}) {
  setup.op = op;
  return printed(collective_study(platform, {}, setup, {size}))["results"][0];
}

double seconds_of(const Platform& platform, Op op, Bytes size = large, const BenchmarkSetup& setup = {}) {
  return timing_of(platform, op, size, setup)["time_s"];
}
Op any_op() { return static_cast<Op>(any_between(0, static_cast<int>(Op::sendrecv))); }

TEST(Collective, AWholeMeshUsesAllItsLinksWhateverItsSize) {
  const auto seconds = [](const char* mesh) {
    return seconds_of(platform_of("{gpu: h100-sxm, nodes: 1, gpus_per_node: 4}", {mesh}), Op::all_gather);
  };
  EXPECT_THAT(seconds("gpu.mesh=true"), within(0.02, seconds("gpu.mesh=false")));
}

TEST(Collective, ALoneRingMatchesItsClosedForm) {
  const Platform platform =
      platform_of("{gpu: h100-sxm, nodes: 12, gpus_per_node: 1, fabric: {efficiency: 100%}}");
  BenchmarkSetup ring;
  ring.algorithm = row_of(algorithms())("ring");
  EXPECT_THAT(seconds_of(platform, Op::all_reduce, large, ring),
              within(0.002, 2 * 11.0 / 12 * large.value() / 50e9));
  EXPECT_THAT(seconds_of(platform, Op::all_gather, large, ring),
              within(0.002, 11.0 / 12 * large.value() / 50e9));
  EXPECT_THAT(seconds_of(platform, Op::broadcast, large, ring), within(0.002, large.value() / 50e9));
}

TEST(Collective, IsChosenBySizeAsNcclDoes) {
  const Platform platform = platform_of("{gpu: a100-80gb, nodes: 64}");
  EXPECT_EQ(timing_of(platform, Op::all_reduce, Bytes(1024))["algorithm"], "tree");
  EXPECT_EQ(timing_of(platform, Op::all_reduce)["algorithm"], "ring");
  EXPECT_EQ(timing_of(platform_of("{gpu: h100-sxm, nodes: 1}"), Op::all_reduce)["algorithm"], "nvls");
  // Two nodes reach 467 to 487 GB/s in nccl-tests, above their NICs' 400.
  EXPECT_THAT(at(timing_of(platform_of("{gpu: h100-sxm, nodes: 2}"), Op::all_reduce), "busbw_bytes_per_s"),
              within(0.03, 477e9));
}

TEST(Collective, StartsAsNcclsTunerExpects) {
  const Platform nodes = platform_of("{gpu: h100-sxm, nodes: 128, fabric: {jitter: 0}}");
  EXPECT_THAT(seconds_of(nodes, Op::broadcast, Bytes(8)), within(0.2, 10e-6));
  BenchmarkSetup lone_ranks;
  lone_ranks.gpus_per_node = 1;
  const Json gather = timing_of(nodes, Op::all_gather, Bytes(8192), lone_ranks);
  EXPECT_EQ(gather["algorithm"], "pat");
  EXPECT_THAT(at(gather, "time_s"), within(0.05, (8 + 7 * 14 / 3.5 + 2.8 * 128) * 1e-6));
  EXPECT_EQ(timing_of(platform_of("{gpu: gb200, nodes: 18}"), Op::all_gather, 16 * mebibyte)["algorithm"],
            "ring");
}

TEST(Collective, TakesSimAisSixMicrosecondsARankWhileLatencyRules) {
  for (const auto& [nodes, measured] : {std::pair{32, 1630e-6}, {64, 3130e-6}, {128, 6289e-6}})
    EXPECT_THAT(seconds_of(platform_of(fmt::format("{{gpu: h100-sxm, nodes: {}}}", nodes)), Op::all_gather,
                           128 * mebibyte),
                within(0.2, measured));
}

TEST(Collective, MatchesMeasuredGb200s) {
  const auto bus = [](const std::string& blueprint, Op op) {
    return at(timing_of(platform_of(blueprint), op), "busbw_bytes_per_s");
  };
  // Crusoe's 823 to 843 GB/s on two trays; and 92 GB/s between peers in a very large job (arXiv 2605.04333).
  EXPECT_THAT(bus("{gpu: gb200, nodes: 2}", Op::all_reduce), within(0.015, 833e9));
  EXPECT_THAT(bus("{gpu: gb200, nodes: 360, nic: {bandwidth: 800Gbps}}", Op::sendrecv), within(0.03, 92e9));
}

TEST(Collective, InNetworkReductionSendsEachByteOnce) {
  const std::string blueprint = "{gpu: h100-sxm, nodes: 64, gpus_per_node: 1}";
  EXPECT_THAT(seconds_of(platform_of(blueprint, {"fabric.in_network_reduction=true"}), Op::all_reduce) /
                  seconds_of(platform_of(blueprint), Op::all_reduce),
              within(0.01, 64.0 / 126));
}

TEST(Collective, TwoToOneHalvesSaturatedTrafficAndLeavesLocalTrafficAlone) {
  const std::string blueprint = "{gpu: h100-sxm, nodes: 512, fabric: {nodes_per_leaf: 8}}";
  const auto slowdown = [&](int nodes) {
    BenchmarkSetup setup;
    setup.nodes = nodes;
    return seconds_of(platform_of(blueprint, {"fabric.oversubscription=2"}), Op::alltoall, 16 * large,
                      setup) /
           seconds_of(platform_of(blueprint), Op::alltoall, 16 * large, setup);
  };
  EXPECT_THAT(slowdown(512), within(0.005, 2 * 504.0 / 511));
  EXPECT_EQ(slowdown(8), 1);
}

TEST(Collective, WorksAtOddSizes) {
  for (const char* blueprint :
       {"{gpu: h100-sxm, nodes: 3}", "{gpu: gb200, nodes: 18}", "{gpu: h100-sxm, nodes: 184}",
        "{gpu: gb200, nodes: 368, fabric: {topology: rail-only}}"}) {
    for (int op = 0; op <= static_cast<int>(Op::sendrecv); ++op) {
      EXPECT_THAT(at(timing_of(platform_of(blueprint), static_cast<Op>(op)), "busbw_bytes_per_s"),
                  testing::AllOf(testing::Gt(10e9), testing::Lt(1800e9)))
          << blueprint << op;
    }
  }
}

TEST(Collective, IsLinearInBytesPastFourGigabytes) {
  for_all(20, [] {
    const Platform platform = platform_of(any_blueprint(any_between(1, 12)));
    const Op op = any_op();
    RC_ASSERT(std::abs(seconds_of(platform, op, 16 * large) / seconds_of(platform, op, 8 * large) - 2) <
              0.01);
  });
}

TEST(Collective, IsNeverSpedUpByASlowerLink) {
  for_all(60, [] {
    Platform platform = platform_of(any_blueprint(any_between(2, 12)));
    const Op op = any_op();
    const Bytes size = mebibyte * std::exp2(any_between(-6, 12));
    const double before = seconds_of(platform, op, size);
    platform.fabric.links[any_between(0, static_cast<int>(platform.fabric.links.size()) - 1)].bandwidth *=
        0.3;
    RC_ASSERT(seconds_of(platform, op, size) >= before);
  });
}

TEST(Collective, NoLinkCarriesMoreThanItsCapacityTimesTheTime) {
  for_all(40, [] {
    const Platform platform = platform_of(any_blueprint(any_between(2, 12)));
    const Group gpus =
        place_ranks(platform.fabric, {any_between(2, platform.fabric.gpu_count()), Placement::random, 1});
    const Collective collective{any_op(), gigabyte};
    const auto timings =
        engine::in_worker([&] { return simulate_collectives(platform, gpus, {collective}, {}); });
    const Algorithm* algorithm = row_of(algorithms())(timings[0].algorithm);
    Traffic traffic(platform.fabric, platform.network, platform.state, 0);
    route_whole(*algorithm, collective.op, GroupLayout(platform.fabric, gpus), traffic);
    for (const LaneLoad& load : traffic.take().loads)
      RC_ASSERT((gigabyte * load.amount).value() <=
                (traffic.lanes().line_rate(load.lane) * timings[0].time).value());
  });
}

TEST(Collective, FeelsAnEditedLink) {
  const Scratch scratch;
  const std::string xml = project_text("platforms/by-hand.xml");
  const double edited =
      seconds_of(platform_of(scratch.write("a.xml", boost::replace_first_copy(xml, "400Gbps", "100Gbps"))),
                 Op::all_gather);
  EXPECT_THAT(edited / seconds_of(platform_of(scratch.write("b.xml", xml)), Op::all_gather), within(0.01, 4));
}

TEST(StockSimGrid, LoadsOurPlatformAndRoutesAlongARail) {
  const std::size_t hops = engine::in_worker([] {
    const engine::Simulation simulation(project_text("platforms/h100-16.xml"));
    return simulation.stock_routes()(0, 8).size();
  });
  // PCIe and a cable on each side of one leaf.
  EXPECT_EQ(hops, 4);
}

TEST(StockSimGrid, PlatformsWorkWithEachHostAsAGpu) {
  const Scratch scratch;
  const std::string fat_tree = project_text("tests/data/fat-tree.xml");
  const std::string shape = R"(topology="FAT_TREE" topo_parameters="2;4,2;1,2;1,1")";
  for (const char* other : {shape.c_str(), "", R"(topology="TORUS" topo_parameters="2,4")",
                            R"(topology="DRAGONFLY" topo_parameters="2,1;1,1;2,1;2")"}) {
    Reading reading;
    const Platform platform = load_platform(
        platform_named(
            scratch.write("p.xml", "\xEF\xBB\xBF" + boost::replace_first_copy(fat_tree, shape, other)),
            {"gpu=h200-sxm"}),
        reading);
    EXPECT_EQ(platform.fabric.gpu_count(), 8);
    EXPECT_THAT(at(timing_of(platform, Op::all_gather), "busbw_bytes_per_s"),
                testing::AllOf(testing::Gt(5e9), testing::Lt(25e9)))
        << other;
  }
  Reading reading;
  EXPECT_THAT(
      refusal([&] {
        load_platform(
            platform_named(scratch.write("p.xml", boost::replace_first_copy(fat_tree, "1Gf", "fast")), {}),
            reading);
      }),
      HasSubstr("SimGrid cannot load"));
}

TEST(ImportedFabric, IsHeldBackByItsSlowCable) {
  Reading reading;
  const Platform platform = complete_platform(read_survey(project_text("tests/data/ibnetdiscover.txt"), "x"),
                                              yaml("{gpu: h100-sxm, gpus_per_node: 2}"), reading);
  BenchmarkSetup setup;
  setup.nodes = 2;
  EXPECT_THAT(at(timing_of(platform, Op::all_gather, large, setup), "busbw_bytes_per_s"),
              within(0.01, 2 * 25e9 * 0.96));
}

}  // namespace
}  // namespace trainsim
