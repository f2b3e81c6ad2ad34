#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/vector.hpp>
#include <functional>
#include <sstream>
#include <string>
#include <vector>

// SimGrid allows one engine in a process, never resets its clock, and aborts on bad input. So every
// simulation runs in a forked worker, and the calling process never starts an engine.
namespace trainsim::engine {

struct WorkerOutcome {
  enum class Status : char { done, bad_input, failed };
  Status status = Status::failed;
  std::string bytes;  ///< The result, or the message.

  /// Throws what the worker threw.
  const std::string& value() const;
};

/// Runs `task(0)` to `task(count - 1)`, each in a process of its own and at most `jobs` at once, and reports
/// each as it ends. Workers die with their parent.
void run_workers(int count, int jobs, const std::function<std::string(int)>& task,
                 const std::function<void(int, WorkerOutcome)>& report);

int available_cores();

/// The results of `task`, in order. `on_progress` hears how many are done.
template <class Task>
auto map_in_workers(int count, int jobs, Task task, const std::function<void(int)>& on_progress = {}) {
  std::vector<decltype(task(0))> results(count);
  int done = 0;
  run_workers(
      count, jobs,
      [&](int index) {
        std::ostringstream bytes;
        cereal::BinaryOutputArchive{bytes}(task(index));
        return std::move(bytes).str();
      },
      [&](int index, const WorkerOutcome& outcome) {
        std::istringstream bytes(outcome.value());
        cereal::BinaryInputArchive{bytes}(results[index]);
        if (on_progress) on_progress(++done);
      });
  return results;
}

template <class Task>
auto in_worker(Task task) {
  return std::move(map_in_workers(1, 1, [&](int /*index*/) { return task(); }).front());
}

}  // namespace trainsim::engine
