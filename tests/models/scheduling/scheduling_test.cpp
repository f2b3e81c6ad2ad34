#include <nlohmann/json.hpp>

#include "models/scheduling/cycle.hpp"
#include "sim/keys/parsers.hpp"
#include "sim/text/text.hpp"
#include "tests/support.hpp"

namespace trainsim::scheduling {
namespace {

using Example = nlohmann::json;

int number_in_list(const Example& list, const Example& name) {
  return static_cast<int>(
      std::find_if(list.begin(), list.end(), [&](const Example& each) { return each["name"] == name; }) -
      list.begin());
}

Queues queues_of(const Example& example) {
  Queues queues;
  for (const Example& each : example["queues"]) {
    const auto amount = [&](const char* key) {
      return each.value(key, -1.0) < 0 ? unlimited : each[key].get<double>();
    };
    queues.push_back({each["name"],
                      each.contains("parent") ? number_in_list(example["queues"], each["parent"]) : absent,
                      amount("quota"), std::max(0.0, each.value("weight", 1.0)), amount("limit"),
                      each.value("priority", 0)});
  }
  return queues;
}

void check_fair_share(const Example& example) {
  const Queues queues = queues_of(example);
  Uses uses;
  for (const Example& each : example["queues"]) uses.push_back({.pending = each.value("request", 0.0)});
  const std::vector<double> shares = fair_shares(queues, Children(queues), uses, example["gpus"]);
  for (const auto& [name, share] : example["expect"]["share"].items())
    EXPECT_NEAR(shares[number_in_list(example["queues"], name)], share.get<double>(), 1e-9) << name;
}

/// An example names its levels from the widest down.
Level level_of(const Example& example, const std::string& name) {
  const Example levels = example.value("levels", Example::array());
  const auto found = std::find(levels.begin(), levels.end(), name);
  return found == levels.end()
             ? Level::cluster
             : static_cast<Level>(static_cast<int>(Level::domain) + (levels.end() - found - 1));
}

FloorMap floor_of(const Example& example) {
  FloorMap map;
  PerEnum<Level, std::map<std::string, int>> numbers;
  for (const Example& node : example["nodes"]) {
    PerEnum<Level, int> groups;
    std::string path;
    for (const std::string name : example.value("levels", Example::array())) {
      auto& known = numbers[level_of(example, name)];
      groups[level_of(example, name)] =
          known.try_emplace(path += node[name].get<std::string>(), known.size()).first->second;
    }
    map.add_node(node["gpus"], groups[Level::domain], groups[Level::leaf], groups[Level::pod]);
  }
  return map;
}

Policy kai(std::string_view placement = "binpack") {
  return {.name = "kai",
          .order = Order::fair_share,
          .weights = {},
          .blocking = false,
          .seating = {row_of(placers())(placement)},
          .fractions = true,
          .preemption = Preemption::own_queue,
          .reclaim = true,
          .consolidation = true,
          .min_runtime = {},
          .requeue_delay = {}};
}

void wait_in_line(Board& board, int job, int kind, Seconds estimate = {}) {
  board.lines[kind].insert(
      {.job = job, .kind = kind, .priority = board.kinds[kind].priority, .estimate = estimate});
  count_pending(board.uses, board.queues, board.kinds[kind], 1);
}

void run_on(Board& board, const Running& job) {
  board.floor.take(board.running.emplace_back(job).seats);
  count_held(board.uses, board.queues, board.kinds[job.kind], 1);
}

void check_action(const Example& example) {
  const Queues queues = queues_of(example);
  const FloorMap map = floor_of(example);
  std::vector<JobKind> kinds;
  Board board{queues, kinds, Floor(map)};
  for (int job = 0; const Example& each : example["jobs"]) {
    kinds.push_back({{each["pods"], each["gpus_per_pod"], 0, level_of(example, each.value("required", "")),
                      level_of(example, each.value("preferred", ""))},
                     number_in_list(example["queues"], each["queue"]),
                     each["priority"],
                     each["priority"] < 100});
    Seats seats;
    for (const Example& name : each.value("running_on", Example::array())) {
      const int node = number_in_list(example["nodes"], name);
      seats.push_back(
          {node, each["gpus_per_pod"],
           each.contains("on_gpu") ? 10 * node + std::stoi(each["on_gpu"][0].get<std::string>()) : absent});
    }
    seats.empty() ? wait_in_line(board, job, job) : run_on(board, {job, job, seats});
    ++job;
  }
  const Policy policy = kai(example.value("placement", "binpack"));
  Cycle cycle(policy, board);
  const std::map<std::string, void (*)(Cycle&)> actions{{"allocate", allocate},
                                                        {"consolidation", consolidate},
                                                        {"reclaim", reclaim},
                                                        {"preempt", preempt_in_own_queue}};
  actions.at(example["action"])(cycle);
  for (const auto& [name, expected] : example["expect"].items()) {
    const int job = number_in_list(example["jobs"], name);
    const auto running = std::ranges::find(board.running, job, &Running::job);
    const bool ran = running != board.running.end();
    const Seats& seats = ran ? cycle.seats_of(*running) : cycle.decisions.started[job];
    const std::vector<int> nodes = nodes_of(seats);
    EXPECT_EQ(nodes.empty()             ? (ran ? "evicted" : "waits")
              : !ran                    ? "starts"
              : seats == running->seats ? "keeps_running"
                                        : "moved",
              expected["state"])
        << name;
    std::set<int> wanted;
    for (const Example& node : expected.value("nodes", Example::array()))
      wanted.insert(number_in_list(example["nodes"], node));
    EXPECT_TRUE(wanted.empty() || std::ranges::equal(nodes, wanted))
        << name << " is on " << testing::PrintToString(nodes);
  }
}

TEST(Kai, AgreesWithItsOwnExamples) {
  std::istringstream lines(project_text("tests/data/scheduling/kai.jsonl"));
  int count = 0;
  for (std::string line; std::getline(lines, line); ++count) {
    const Example example = Example::parse(line);
    SCOPED_TRACE(example["id"].get<std::string>());
    example["kind"] == "action" ? check_action(example) : check_fair_share(example);
  }
  EXPECT_EQ(count, 131);
}

FloorMap racks(int count, int nodes, int gpus) {
  FloorMap map;
  for (int node = 0; node < count * nodes; ++node) map.add_node(gpus, node / nodes, node / nodes, 0);
  return map;
}

TEST(Blocks, ARackOf18HoldsOneSegmentOf16AndFourOf4) {
  const FloorMap map = racks(1, 18, 4);
  const Seating seating{row_of(placers())("block")};
  for (const auto& [segment, room] : {std::pair{16, 1}, {9, 2}, {8, 2}, {4, 4}}) {
    Floor floor(map);
    int seated = 0;
    while (!seating.seat(floor, {.parts = segment, .each = 4, .segment = segment}).empty()) ++seated;
    EXPECT_EQ(seated, room) << segment;
  }
}

TEST(Blocks, AJobWaitsForOneRackUnlessItHasSegments) {
  const FloorMap map = racks(2, 18, 4);
  const Seating seating{row_of(placers())("block")};
  Floor floor(map);
  for (int job = 0; job < 2; ++job) seating.seat(floor, {.parts = 10, .each = 4});
  EXPECT_FALSE(seating.fits(floor, {.parts = 16, .each = 4}));
  EXPECT_TRUE(seating.fits(floor, {.parts = 16, .each = 4, .segment = 8}));
}

TEST(FairTree, RanksQueuesByUseOverWeight) {
  const Queues queues{{.name = "a", .weight = 1},
                      {.name = "b", .weight = 4},
                      {.name = "c", .weight = 1},
                      {.name = "d", .weight = 1}};
  EXPECT_THAT(
      fair_tree_factors(queues, Children(queues), {{.past = 3}, {.past = 8}, {.past = 1}, {.past = 9}}),
      testing::ElementsAre(0.5, 0.75, 1, 0.25));
}

TEST(Backfill, StartsOnlyAJobThatEndsBeforeTheReservation) {
  const Queues queues(1);
  const FloorMap map = racks(1, 2, 8);
  const std::vector<JobKind> kinds{{{1, 8}}, {{2, 8}}};
  const Policy policy{.name = "",
                      .order = Order::priority,
                      .weights = {},
                      .backfill = true,
                      .backfill_depth = 500,
                      .seating = {},
                      .min_runtime = {},
                      .requeue_delay = {}};
  Board board{queues, kinds, Floor(map)};
  run_on(board, {0, 0, {{0, 8}}, {}, hour});
  wait_in_line(board, 1, 1, hour);
  wait_in_line(board, 2, 0, 2 * hour);
  wait_in_line(board, 3, 0, hour / 2);
  EXPECT_THAT(decide(policy, board).started, testing::ElementsAre(testing::Key(3)));
}

TEST(Scheduling, JobsThatDifferOnlyInPriorityShareALineUnlessALaterOneMightPreempt) {
  const std::vector<JobKind> kinds{{{1, 8}, 0, 5}, {{1, 4}, 0, 5}, {{1, 8}, 0, 9}};
  Policy policy = kai("binpack");
  EXPECT_THAT(lines_of(policy, kinds), testing::ElementsAre(0, 1, 0));
  policy.order = Order::submit;
  policy.preemption = Preemption::any_queue;
  EXPECT_THAT(lines_of(policy, kinds), testing::ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace trainsim::scheduling
