#include <tuple>

#include "sim/formats/files/files.hpp"
#include "sim/formats/incidents/incidents.hpp"
#include "sim/formats/logs/logs.hpp"
#include "tests/support.hpp"

namespace trainsim {
namespace {

TEST(Incidents, AreReadFromASpreadsheetAsItIsSaved) {
  const IncidentFile list = read_incidents(project_text("tests/data/incidents.csv"), "x.csv", {});
  const auto& faults = list.incident_list.faults;
  ASSERT_EQ(faults.size(), 6);
  EXPECT_EQ(faults[0].start, 6 * hour);
  EXPECT_EQ(faults[2].repair, 2 * hour);
  EXPECT_EQ(faults[3].start, 13 * day + 9.5 * hour);
  EXPECT_FALSE(faults[4].repair);
  EXPECT_EQ(faults[5].repair, 12 * hour);
  EXPECT_THAT(list.incident_list.causes, testing::ElementsAre("Power", "GPU", "NIC; flapping"));
  EXPECT_THAT(list.remarks, testing::Contains("x.csv: skipped: no readable start (line 7)."));
}

TEST(Incidents, TakeOtherColumnsAndUnits) {
  for (const char* text : {"Date,Time,Host,Downtime (hours)\n2027-03-01,06:00,a1-a2,1.5",
                           "host\tstart (days)\tend (days)\na[1-2]\t0,25\t0,3125",
                           "sep=;\nReported by;failedAt;Server;Resolved\nme;1803880800;\"a1, a2\";1803886200",
                           "node|start|duration\na1 a2|46447.25|90min"}) {
    const IncidentList incident_list = read_incidents(text, "x.csv", {}).incident_list;
    ASSERT_EQ(incident_list.nodes, 2) << text;
    EXPECT_EQ(std::pair(incident_list.faults[0].start, incident_list.faults[0].repair),
              std::pair(6 * hour, std::optional(1.5 * hour)))
        << text;
  }
}

TEST(Incidents, FindEachColumnByItsHeadingAndItsContent) {
  for (const char* text :
       {"Node,Downtime start,Downtime end\nn1,2027-03-01 06:00,2027-03-02 06:00",
        "Date,Failed node,Reason,Hours down\n2027-03-01 06:00,n1,GPU,24",
        "Start,Node,Time to repair (min)\n2027-03-01 06:00,n1,\"1,440\"",
        "Date,Start time,End time,Duration,Node\n2027-03-01,06:00,,1-00:00:00,n1",
        "Job start,Failed,Expected end,End,Node\n2027-02-01,2027-03-01 06:00,2027-03-09,2027-03-02 06:00,n1",
        "Node,Failure date,Resolution,Repair date\nn1,2027-02-28 22:00 PST,RMA,2027-03-02 07:00 CET",
        R"([{"start": "2027-03-01T06:00:00Z", "duration": "PT23H60M", "node": "n1"}])"}) {
    const IncidentList incident_list = read_incidents(text, "x.csv", {}).incident_list;
    ASSERT_EQ(incident_list.nodes, 1) << text;
    EXPECT_EQ(std::pair(incident_list.faults[0].start, incident_list.faults[0].repair),
              std::pair(6 * hour, std::optional(day)))
        << text;
  }
  const IncidentFile overnight =
      read_incidents("Node type,Node name,Date,From,To\nH100,a,2027-03-01,23:00,1:00 AM", "x.csv", {});
  EXPECT_EQ(overnight.incident_list.faults[0].repair, 2 * hour);
  EXPECT_EQ(overnight.columns, R"(start = "Date" with "From", end = "To", node = "Node name")");
}

TEST(Incidents, CountTheHostsInACell) {
  for (const auto& [cell, hosts] : {std::pair{"\x1B[32mrack 3 top\x1B[0m", 1},
                                    {"gpu01-04", 4},
                                    {"gpu01 - gpu04, gpu07", 5},
                                    {"gpu[01–03]", 3},
                                    {"gpu05, gpu06 and gpu07/gpu08", 4},
                                    {"gpu01 (GPU 3, bus 0x1b)", 1},
                                    {"gpu02 GPU5", 1},
                                    {"rack1/node2", 1},
                                    {"<b>hot</b>, 46 ℃", 1},
                                    {"cnode3-002 r1-n2", 2}}) {
    EXPECT_EQ(read_incidents(std::string("start;node\n2h;gpu99\n1h;") + cell, "x.csv", {})
                  .incident_list.faults.size(),
              1 + hosts)
        << cell;
  }
  EXPECT_EQ(read_incidents("start,nodes affected\n1h,8", "x.csv", {}).incident_list.faults.size(), 8);
  EXPECT_EQ(read_incidents("start,node\n1h,r01-04\n2h,r05-02", "x.csv", {}).incident_list.faults.size(), 2);
  EXPECT_THAT(read_incidents("start,node\n1h,r01-04", "x.csv", {}).remarks,
              testing::Contains(HasSubstr("taken as one node")));
}

TEST(Incidents, WarnOfAMistypedYear) {
  EXPECT_THAT(read_incidents("start\n2027-03-01\n2007-03-02\n2027-03-09", "x.csv", {}).remarks,
              testing::Contains(HasSubstr("Check those years")));
}

TEST(Incidents, NeverGuessADateOrAUnit) {
  const std::string text = "start,node\n03/04/2027,a\n03/05/2027,b";
  EXPECT_THAT(refusal([&] { read_incidents(text, "x.csv", {}); }),
              HasSubstr("x.csv:2: the date \"03/04/2027\" is ambiguous"));
  EXPECT_EQ(read_incidents(text, "x.csv", {.columns = {}, .date_order = DateOrder::day_first})
                .incident_list.faults[1]
                .start,
            30 * day);
  EXPECT_EQ(read_incidents(text + "\n03/25/2027,c", "x.csv", {}).incident_list.faults[1].start, day);
  EXPECT_THAT(refusal([] { read_incidents("start,node\n12,a", "x.csv", {}); }), HasSubstr("has no unit"));
}

TEST(Incidents, PairEachEndWithItsOwnStart) {
  const auto faults =
      read_incidents(project_text("tests/data/events.json"), "x.json", {}).incident_list.faults;
  ASSERT_EQ(faults.size(), 4);
  EXPECT_EQ(faults[0].repair, 2 * day);
  EXPECT_EQ(faults[2].repair, 6 * hour);
}

TEST(NcclLog, SurvivesPrefixesColoursAndCutRows) {
  const auto tests = read_nccl_tests(
      "[1,0]<stdout>:\x1B[32m  1073741824  268435456  float  sum  -1  4607.6  233.04  436.95  0  4565.6  "
      "235.18  440.96  0\x1B[0m\n"
      "0:  2147483648  536870912  float  sum  -1host7:12:12 [0] NCCL INFO AllReduce: 64 Bytes\n"
      "host7:12:12 [0] NCCL INFO more\n"
      "0:  9074.5  236.65  443.72  0\n"
      "# Collective test starting: all_gather_perf\n"
      "#  Rank  0 Pid 1 on a device 0\n#  Rank  1 Pid 2 on b device 0\n"
      "  4096  512  float  20.48  0.20  0.10  N/A  20.0  0.20  0.10  N/A\n",
      "x.log");
  ASSERT_EQ(tests.size(), 2);
  EXPECT_EQ(std::tuple(tests[0].ops.at(0), tests[0].ranks, tests[0].rows.size()),
            std::tuple(Op::all_reduce, 16, 2));
  EXPECT_DOUBLE_EQ(tests[0].rows[1].time / microsecond, 9074.5);
  EXPECT_EQ(std::tuple(tests[1].ops.at(0), tests[1].ranks, tests[1].nodes), std::tuple(Op::all_gather, 2, 2));
}

TEST(NcclLog, TellsItsGroupsItsGpuAndItsOwnFailures) {
  const std::string ranks =
      "# Rank 0 Group 0 Pid 1 on a device 0 [0x07] NVIDIA A100-SXM4-40GB\n# Rank 1 Group 1 Pid 2 on a device "
      "1\n"
      "# Rank 2 Group 0 Pid 3 on b device 0\n# Rank 3 Group 1 Pid 4 on b device 1\n";
  const std::string row = "4096 512 float sum -1 20.48 0.20 0.20 ";
  const NcclTest test = read_nccl_tests(ranks + row + "0\n", "all_reduce.log").front();
  EXPECT_EQ(std::tuple(test.groups, test.ranks, test.nodes, test.gpu, test.failure),
            std::tuple(2, 2, 2, "a100", ""));
  for (const char* ending :
       {"512", "0\n# Out of bounds values : 14 FAILED", "0\nb: Test NCCL failure common.cu:958"})
    EXPECT_NE(read_nccl_tests(row + ending, "all_reduce.log").front().failure, "") << ending;
}

TEST(NcclLog, IsTheSameUnderSrunAndAmongNcclsOwnLines) {
  const std::string plain = project_text("scenarios/own-cluster/all_reduce.log");
  std::string noisy;
  for (const std::string_view line : split(plain, '\n'))
    noisy += fmt::format(" 0: {}\n 1: gpu02:102:102 [0] NCCL INFO Connected all rings\n", line);
  for (const std::string& text : {plain, noisy}) {
    const auto found = read_nccl_tests(text + text, "unnamed");
    ASSERT_EQ(found.size(), 2);
    EXPECT_EQ(std::tuple(found[1].ops.at(0), found[1].ranks, found[1].rows.size()),
              std::tuple(Op::all_reduce, 2, 5));
  }
}

TEST(MegatronLog, IgnoresWarmUpAndSpikes) {
  const TrainingLog log = load_training_log(in_project("scenarios/own-cluster/train.log"));
  EXPECT_DOUBLE_EQ(log.runs.at(0).step_time.value(), 3.5);
  EXPECT_EQ(log.runs.at(0).ignored, 2);
  EXPECT_EQ(log.arguments.values.at("world_size").text, "64");
}

}  // namespace
}  // namespace trainsim
