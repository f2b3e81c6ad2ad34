#include "sim/formats/incidents/incidents.hpp"
#include "sim/formats/logs/logs.hpp"
#include "tests/support.hpp"

// Ordinary files that are easy to read wrongly.

namespace trainsim {
namespace {

std::string nccl_header(int hosts, int copies = 1) {
  std::string text = "# nThread 1 nGpus 1 minBytes 1000000000 maxBytes 4000000000 step: 2(factor)\n";
  for (int host = 0; host < hosts * copies; ++host)
    text += fmt::format("# Rank {} Pid 1 on gpu_perf{} device 0\n", host % hosts, host);
  return text;
}

std::string nccl_rows(const char* columns, double factor, int rows = 3, const char* in_place_wrong = "0") {
  std::string text;
  for (int row = 0; row < rows; ++row)
    text += fmt::format("{0}000000000 1 float {1} {0}0000.0 100.00 {2:.2f} 0 {0}0000.0 100.00 {2:.2f} {3}\n",
                        1 << row, columns, 100 * factor, in_place_wrong);
  return text;
}

NcclTest nccl_test(const std::string& text) { return read_nccl_tests(text, "x.log").front(); }

TEST(NcclLog, OneWhoseStartIsCutOffHasAsManyRanksAsItsLastSays) {
  const NcclTest test = nccl_test("# Rank 3 Pid 1 on gpu4 device 0\n" + nccl_rows("sum -1", 1.5));
  EXPECT_EQ(std::pair(test.ranks, test.nodes), std::pair(4, 0));
}

TEST(NcclLog, ATestCountsOnlyIfItFinishedOnAllItsNodes) {
  const std::string whole = nccl_rows("sum -1", 1.5);
  EXPECT_EQ(nccl_test(nccl_header(4) + whole).failure, "");
  EXPECT_THAT(nccl_test(nccl_header(4) + nccl_rows("sum -1", 1.5, 2)).failure, HasSubstr("did not finish"));
  EXPECT_THAT(nccl_test(nccl_header(4) + nccl_rows("sum -1", 1.5, 3, "128")).failure,
              HasSubstr("wrong values"));
  EXPECT_THAT(nccl_test(nccl_header(4) + nccl_rows("sum -1", 1.5, 3, "2.5e+06")).failure,
              HasSubstr("wrong values"));
  EXPECT_EQ(nccl_test(nccl_header(4) + nccl_rows("sum -1", 1.5, 3, "2e-07")).failure, "");
  EXPECT_THAT(nccl_test(nccl_header(4, 2) + whole).failure, HasSubstr("was not tested"));
  EXPECT_THAT(nccl_test(whole + "srun: error: a: task 1: Segmentation fault").failure, HasSubstr("error"));
  EXPECT_THAT(nccl_test(nccl_header(4) + whole + "# Avg bus bandwidth : 1\n" + nccl_header(4)).failure,
              HasSubstr("no result"));
}

TEST(NcclLog, KnowsItsCollectiveOrListsThoseThatItMayBe) {
  using Ops = std::vector<Op>;
  for (const auto& [columns, factor, ops] : {std::tuple{"sum -1", 1.5, Ops{Op::all_reduce}},
                                             {"sum -1", 1.0, Ops{Op::sendrecv}},
                                             {"sum -1", 0.75, Ops{Op::reduce_scatter}},
                                             {"none 0", 1.0, Ops{Op::broadcast}},
                                             {"none -1", 0.75, Ops{Op::all_gather, Op::alltoall}}})
    EXPECT_EQ(nccl_test(nccl_header(4) + nccl_rows(columns, factor)).ops, ops) << columns << factor;
  EXPECT_THAT(refusal([] { nccl_test(nccl_header(4) + nccl_rows("sum 0", 1)); }),
              HasSubstr("reduce_perf is not one"));
  EXPECT_DOUBLE_EQ(nccl_test("# size cputime algbw busbw\n1000000000 1 float sum -1 12.30 100.00 150.00 0\n")
                       .rows.at(0)
                       .time.value(),
                   0.01);
}

Platform surveyed(const std::string& text, const std::string& gpu, Reading& reading) {
  return complete_platform(read_survey(text, "x"), yaml("{gpu: " + gpu + "}"), reading);
}

std::vector<std::size_t> domains_in(const std::string& text) {
  Reading reading;
  std::vector<std::size_t> sizes;
  for (const auto& domain : surveyed(text, "gb200", reading).fabric.gpus_by_domain())
    sizes.push_back(domain.size());
  return sizes;
}

/// One rack on four rails. `speed_of` is empty for a cable that is down.
std::string rack_dump(const std::function<std::string(int rail, int tray)>& speed_of) {
  std::string text;
  for (int rail = 0; rail < 4; ++rail) {
    text += fmt::format("Switch 64 \"S-{0}\" # \"rail{0}\"\n[40] \"S-9\"[1] # \"spine\" lid 9 4xNDR\n", rail);
    for (int tray = 1; tray <= 18; ++tray) {
      if (!speed_of(rail, tray).empty())
        text += fmt::format("[{1}] \"H-{0}{1}\"[1] # \"tray{1:02} mlx5_{0}\" lid 1 {2}\n", rail, tray,
                            speed_of(rail, tray));
    }
  }
  return text;
}

TEST(Topology, KeepsItsRackWhicheverCableIsDown) {
  for_all(30, [] {
    const std::pair down{any_between(0, 3), any_between(1, 18)};
    RC_ASSERT(domains_in(rack_dump([&](int rail, int tray) {
                return std::pair(rail, tray) == down ? "" : "4xNDR";
              })) == std::vector<std::size_t>{72});
  });
  Reading reading;
  surveyed(rack_dump([](int rail, int tray) { return rail == 1 && tray == 7 ? "4x???" : "4xNDR"; }), "gb200",
           reading);
  EXPECT_THAT(reading.warnings.at(0).text, HasSubstr("rail1 to tray07"));
}

TEST(Topology, UsesTheRacksThatTheFileLists) {
  const std::vector<std::size_t> two_racks{32, 32};
  EXPECT_EQ(domains_in(
                "# From SwitchName=all\n- {topology: a, tree: {switches: [{switch: s, nodes: 'n[01-16]'}]}}\n"
                "- {topology: b, block: {blocks: [{block: x, nodes: 'n[01-04],n[13-16]'}, {block: y, nodes: "
                "'n[05-12]'}]}}"),
            two_racks);
  EXPECT_EQ(
      domains_in("BlockName=x Nodes=n[1-8]\nAggregatedBlock=x,y Nodes=n[1-16]\nBlockName=y Nodes=n[9-16] \\"),
      two_racks);
  EXPECT_EQ(
      domains_in(
          R"(- {topology: a, block: {blocks: [{block: "s-1", nodes: "h-[1-8]"}, {block: "s-2", nodes: "h-[9-16]"}]}})"),
      two_racks);
  for (const auto& [text, message] :
       {std::pair{"RingName=r Nodes=n[1-8]", "ring topologies"},
        {"SwitchName=a Switches=b Nodes=n1\nSwitchName=b Switches=a", "cycle: "},
        {"CA 11 1 0x00b1 4x HDR - SW 1 1 0x00a1", "without -p"}})
    EXPECT_THAT(refusal([given = text] { domains_in(given); }), HasSubstr(message));
}

IncidentFile incidents_in(const std::string& text) { return read_incidents(text, "x", {}); }

TEST(Incidents, CountsWhatEachRowSays) {
  for (const auto& [text, faults] :
       {std::pair{"start,nodes affected\n2027-03-02,4.0\n2027-03-14,3.0\n2027-03-15,n/a\n", 8},
        {R"([{"start": "2027-03-02", "nodes": ["a1", "a2"]}])", 2},
        {"{\"start\": \"2027-03-02\"}\n{\"start\": \"2027-03-09\", \"node\": \"a1\"}\n", 2},
        {"NodeName|TimeStart|TimeEnd\n|2027-03-01T08:00:00|Unknown\na1|2027-03-02T10:00:00|2027-03-02T12:00:"
         "00\na1|2027-03-02T12:00:00|Unknown\n",
         1}})
    EXPECT_EQ(incidents_in(text).incident_list.faults.size(), faults) << text;
  EXPECT_EQ(incidents_in("start,duration (mm:ss)\n2027-03-02 06:00,30:00\n").incident_list.faults[0].repair,
            30 * minute);
  EXPECT_EQ(incidents_in("start,end\n2027-03-02 23:00,04:00\n").incident_list.faults[0].repair, 5 * hour);
}

TEST(Incidents, AsksAboutAColumnThatItDoesNotKnow) {
  EXPECT_THAT(incidents_in("node install,nodenum,start\nx,1,2027-03-02\n").columns,
              HasSubstr("node = \"nodenum\""));
  EXPECT_THAT(refusal([] { incidents_in("node install,start\nx,2027-03-02\n"); }),
              HasSubstr("is \"node install\" the node of a fault?"));
  EXPECT_THAT(refusal([] { incidents_in("start,signed off\n2027-03-02,2027-03-04\n"); }),
              HasSubstr("failures.columns.end"));
  IncidentOptions options;
  options.columns[Column::node] = "none";
  options.columns[Column::end] = "Signed off";
  EXPECT_EQ(read_incidents("node type,start,signed off\nx,2027-03-02,2027-03-04\n", "x", options)
                .incident_list.faults[0]
                .repair,
            2 * day);
}

}  // namespace
}  // namespace trainsim
