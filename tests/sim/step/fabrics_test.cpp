#include <boost/algorithm/string/replace.hpp>

#include "sim/formats/platform/xml.hpp"
#include "sim/step/step.hpp"
#include "sim/study/collective/collective.hpp"
#include "tests/studies.hpp"
// Planes, faults in the fabric, and sites.

namespace trainsim {
namespace {

constexpr Bytes huge = 512 * gigabyte;

double time_on(const Platform& platform, Op op, Bytes size = huge, BenchmarkSetup setup = {}) {
  setup.op = op;
  if (op <= Op::broadcast && setup.algorithm == nullptr) setup.algorithm = row_of(algorithms())("ring");
  return collective_study(platform, {}, setup, {size}).rows[0].time.value();
}
double slowdown_by(const std::string& blueprint, const Sets& changes, Op op = Op::all_gather) {
  return time_on(platform_of(blueprint, changes), op) / time_on(platform_of(blueprint), op);
}

/// A ring over these leaves fills each one's 8 uplinks.
const std::string full_uplinks =
    "{gpu: b200, nodes: 8, fabric: {topology: top-of-rack, nodes_per_leaf: 1, switch_radix: 16}}";

TEST(Planes, AreAsFastAsOneFabric) {
  for (const Op op : {Op::all_reduce, Op::alltoall, Op::sendrecv})
    EXPECT_THAT(slowdown_by(full_uplinks, {"nic.ports=8", "fabric.planes=8"}, op), within(1e-9, 1));
}

TEST(Planes, SpareTwoLeavesThePolarisationOfTheirHash) {
  const std::string two_planes =
      "{gpu: h100-sxm, nodes: 16, nic: {ports: 2}, fabric: {planes: 2, routing: ecmp, paths_per_flow: 16, "
      "nodes_per_leaf: 1, oversubscription: 0.1}}";
  // Alibaba measured 1.50 to 1.64.
  EXPECT_NEAR(slowdown_by(two_planes, {"fabric.planes=1"}), 1.6, 0.3);
}

TEST(Hashing, HasNoCliffWhereItIsNoLongerDonePairByPair) {
  const auto penalty = [](int nodes) {
    const std::string blueprint =
        fmt::format("{{gpu: h100-sxm, nodes: {}, gpus_per_node: 1, fabric: {{nodes_per_leaf: 8}}}}", nodes);
    return slowdown_by(blueprint, {"fabric.routing=ecmp"}, Op::alltoall) - 1;
  };
  EXPECT_GT(penalty(256), 0.04);
  EXPECT_THAT(penalty(264), within(0.4, penalty(256)));
  EXPECT_LT(penalty(2048), penalty(264));
}

TEST(Faults, TakeTheirShareOfATrunk) {
  EXPECT_THAT(slowdown_by(full_uplinks, {"fabric.degraded_links=[{tier: spine, leaf: 3, count: 2}]"}),
              within(1e-3, 8.0 / 6));
  EXPECT_THAT(slowdown_by(full_uplinks, {"fabric.degraded_links=[{tier: spine, speed: 50%}]"}),
              within(1e-3, 8 / 7.5));
  EXPECT_THAT(slowdown_by(full_uplinks, {"fabric.degraded_switches=[{tier: spine, index: 1}]"}),
              within(1e-3, 4.0 / 3));
  EXPECT_THAT(slowdown_by(full_uplinks, {"fabric.background_load=30%"}), within(1e-3, 1 / 0.7));
  EXPECT_THAT(slowdown_by("{gpu: h100-sxm, nodes: 8}", {"fabric.background_load=30%"}), within(1e-9, 1));
}

TEST(Faults, ASlowCableHoldsHashedTrafficToItsPace) {
  const Platform even = platform_of(full_uplinks, {"fabric={routing: ecmp, paths_per_flow: 256}"});
  Platform slow = even;
  slow.state.slow_down(slow.fabric, cables_above(slow.fabric, Tier::spine, 0).front(), 0.25);
  EXPECT_GT(time_on(slow, Op::all_gather) / time_on(even, Op::all_gather), 3);
}

TEST(Faults, ADeadCableHalvesTwoPortsAndCutsOffOne) {
  const std::string dead = "fabric.degraded_links=[{tier: nic, node: 3}]";
  for (const char* fabric : {"{planes: 1}", "{planes: 2}", "{planes: 2, routing: ecmp}"}) {
    const std::string blueprint =
        fmt::format("{{gpu: b200, nodes: 8, nic: {{ports: 2}}, fabric: {}}}", fabric);
    for (const Op op : {Op::all_gather, Op::alltoall}) {
      EXPECT_THAT(slowdown_by(blueprint, {dead}, op), within(0.01, 2)) << fabric;
      EXPECT_THAT(slowdown_by(blueprint, {"fabric.degraded_switches=[{tier: leaf}]"}, op), within(0.01, 2))
          << fabric;
    }
  }
  const Platform one_port = platform_of("{gpu: h100-sxm, nodes: 8}", {dead});
  for (const Op op : {Op::all_gather, Op::alltoall})
    EXPECT_THAT(refusal([&] { time_on(one_port, op); }), HasSubstr("GPU 24 in node3 is cut off"));
  BenchmarkSetup elsewhere;
  elsewhere.nodes = 3;
  EXPECT_GT(time_on(one_port, Op::all_gather, huge, elsewhere), 0);
}

TEST(Faults, ThatCutAJobInTwoAreNamed) {
  for (const Sets& changes :
       {Sets{"fabric.degraded_links=[{tier: spine, leaf: 2, count: 8}]"},
        {"nic.ports=2",
         "fabric={planes: 2, degraded_switches: [{tier: leaf, index: 0}, {tier: leaf, index: 3}]}"},
        {"sites={count: 2, distance: 1km, bandwidth: 400Gbps}", "fabric.degraded_links=[{tier: site}]"}}) {
    for (const Op op : {Op::all_gather, Op::alltoall})
      EXPECT_THAT(refusal([&] { time_on(platform_of(full_uplinks, changes), op); }),
                  HasSubstr("the job is cut in two"));
  }
}

TEST(Sites, ReachEachOtherThroughAThirdWhenTheirLinkIsDead) {
  const std::string three = "{gpu: h100-sxm, nodes: 6, sites: {count: 3, distance: 1km, bandwidth: 400Gbps}}";
  EXPECT_THAT(slowdown_by(three, {"fabric.degraded_links=[{tier: site}]"}, Op::alltoall), within(0.01, 2));
}

TEST(Sites, SwapOnlyTheirSlices) {
  for (const int sites : {2, 4}) {
    const Platform platform =
        platform_of(fmt::format("{{gpu: h100-sxm, nodes: 16, fabric: {{efficiency: 100%}}, sites: {{count: "
                                "{}, distance: 1km, bandwidth: 10GB/s}}}}",
                                sites));
    EXPECT_THAT(time_on(platform, Op::all_reduce), within(1e-3, 2 * 51.2 / sites));
    EXPECT_THAT(time_on(platform, Op::all_gather), within(1e-3, 51.2 / sites));
  }
}

TEST(Sites, DistanceIsPaidOnlyOnTheHopsThatHaveIt) {
  const std::string near = "{gpu: h100-sxm, nodes: 64, sites: {count: 2, distance: 0, bandwidth: 1Tbps}}";
  EXPECT_THAT(time_on(platform_of(near, {"sites.distance=1000km"}), Op::all_reduce, Bytes(8)) -
                  time_on(platform_of(near), Op::all_reduce, Bytes(8)),
              within(1e-6, 2 * 4.9e-3));
  // With no sites declared, each of a ring's two laps crosses one long link twice.
  Platform edited = platform_of("{gpu: h100-sxm, nodes: 64, fabric: {topology: top-of-rack}}");
  const double before = time_on(edited, Op::all_reduce, Bytes(8));
  edited.fabric.links[edited.fabric.trunks.front().link].latency += Seconds(1e-3);
  EXPECT_THAT(time_on(edited, Op::all_reduce, Bytes(8)) - before, within(1e-6, 4e-3));
}

TEST(Sites, AWindowLimitsAConnectionAsJuniperMeasured) {
  const std::string pair =
      "{gpu: h100-sxm, nodes: 2, gpus_per_node: 1, sites: {count: 2, distance: 50km, bandwidth: 400Gbps}}";
  EXPECT_THAT(8 * huge.value() / time_on(platform_of(pair, {"sites.window=2MB"}), Op::sendrecv),
              within(0.02, 32e9));
  EXPECT_GT(8 * huge.value() / time_on(platform_of(pair), Op::sendrecv), 360e9);
}

TEST(Sites, CostALargeModelLittleWhileTheirLinkIsWide) {
  const auto run = [](const Sets& changes) { return run_shipped("topology/two-sites.yaml", changes); };
  const double one_site = at(run({"platform.sites.count=1"}), "step.time_s");
  const Json two_sites = run({});
  EXPECT_NEAR(at(two_sites, "step.time_s") / one_site, 1.04, 0.04);
  EXPECT_THAT(two_sites["network"]["groups"]["pipeline"], testing::Not(testing::Contains("site")));
  const Json cut_pipeline = run({"parallelism.across_sites=pipeline"});
  EXPECT_THAT(cut_pipeline["network"]["groups"]["data"], testing::Not(testing::Contains("site")));
  const Json narrow = run({"platform.sites.bandwidth=1.6Tbps"});
  EXPECT_THAT(at(narrow, "network.tiers.site.cost_s"), within(0.05, at(narrow, "step.time_s") - one_site));
  EXPECT_THAT(run({"platform.sites.count=3"})["warnings"].dump(),
              HasSubstr("pipeline traffic crosses between sites"));
}

const std::string sharded_job =
    "platform: {gpu: h100-sxm, nodes: 32, fabric: {oversubscription: 4}}\n"
    "model: llama3-8b\n"
    "training: {sequence_length: 2048, global_batch: 256}\n"
    "parallelism: {sharding: zero3}\n"
    "failures: none\n";

TEST(OneMoreNode, DoesNotStarveOnAThinLeafOrPod) {
  for (const char* fabric : {"{}", "{oversubscription: 1, gpus_per_pod: 256, pod_oversubscription: 16}"}) {
    const std::string change = fmt::format("platform.fabric={}", fabric);
    EXPECT_THAT(
        at(run_of(sharded_job, {change, "platform.nodes=33", "training.global_batch=264"}), "step.time_s"),
        within(0.03, at(run_of(sharded_job, {change}), "step.time_s")));
  }
}

TEST(TierCosts, AreWhatAThinSpineAddsToTheStep) {
  const Json thin = run_of(sharded_job, {"platform.fabric={topology: top-of-rack, oversubscription: 16}"});
  const Json full = run_of(sharded_job, {"platform.fabric={topology: top-of-rack, oversubscription: 1}"});
  EXPECT_THAT(at(thin, "network.tiers.spine.cost_s"),
              within(0.01, at(thin, "step.time_s") - at(full, "step.time_s")));
  EXPECT_LT(at(full, "network.tiers.spine.cost_s"), 1e-9);
  EXPECT_THAT(at(full, "network.tiers.nic.cost_s") + at(full, "network.tiers.nvlink.cost_s"),
              within(1e-6, at(full, "step.breakdown_s.data")));
}

TEST(Assumptions, OfEthernetAreSaid) {
  const auto remarks = [](const std::string& fabric) {
    const Json result = run_of(sharded_job, {"platform.fabric=" + fabric});
    return result["warnings"].dump() + result["notes"].dump();
  };
  EXPECT_THAT(remarks("{routing: ecmp}"), HasSubstr("4 queue pairs"));
  EXPECT_THAT(remarks("{paths_per_flow: 8}"), HasSubstr("changes nothing"));
}

TEST(Ethernet, HashesUnlessItIsToldOtherwise) {
  const auto routing = [](const std::string& fabric) {
    return platform_of("{gpu: h100-sxm, nodes: 2}", {"fabric=" + fabric}).network.routing;
  };
  EXPECT_EQ(routing("{transport: roce}"), Routing::ecmp);
  EXPECT_EQ(routing("{transport: roce, routing: adaptive}"), Routing::adaptive);
  EXPECT_EQ(routing("{transport: uec}"), Routing::adaptive);
  EXPECT_EQ(routing("{transport: infiniband}"), Routing::adaptive);
}

const std::string rack_job =
    "platform: {gpu: gb300, nodes: 72}\n"
    "model: {base: qwen3-235b-a22b, layers: 4}\n"
    "training: {sequence_length: 4096, global_batch: 1152, software: megatron-2026}\n"
    "parallelism: {expert: 32}\n"
    "failures: none\n"
    "simulation: {replicas: 1}\n";

TEST(Racks, SayWhatStraddlingCostsAndTheCureRemovesIt) {
  const Json straddling = run_of(rack_job);
  const Json& remark = straddling["remarks"].back();
  ASSERT_EQ(remark["cures"][0]["set"], Json::array({"platform.nodes_per_domain=16"}));
  const Json cured = run_of(rack_job, {"platform.nodes_per_domain=16"});
  EXPECT_THAT(cured["warnings"].dump(), testing::Not(HasSubstr("straddle")));
  const double loss = at(straddling, "step.time_s") / at(cured, "step.time_s") - 1;
  EXPECT_THAT(remark["text"].get<std::string>(),
              HasSubstr(fmt::format("the step {} longer", show_percent(loss, 0))));
}

TEST(Racks, ADomainOf72IsNeverSlowerThanOneOf8) {
  for_all(25, [] {
    const int nodes = any_among({16, 36, 64, 72, 144});
    const int expert = any_among({1, 8, 16, 32});
    RC_PRE(nodes * 4 % expert == 0);
    const Sets changes{fmt::format("platform={{gpu: {}, nodes: {}}}", any_word({"gb200", "gb300"}), nodes),
                       fmt::format("training={{global_batch: {}, software: {}}}", nodes * 8,
                                   any_word({"megatron-2025", "megatron-2026"})),
                       fmt::format("parallelism={{tensor: {}, expert: {}, sharding: {}}}",
                                   any_among({1, 2, 8}), expert, any_word({"zero1", "zero3"}))};
    const auto step_in = [&](int domain) {
      Sets own = changes;
      own.push_back(fmt::format("platform.nvlink_domain={}", domain));
      return engine::in_worker([&] { return simulate_step(deployed(rack_job, own)).time; });
    };
    RC_ASSERT(step_in(72) <= 1.005 * step_in(8));
  });
}

TEST(Racks, FailInProportionToTheirGpus) {
  const auto mtbf_in = [](const std::string& domain) {
    return at(
        run_of(rack_job, {"parallelism.expert=8", "failures=typical", "platform.nvlink_domain=" + domain}),
        "run.job_mtbf_s");
  };
  EXPECT_THAT(mtbf_in("8"), within(0.01, mtbf_in("72")));
}

TEST(PlatformXml, GivesTheSameResultsWithPlanesSitesAndFaults) {
  const Scratch scratch;
  const std::string blueprint =
      "{gpu: h100-sxm, nodes: 16, nic: {ports: 4}, sites: {count: 2, distance: 80km, bandwidth: 3.2Tbps, "
      "window: 1MB}, "
      "fabric: {planes: 2, uplink_bandwidth: 200Gbps, nodes_per_leaf: 4, routing: ecmp, copper: [nic], "
      "ports_per_module: 2, "
      "background_load: 10%, degraded_links: [{tier: spine, leaf: 1, speed: 50%}, {tier: nic, node: 3}], "
      "degraded_switches: [{tier: leaf, index: 9, speed: 70%}]}}";
  Reading reading;
  const std::string xml = write_platform_xml(read_platform(yaml(blueprint), reading, {}), reading);
  const Json direct = run_of(small_job, {"platform=null", "platform=" + blueprint});
  const Json stored = run_of(small_job, {"platform=" + scratch.write("p.xml", xml)});
  for (const char* part : {"step", "fabric", "network", "power", "cost"})
    EXPECT_EQ(stored[part], direct[part]) << part;
  EXPECT_EQ(platform_of(scratch / "p.xml", {"fabric.planes=4"}).parts().planes, 4);
  EXPECT_GT(engine::in_worker([&] { return engine::Simulation(xml).stock_routes()(0, 127).size(); }), 4);
  EXPECT_THAT(refusal([&] {
                platform_of(scratch.write("q.xml", boost::replace_first_copy(xml, R"("cables" value="4")",
                                                                             R"("cables" value="3")")));
              }),
              HasSubstr("divide evenly among 4"));
}

}  // namespace
}  // namespace trainsim
