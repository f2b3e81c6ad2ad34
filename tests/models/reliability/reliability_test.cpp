#include <algorithm>

#include "models/facility/site.hpp"
#include "models/reliability/checkpoints.hpp"
#include "models/reliability/fault_stream.hpp"
#include "tests/support.hpp"

namespace trainsim {
namespace {

std::vector<Fault> faults_until(Seconds end, const std::vector<std::string>& assignments) {
  const Scenario scenario = scenario_of(small_job, assignments);
  const Fleet fleet = describe_fleet(scenario.platform->fabric, scenario.deploy().place());
  const std::vector<Cause> causes = causes_for_job(scenario.failures, fleet);
  FaultStream stream(scenario.failures, causes, fleet, 1);
  std::vector<Fault> faults;
  for (Fault fault = stream.next(); fault.time < end; fault = stream.next()) faults.push_back(fault);
  return faults;
}

TEST(Goodput, HasThePublishedExactValues) {
  EXPECT_NEAR(exact_goodput(Seconds(44640), Seconds(1640), Seconds(30), Seconds(600)), 0.95091, 1e-5);
  EXPECT_NEAR(exact_goodput(Seconds(1824.4), Seconds(468), Seconds(60), Seconds(600)), 0.55007, 1e-5);
}

TEST(Goodput, IsHighestAtTheOptimalInterval) {
  for_all(100, [] {
    const Seconds mtbf(any_between(1000, 100000));
    const Seconds save(any_between(1, 600));
    const Seconds best = optimal_interval(mtbf, save);
    for (const double factor : {0.98, 1.02})
      RC_ASSERT(exact_goodput(mtbf, best * factor, save, minute) < exact_goodput(mtbf, best, save, minute));
  });
}

TEST(Repairs, FollowTheTracesQuantilesAndMean) {
  const RepairTime measured;
  EXPECT_THAT(measured.at(0.5) / hour, within(0.001, 20.4));
  double mean = 0;
  for (int step = 0; step < 10000; ++step) mean += measured.at((step + 0.5) / 10000) / hour / 10000;
  EXPECT_THAT(mean, within(0.01, 133));
}

TEST(Delay, CutOffHasTheMeanOfItsDraws) {
  const Delay delay = Delay::with_p95(5 * hour, 20 * hour);
  constexpr int draws = 100'000;
  RandomStream random(1);
  Seconds mean;
  for (int draw = 0; draw < draws; ++draw) mean += std::min(8 * hour, delay.draw(random)) / draws;
  EXPECT_THAT(delay.mean_up_to(8 * hour).value(), within(0.01, mean.value()));
}

TEST(Restart, GrowsAsByteRobustsRequeuesDo) {
  for (const auto& [gpus, seconds] : {std::pair{2048, 454}, {4096, 545}, {8192, 635}, {16384, 768}})
    EXPECT_THAT(usual_restart_time(gpus).value(), within(0.015, 0.6 * seconds));
}

TEST(FaultStream, BurstsKeepTheRateAndWidenTheGaps) {
  const std::vector<Fault> faults =
      faults_until(20000 * hour, {"failures={job_mtbf: 1h, weibull_shape: 0.62}"});
  EXPECT_THAT(static_cast<double>(faults.size()), within(0.04, 20000));
  double squares = 0;
  for (std::size_t index = 1; index < faults.size(); ++index)
    squares += std::pow((faults[index].time - faults[index - 1].time) / hour, 2);
  EXPECT_THAT(squares / 20000,
              within(0.12, std::tgamma(1 + 2 / 0.62) / std::pow(std::tgamma(1 + 1 / 0.62), 2)));
}

TEST(FaultStream, ANewCauseLeavesTheOthersAlone) {
  std::vector<Fault> both = faults_until(year, {"failures.causes={a: {mtbf: 9d}, b: {mtbf: 5d}}"});
  std::erase_if(both, [](const Fault& fault) { return fault.cause == 0; });
  EXPECT_TRUE(std::ranges::equal(both, faults_until(year, {"failures.causes={b: {mtbf: 5d}}"}), {},
                                 &Fault::time, &Fault::time));
}

TEST(FaultStream, ScalesATraceToTheJob) {
  const std::string incident_list = "failures={trace: tests/data/events.json, trace_nodes: 4}";
  EXPECT_EQ(faults_until(year, {incident_list}).size(), 4);
  EXPECT_EQ(faults_until(year, {incident_list, "platform.nodes=16"}).size(), 16);
  // Four faults in ten days on four nodes.
  EXPECT_THAT(
      static_cast<double>(
          faults_until(5000 * day, {incident_list, "failures.mode=resample", "platform.nodes=8"}).size()),
      within(0.05, 4000));
}

TEST(Stretch, AgreesWithPlayingEveryStep) {
  for_all(200, [] {
    PerEnum<Store, SaveCycle> cycles;
    PerEnum<Store, double> unsaved;
    for (const Store store : all_of<Store>()) {
      cycles[store].every_steps = any_between(1, 12);
      cycles[store].cost = Seconds(any_between(0, 30));
      cycles[store].durable_after = cycles[store].cost + Seconds(any_between(0, 9));
      unsaved[store] = any_between(0, 14);
    }
    const Stretch stretch(Seconds(3), cycles, unsaved);
    const Seconds end(any_between(0, 900) + 0.5);
    int steps = 0;
    double newest = 0;
    for (Seconds now(3); now <= end; now += Seconds(3)) {
      const Seconds step_end = now;
      ++steps;
      for (const Store store : all_of<Store>()) {
        if (++unsaved[store] < cycles[store].every_steps) continue;
        unsaved[store] = 0;
        now += cycles[store].cost;
        if (store == Store::shared && step_end + cycles[store].durable_after <= end) newest = steps;
      }
    }
    RC_ASSERT(stretch.steps_done_by(end) == steps);
    RC_ASSERT(stretch.newest_copy(Store::shared, end, end) <= newest);
  });
}

TEST(Cost, ByHand) {
  const Platform owned = platform_of(
      "{gpu: h100-sxm, nodes: 128, cost: {node: 200000, switch: 30000, transceiver: 500, cable: 100, life: "
      "4y, kwh: 0.1}, power: {node: 10kW, switch: 0, transceiver: 0, pue: 1.5}}");
  const RunCost cost = Site(owned, 1024, 1024, {1}).cost({{year}});
  EXPECT_DOUBLE_EQ(cost.network.value(), 48 * 30000 + 4096 * 500 + 2048 * 100);
  // 128 GB/s of storage, on 10 switches and 2 x (128 + 3) cables.
  // It holds 10 TB a node.
  const double price =
      128 * 200000 + cost.network.value() + 128 * 2000 + 1280 * 200 + 10 * 32000 + 262 * 1300;
  const double kilowatts = 1280 + (128 * 30 + 10 * 768 + 262 * 16) / 1000.0;
  // A loan at 10% over four years takes 0.31547 of its sum a year.
  EXPECT_THAT(cost.total().value(),
              within(1e-5, price * (0.31547 + 0.03) + kilowatts * (170 * 12 + 0.1 * 1.5 * 8766)));
  const Platform rented = platform_of("{gpu: h100-sxm, nodes: 128, cost: {gpu_hour: $2.50}}");
  EXPECT_DOUBLE_EQ(Site(rented, 1024, 1024, {1}).cost({{day}}).total().value(), 1024 * 24 * 2.5);
}

TEST(Cost, OfOwningIsInThePublishedRange) {
  // SemiAnalysis's figures for a GPU-hour, from a hyperscaler's to a neocloud's, with 10% to spare at the
  // top.
  for (const auto& [gpu, least, most] :
       {std::tuple{"h100-sxm", 1.17, 1.69}, {"b200", 1.73, 2.34}, {"gb200", 1.86, 2.75}}) {
    const Platform platform = platform_of(fmt::format("{{gpu: {}, nodes: 288}}", gpu));
    const int gpus = platform.fabric.gpu_count();
    const double hourly = Site(platform, gpus, gpus, {0.9}).cost({{hour}}).total().value() / gpus;
    EXPECT_THAT(hourly, testing::AllOf(testing::Gt(least), testing::Lt(1.1 * most))) << gpu;
  }
}

}  // namespace
}  // namespace trainsim
