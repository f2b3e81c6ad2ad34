#include <csignal>

#include "sim/engine/simulation.hpp"
#include "sim/engine/worker.hpp"
#include "tests/support.hpp"

namespace trainsim::engine {
namespace {

template <class Task>
std::string failure_of(Task task) {
  try {
    in_worker(task);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "(none)";
}

TEST(Engine, SharesALinkByMaxMinFairness) {
  const std::vector<Seconds> ends = in_worker([] {
    Simulation simulation;
    simulation.set_network({{1}, {{0}, {0, 0}}});
    std::vector<Seconds> times(2);
    for (const int flow : {0, 1}) {
      simulation.spawn("flow", [&, flow] {
        simulation.transfer(flow, Seconds(2 - flow));
        times[flow] = now();
      });
    }
    simulation.run();
    return times;
  });
  // Both run at a third until the second ends; the first then has 1 s of work left.
  EXPECT_NEAR(ends[1].value(), 3, 1e-9);
  EXPECT_NEAR(ends[0].value(), 4, 1e-9);
}

TEST(Engine, TurnsADeadlockIntoAMessage) {
  EXPECT_THAT(failure_of([] {
                Simulation simulation;
                Signal never;
                simulation.spawn("stuck", [&] { never.wait_until([] { return false; }); });
                simulation.run();
                return 0;
              }),
              HasSubstr("deadlocked"));
}

TEST(Engine, TurnsACrashIntoAMessage) {
  EXPECT_THAT(failure_of([] { return std::raise(SIGSEGV); }), HasSubstr("worker died (Segmentation fault)"));
  EXPECT_THAT(failure_of([] { return std::raise(SIGKILL); }), HasSubstr("worker died (Killed)"));
}

TEST(Engine, PassesOnWhatAnActorThrows) {
  EXPECT_THROW(in_worker([] {
                 Simulation simulation;
                 simulation.spawn("thrower", [] { throw InputError("no"); });
                 simulation.run();
                 return 0;
               }),
               InputError);
}

}  // namespace
}  // namespace trainsim::engine
