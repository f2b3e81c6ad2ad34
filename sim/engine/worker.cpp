#include "sim/engine/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <list>
#include <system_error>
#include <utility>

#include "models/input_error.hpp"

namespace trainsim::engine {
namespace {

int checked(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

WorkerOutcome attempt(const std::function<std::string()>& task) {
  try {
    return {WorkerOutcome::Status::done, task()};
  } catch (const InputError& error) {
    return {WorkerOutcome::Status::bad_input, error.what()};
  } catch (const std::bad_alloc&) {
    return {WorkerOutcome::Status::failed, "out of memory. Lower --jobs, or simulate a smaller cluster."};
  } catch (const std::exception& error) {
    return {WorkerOutcome::Status::failed, error.what()};
  }
}

[[noreturn]] void live_as_worker(const std::function<std::string()>& task, pid_t parent, int results,
                                 int log) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  WorkerOutcome outcome = attempt(task);
  outcome.bytes.push_back(static_cast<char>(outcome.status));
  for (std::string_view left = outcome.bytes; !left.empty();) {
    const ssize_t written = write(results, left.data(), left.size());
    if (written < 0) _exit(1);
    left.remove_prefix(written);
  }
  // The parent's buffers and SimGrid's engine are not ours to tear down.
  _exit(0);
}

class Worker {
 public:
  Worker(int index, const std::function<std::string()>& task)
      : index_(index), log_(checked(memfd_create("log", MFD_CLOEXEC), "cannot start a worker")) {
    std::array<int, 2> ends{};
    checked(pipe2(ends.data(), O_CLOEXEC), "cannot start a worker");
    const pid_t parent = getpid();
    pid_ = checked(fork(), "cannot start a worker");
    if (pid_ == 0) live_as_worker(task, parent, ends[1], log_);
    close(ends[1]);
    results_ = ends[0];
  }
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() {
    if (pid_ > 0) {
      kill(pid_, SIGKILL);
      waitpid(pid_, nullptr, 0);
    }
    close(results_);
    close(log_);
  }

  int index() const { return index_; }
  int descriptor() const { return results_; }

  /// False at the end of its output.
  bool read_more() {
    std::array<char, 1 << 16> buffer{};
    const ssize_t size = read(results_, buffer.data(), buffer.size());
    if (size > 0) received_.append(buffer.data(), size);
    return size > 0 || (size < 0 && errno == EINTR);
  }

  WorkerOutcome finish() {
    int status = 0;
    waitpid(std::exchange(pid_, 0), &status, 0);
    if (status == 0 && !received_.empty()) {
      const auto outcome = static_cast<WorkerOutcome::Status>(received_.back());
      received_.pop_back();
      return {outcome, std::move(received_)};
    }
    const std::string how = WIFSIGNALED(status) ? sigdescr_np(WTERMSIG(status))
                                                : "exit status " + std::to_string(WEXITSTATUS(status));
    return {WorkerOutcome::Status::failed, "a simulation worker died (" + how + ")" + first_words()};
  }

 private:
  std::string first_words() const {
    std::string text(400, '\0');
    text.resize(std::max<ssize_t>(0, pread(log_, text.data(), text.size(), 0)));
    text = text.substr(0, text.find('\n'));
    return text.empty() ? "" : ": " + text;
  }

  int index_;
  int log_;
  int results_ = -1;
  pid_t pid_ = 0;
  std::string received_;
};

}  // namespace

const std::string& WorkerOutcome::value() const {
  if (status == Status::bad_input) throw InputError(bytes);
  if (status == Status::failed) throw std::runtime_error(bytes);
  return bytes;
}

void run_workers(int count, int jobs, const std::function<std::string(int)>& task,
                 const std::function<void(int, WorkerOutcome)>& report) {
  std::list<Worker> running;
  for (int next = 0; next < count || !running.empty();) {
    for (; next < count && std::ssize(running) < std::max(jobs, 1); ++next)
      running.emplace_back(next, [&] { return task(next); });
    std::vector<pollfd> polled;
    for (const Worker& worker : running) polled.push_back({worker.descriptor(), POLLIN, 0});
    if (poll(polled.data(), polled.size(), -1) < 0) continue;
    auto worker = running.begin();
    for (const pollfd& entry : polled) {
      const auto current = worker++;
      if (entry.revents == 0 || current->read_more()) continue;
      report(current->index(), current->finish());
      running.erase(current);
    }
  }
}

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace trainsim::engine
