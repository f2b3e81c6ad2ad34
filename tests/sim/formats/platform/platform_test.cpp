#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <tuple>

#include "sim/formats/files/files.hpp"
#include "sim/formats/platform/xml.hpp"
#include "tests/support.hpp"

namespace trainsim {
namespace {

std::string xml_of(const std::string& blueprint) {
  Reading reading;
  const Platform platform = read_platform(yaml(blueprint), reading, {});
  return write_platform_xml(platform, reading);
}

XmlPlatform read_xml(const std::string& text) {
  Remarks warnings;
  return read_platform_xml(text, "test.xml", warnings);
}

Platform from_survey(const std::string& text, const std::string& settings = "{gpu: h100-sxm}",
                     std::vector<std::string>* notes = nullptr) {
  Reading reading;
  Platform platform = complete_platform(read_survey(text, "test"), yaml(settings), reading);
  EXPECT_EQ(read_xml(write_platform_xml(platform, reading)).fabric, platform.fabric);
  if (notes != nullptr) *notes = reading.notes;
  return platform;
}

TEST(PlatformXml, ReadsBackAsTheSameFabric) {
  for_all(40, [] {
    const std::string blueprint = any_blueprint(any_between(1, 20));
    RC_ASSERT(read_xml(xml_of(blueprint)).fabric == platform_of(blueprint).fabric);
  });
}

TEST(PlatformXml, ShippedFilesAreWhatTheirBlueprintsGive) {
  EXPECT_EQ(project_text("platforms/h100-16.xml"), xml_of("{gpu: h100-sxm, nodes: 2}"));
  EXPECT_EQ(project_text("platforms/h200-64.xml"),
            xml_of("{gpu: h200-sxm, nodes: 8, fabric: {topology: top-of-rack}}"));
}

TEST(PlatformXml, ShippedRailOptimizedClustersEqualTheirBlueprints) {
  for (const std::string gpu : {"h100", "h200"}) {
    const std::string stem = "platforms/" + gpu + "-rails";
    EXPECT_EQ(project_text(stem + ".xml"), xml_of(in_project(stem + ".yaml")));
    const Platform read = platform_of(in_project(stem + ".xml"));
    EXPECT_EQ(read.fabric, platform_of(in_project(stem + ".yaml")).fabric);
    EXPECT_EQ(read.gpu.name, gpu + "-sxm");
    // Eight rails, with a leaf for each four of the eight nodes.
    EXPECT_EQ(read.parts().leaf_switches, 16);
  }
}

TEST(PlatformXml, RefusesACabinetOutsideAClusterZone) {
  const std::string text = R"(<platform version="4.1"><zone id="z" routing="Full">
    <cabinet id="c" prefix="g" radical="0-7" suffix="" speed="1Gf" bw="25GBps" lat="1us"/></zone></platform>)";
  EXPECT_THAT(refusal([&] { read_xml(text); }), testing::HasSubstr("routing is Cluster"));
}

TEST(PlatformXml, KeepsEverySetting) {
  const Scratch scratch;
  const Platform platform = platform_of(
      scratch.write("p.xml", xml_of("{gpu: {base: h200-sxm, memory: 94GB}, nodes: 2, fabric: {routing: "
                                    "ecmp}, storage: {write_bandwidth: 3GB/s}, cost: {gpu_hour: 2}}")));
  EXPECT_EQ(platform.gpu.memory.value(), 94e9);
  EXPECT_EQ(platform.gpu.name, "h200-sxm");
  EXPECT_EQ(platform.network.routing, Routing::ecmp);
  EXPECT_EQ(platform.storage.write_bandwidth.value(), 3e9);
  EXPECT_EQ(platform.prices.gpu_hour, Dollars(2));
}

TEST(PlatformXml, IsRewiredOnlyWhileUnedited) {
  const Scratch scratch;
  const std::string text = xml_of("{gpu: h100-sxm, nodes: 2}");
  EXPECT_EQ(platform_of(scratch.write("p.xml", text), {"nodes=4"}).fabric.gpu_count(), 32);
  const std::string edited = scratch.write("p.xml", boost::replace_first_copy(text, "400Gbps", "100Gbps"));
  EXPECT_THAT(refusal([&] { platform_of(edited, {"nodes=4"}); }), HasSubstr("cannot change the wiring"));
}

TEST(PlatformXml, NamesTheElementThatWouldBreakSimGrid) {
  const std::string good = project_text("platforms/by-hand.xml");
  const std::string route = R"(<route src="a0" dst="leaf"><link_ctn id="a0-nic" direction="UP"/></route>)";
  for (const auto& [from, to, message] : std::vector<std::array<std::string, 3>>{
           {R"(<link id="a1-nic")", R"(<link id="a0-nic")",
            "test.xml:19: <link id=\"a0-nic\">: duplicate id"},
           {"DijkstraCache", "Magic", "routing \"Magic\" is not supported"},
           {"400Gbps", "0Gbps", "<link id=\"a0-nic\">: bandwidth"},
           {route, route + route, "duplicate route"},
           {"<router", R"(<host id="lonely" speed="1f"/><router)", "<host id=\"lonely\">: is disconnected"},
           {"<router", "<ruoter", "Did you mean <router>?"},
           {"</zone>", "", "not valid XML"},
           {"<platform", "<!DOCTYPE a [<!ENTITY b \"c\">]><platform", "entities"}}) {
    const std::string text = boost::replace_first_copy(good, from, to);
    EXPECT_THAT(refusal([&] { read_xml(text); }), HasSubstr(message));
  }
  EXPECT_THAT(refusal([] { read_xml("<platform/>"); }), HasSubstr("no <zone>"));
}

TEST(Import, ReadsASlurmTree) {
  std::vector<std::string> notes;
  const Platform platform = from_survey(project_text("tests/data/topology.conf"),
                                        "{gpu: h100-sxm, fabric: {oversubscription: 2}}", &notes);
  EXPECT_EQ(platform.fabric.node_count(), 10);
  EXPECT_EQ(platform.fabric.node_names.back(), "big2-n2");
  EXPECT_EQ(platform.parts().cables[Tier::spine], 40);
  EXPECT_THAT(notes, testing::Contains(HasSubstr("assumed 8 x 400 Gb/s")));
  EXPECT_EQ(from_survey("switchname = a nodes = \"n[1-2], n3\" \\\n linkspeed=1").fabric.node_count(), 3);
  EXPECT_THAT(refusal([] { from_survey("SwitchName=a Switches=b Nodes=n\nSwitchName=b Switches=a"); }),
              HasSubstr("cycle"));
  EXPECT_THAT(refusal([] { from_survey("\nSwitchName=a Switches=b"); }),
              HasSubstr("test:2: the switch \"b\" is not defined"));
}

TEST(Import, MakesEachBlockADomain) {
  EXPECT_THAT(from_survey(project_text("tests/data/topology.yaml"), "{gpu: gb200}").fabric.gpus_by_domain(),
              testing::ElementsAre(testing::SizeIs(72), testing::SizeIs(64)));
}

TEST(Import, CutsABlockThatIsLargerThanADomain) {
  EXPECT_THAT(from_survey("BlockName=b Nodes=n[1-36]", "{gpu: gb200}").fabric.gpus_by_domain(),
              testing::ElementsAre(testing::SizeIs(72), testing::SizeIs(72)));
}

TEST(Import, ReadsWhatScontrolShows) {
  EXPECT_EQ(
      from_survey("SwitchName=a Level=0 Nodes=n[1-2]\nSwitchName=b Level=0 Nodes=n3\nSwitchName=top "
                  "Level=1 Nodes=n[1-3] Switches=a,b")
          .fabric,
      from_survey("SwitchName=a Nodes=n[1-2]\nSwitchName=b Nodes=n3\nSwitchName=top Switches=a,b").fabric);
}

TEST(Import, KeepsTheFastestNics) {
  std::string dump = project_text("tests/data/ibnetdiscover.txt");
  boost::replace_all(dump, "node2 mlx5_1", "node2 ib0");
  Reading reading;
  const Platform platform =
      complete_platform(read_survey(dump, "test"), yaml("{gpu: h100-sxm, gpus_per_node: 1}"), reading);
  for (const Nic& nic : platform.fabric.nics)
    EXPECT_EQ(platform.fabric.links[nic.link].bandwidth.value(), 50e9);
  EXPECT_EQ(platform.parts().core_switches, 0);
}

TEST(Import, KeepsTheCablesOfAnInfinibandDump) {
  std::vector<std::string> notes;
  const Platform platform =
      from_survey(project_text("tests/data/ibnetdiscover.txt"), "{gpu: h100-sxm, gpus_per_node: 2}", &notes);
  const BillOfMaterials parts = platform.parts();
  EXPECT_EQ(std::tuple(platform.fabric.node_count(), parts.leaf_switches, parts.spine_switches,
                       parts.cables[Tier::nic], parts.cables[Tier::spine]),
            std::tuple(3, 2, 2, 5, 5));
  EXPECT_EQ(platform.fabric.links[platform.fabric.nics[3].link].bandwidth.value(), 25e9);
  EXPECT_THAT(notes,
              testing::AllOf(
                  testing::Contains(HasSubstr("missing cables")), testing::Contains(HasSubstr("aggregation")),
                  testing::Contains("1 slow cable at 200 Gb/s, where most run at 400: node2 mlx5_1."),
                  testing::Contains(HasSubstr("uneven"))));
}

TEST(Import, ReadsTreesAndBlocksAsSitesWriteThem) {
  // Two spines with no root, each over both leaves.
  const Platform rootless = from_survey(
      "# By hand\nSwitchName=l1 Nodes=a[01-04],b[1,3]\nswitchname=l2 nodes=c[1-2]-[1-2] "
      "LinkSpeed=400\nSwitchName=s1 Switches=l[1-2]\nSwitchName=s2 Switches=l1,l2\n");
  EXPECT_EQ(std::pair(rootless.fabric.node_count(), rootless.parts().tiers), std::pair(10, 2));
  EXPECT_EQ(from_survey("BlockName=r1 Nodes=n[001-018]\nBlockName=r2 Nodes=n[019-036]\nBlockSizes=18,36\n")
                .fabric.node_count(),
            36);
}

}  // namespace
}  // namespace trainsim
