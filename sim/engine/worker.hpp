#pragma once

#include <atomic>
#include <cereal/archives/binary.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/vector.hpp>
#include <functional>
#include <span>
#include <sstream>

namespace trainsim {

/// Workers are forks of one program, so a plain struct travels as its bytes.
template <class Archive, class Plain>
requires std::is_aggregate_v<Plain> && std::is_trivially_copyable_v<Plain>
void serialize(Archive& archive, Plain& plain) { archive(cereal::binary_data(&plain, sizeof plain)); }

// SimGrid allows one engine in a process, never resets its clock, and aborts on bad input. So every
// simulation runs in a forked worker, and the calling process never starts an engine.
namespace engine {

/// Runs `task(0)` to `task(count - 1)`, each in a process of its own, and hands over each one's bytes as it
/// ends. At most `jobs` run at once. Throws what a worker threw.
void run_workers(int count, int jobs, const std::function<std::string(int)>& task,
                 const std::function<void(int, std::string)>& receive);

/// Runs up to `jobs` tasks at once in this process: whenever one waits for its workers, another goes on.
/// They share `jobs` workers between them.
void side_by_side(int count, int jobs, const std::function<void(int)>& task);

int available_cores();

/// While it lasts, workers can say how far they are, and this process hears their mean.
class SharedProgress {
 public:
  SharedProgress(int tasks, std::function<void(double)> on_progress);
  SharedProgress(const SharedProgress&) = delete;
  SharedProgress& operator=(const SharedProgress&) = delete;
  ~SharedProgress();

  void set(int task, double share) const { shares_[task] = share; }

 private:
  std::span<std::atomic<double>> shares_;
};

/// A process that is forked before this one starts its engine, and so can still start workers for it.
class Assistant {
 public:
  explicit Assistant(const std::function<std::string(const std::string&)>& answer);
  Assistant(const Assistant&) = delete;
  Assistant& operator=(const Assistant&) = delete;
  ~Assistant();

  /// Throws what the answer threw.
  std::string ask(const std::string& question) const;

 private:
  int socket_ = -1;
  int pid_ = 0;
};

template <class Value>
std::string packed(const Value& value) {
  std::ostringstream bytes;
  cereal::BinaryOutputArchive{bytes}(value);
  return std::move(bytes).str();
}

template <class Value>
Value unpacked(std::string sent) {
  std::istringstream bytes(std::move(sent));
  Value value{};
  cereal::BinaryInputArchive{bytes}(value);
  return value;
}

/// The results of `task`, in order. `on_progress` hears how many are done.
template <class Task>
auto map_in_workers(int count, int jobs, Task task, const std::function<void(int)>& on_progress = {}) {
  std::vector<decltype(task(0))> results(count);
  int done = 0;
  const auto send = [&](int index) { return packed(task(index)); };
  run_workers(count, jobs, send, [&](int index, std::string sent) {
    results[index] = unpacked<decltype(task(0))>(std::move(sent));
    if (on_progress) on_progress(++done);
  });
  return results;
}

template <class Task>
auto in_worker(Task task) {
  return std::move(map_in_workers(1, 1, [&](int /*index*/) { return task(); }).front());
}

}  // namespace engine

}  // namespace trainsim
