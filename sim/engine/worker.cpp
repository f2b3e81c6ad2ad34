#include "sim/engine/worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/coroutine2/all.hpp>
#include <csignal>
#include <cstring>
#include <list>
#include <numeric>
#include <optional>
#include <set>
#include <system_error>
#include <utility>

#include "models/input_error.hpp"

namespace trainsim {

template <class Archive>
static void serialize(Archive& archive, Location& location) {
  archive(location.source, location.line, location.key);
}
template <class Archive>
static void serialize(Archive& archive, Change& change) {
  archive(change.key, change.value);
}
template <class Archive>
static void serialize(Archive& archive, Cure& cure) {
  archive(cure.text, cure.set);
}

}  // namespace trainsim

namespace trainsim::engine {
namespace {

int checked(int result, const char* what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

/// The last byte that a worker sends.
enum Status : char { done, bad_input, failed };

std::string attempt(const std::function<std::string()>& task) {
  try {
    return task() + char{done};
  } catch (const InputError& error) {
    return packed(std::tuple(error.location, error.text, error.cures)) + char{bad_input};
  } catch (const std::bad_alloc&) {
    return "out of memory. Lower --jobs, or simulate a smaller cluster." + std::string{failed};
  } catch (const std::exception& error) {
    return error.what() + std::string{failed};
  }
}

/// Undoes `attempt`.
std::string result_of(std::string received) {
  const char outcome = received.back();
  received.pop_back();
  if (outcome == bad_input)
    throw std::make_from_tuple<InputError>(unpacked<std::tuple<Location, std::string, Cures>>(received));
  if (outcome == failed) throw std::runtime_error(received);
  return received;
}

void send_message(int socket, const std::string& message) {
  const std::size_t size = message.size();
  send(socket, &size, sizeof size, MSG_NOSIGNAL);
  send(socket, message.data(), size, MSG_NOSIGNAL);
}

/// Empty once the other end has gone.
std::optional<std::string> receive_message(int socket) {
  std::size_t size = 0;
  if (recv(socket, &size, sizeof size, MSG_WAITALL) != sizeof size) return std::nullopt;
  std::string message(size, ' ');
  if (std::cmp_not_equal(recv(socket, message.data(), size, MSG_WAITALL), size)) return std::nullopt;
  return message;
}

using Strand = boost::coroutines2::coroutine<void>;

/// What the tasks of side_by_side share.
struct Crew {
  std::set<int> pipes;  ///< Of every worker that exists.
  int ended = 0;
  int most = std::numeric_limits<int>::max();
  Strand::pull_type* way_out = nullptr;  ///< Of the task that is running.
  std::function<void()> tick{};
} crew;

void wait_for_any_worker() {
  if (Strand::pull_type* way_out = std::exchange(crew.way_out, nullptr)) {
    (*way_out)();
    crew.way_out = way_out;
    return;
  }
  std::vector<pollfd> polled;
  polled.reserve(crew.pipes.size());
  for (const int pipe : crew.pipes) polled.push_back({pipe, POLLIN, 0});
  constexpr int tick_milliseconds = 100;
  poll(polled.data(), polled.size(), crew.tick ? tick_milliseconds : -1);
  if (crew.tick) crew.tick();
}

[[noreturn]] void live_as_worker(const std::function<std::string()>& task, pid_t parent, int results,
                                 int log) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  dup2(log, STDOUT_FILENO);
  dup2(log, STDERR_FILENO);
  crew = {};
  const std::string outcome = attempt(task);
  for (std::string_view left = outcome; !left.empty();) {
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
    fcntl(results_, F_SETFL, O_NONBLOCK);
    crew.pipes.insert(results_);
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
    crew.pipes.erase(results_);
    ++crew.ended;
  }

  int index() const { return index_; }

  /// Reads what it has sent so far.
  bool has_ended() {
    std::array<char, 1 << 16> buffer{};
    ssize_t size = 0;
    while ((size = read(results_, buffer.data(), buffer.size())) > 0) received_.append(buffer.data(), size);
    return size == 0;
  }

  std::string result() {
    int status = 0;
    waitpid(std::exchange(pid_, 0), &status, 0);
    if (status != 0 || received_.empty()) {
      const std::string how = WIFSIGNALED(status) ? sigdescr_np(WTERMSIG(status))
                                                  : "exit status " + std::to_string(WEXITSTATUS(status));
      throw std::runtime_error("a simulation worker died (" + how + ")" + first_words());
    }
    return result_of(std::move(received_));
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

void run_workers(int count, int jobs, const std::function<std::string(int)>& task,
                 const std::function<void(int, std::string)>& receive) {
  std::list<Worker> running;
  for (int next = 0; next < count || !running.empty();) {
    for (; next < count && std::ssize(running) < jobs && std::ssize(crew.pipes) < crew.most; ++next)
      running.emplace_back(next, [&] { return task(next); });
    const auto ended = std::ranges::find_if(running, &Worker::has_ended);
    if (ended == running.end()) {
      wait_for_any_worker();
    } else {
      receive(ended->index(), ended->result());
      running.erase(ended);
    }
  }
}

void side_by_side(int count, int jobs, const std::function<void(int)>& task) {
  constexpr std::size_t stack_bytes = 8U << 20U;
  const std::unique_ptr<Crew, void (*)(Crew*)> disband(&crew, [](Crew* used) { *used = {}; });
  crew.most = jobs;
  int next = 0;
  std::list<Strand::push_type> strands;
  for (int strand = 0; strand < std::min(count, jobs); ++strand) {
    strands.emplace_back(boost::coroutines2::protected_fixedsize_stack(stack_bytes),
                         [&](Strand::pull_type& way_out) {
                           crew.way_out = &way_out;
                           while (next < count) task(next++);
                           crew.way_out = nullptr;
                         });
  }
  while (!strands.empty()) {
    const int ended_before = crew.ended;
    strands.remove_if([](Strand::push_type& strand) { return !strand(); });
    // A place that came free may be what an earlier strand is waiting for.
    if (!strands.empty() && crew.ended == ended_before) wait_for_any_worker();
  }
}

SharedProgress::SharedProgress(int tasks, std::function<void(double)> on_progress) {
  void* memory =
      mmap(nullptr, tasks * sizeof(double), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr): the system's macro.
  shares_ = {static_cast<std::atomic<double>*>(memory), static_cast<std::size_t>(tasks)};
  crew.tick = [this, tasks, hear = std::move(on_progress)] {
    hear(std::accumulate(shares_.begin(), shares_.end(), 0.0) / tasks);
  };
}

SharedProgress::~SharedProgress() {
  crew.tick = {};
  munmap(shares_.data(), shares_.size_bytes());
}

Assistant::Assistant(const std::function<std::string(const std::string&)>& answer) {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "cannot start a worker");
  pid_ = checked(fork(), "cannot start a worker");
  socket_ = ends.at(pid_ == 0 ? 1 : 0);
  close(ends.at(pid_ == 0 ? 0 : 1));
  if (pid_ != 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  while (const auto question = receive_message(socket_))
    send_message(socket_, attempt([&] { return answer(*question); }));
  _exit(0);
}

Assistant::~Assistant() {
  close(socket_);
  waitpid(pid_, nullptr, 0);
}

std::string Assistant::ask(const std::string& question) const {
  send_message(socket_, question);
  return result_of(receive_message(socket_).value_or("a simulation worker died" + std::string{failed}));
}

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace trainsim::engine
