#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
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

TEST(Engine, TasksSideBySideShareTheirWorkers) {
  struct Count {
    std::atomic<int> alive, most, started;
  };
  auto* count =
      new (mmap(nullptr, sizeof(Count), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Count{};
  std::vector<std::vector<int>> results(4);
  side_by_side(4, 3, [&](int task) {
    results[task] = map_in_workers(task + 2, 3, [&](int index) {
      const int alive = ++count->alive;
      for (int most = count->most; alive > most && !count->most.compare_exchange_weak(most, alive);) {
      }
      // The first three can end only if they run together.
      for (++count->started; count->started < 3;) usleep(100);
      usleep(2000);
      --count->alive;
      return 10 * task + index;
    });
  });
  EXPECT_EQ(count->most, 3);
  EXPECT_THAT(results[1], testing::ElementsAre(10, 11, 12));
  munmap(count, sizeof(Count));
}

TEST(Engine, EndsTheOtherTasksWhenOneFails) {
  const auto task = [](int index) {
    in_worker([&] { return index == 0 ? pause() : throw InputError("no"); });
  };
  EXPECT_THROW(side_by_side(2, 2, task), InputError);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

}  // namespace
}  // namespace trainsim::engine
