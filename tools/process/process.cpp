#include "tools/process/process.hpp"

#include <poll.h>
#include <unistd.h>

#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/io.hpp>
#include <boost/process/search_path.hpp>
#include <boost/process/start_dir.hpp>
#include <csignal>

namespace trainsim {

namespace process = boost::process;

TemporaryFolder::TemporaryFolder(const std::filesystem::path& parent) {
  std::string name = parent / "trainsim-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category(), name);
  path_ = std::filesystem::canonical(name);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path own_program() {
  const char* wrapper = std::getenv("TRAINSIM_WRAPPER");
  return wrapper != nullptr ? wrapper : "/proc/self/exe";
}

struct Process::Running {
  process::pipe errors;
  process::child child;
};

Process::Process(const Launch& launch) : running_(std::make_unique<Running>()) {
  // The server blocks the signals that end it and holds its clients' sockets, and its children must do
  // neither.
  const auto detach_from_server = [](auto& /*executor*/) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
  };
  running_->child = process::child(
      process::exe = own_program().string(), process::args = launch.arguments,
      process::start_dir = launch.folder.string(), process::env[launch.variable] = launch.value,
      (process::std_in < launch.input.string()), (process::std_out > launch.output.string()),
      (process::std_err > running_->errors), process::extend::on_exec_setup = detach_from_server);
}

Process::~Process() {
  kill(running_->child.id(), SIGKILL);
  std::error_code ignored;
  running_->child.wait(ignored);
}

std::optional<std::vector<std::string>> Process::next_lines(std::chrono::milliseconds patience) {
  std::vector<std::string> lines;
  pollfd waiting{running_->errors.native_source(), POLLIN, 0};
  if (poll(&waiting, 1, static_cast<int>(patience.count())) <= 0) return lines;
  std::array<char, 4096> block{};
  const int size = running_->errors.read(block.data(), block.size());
  if (size <= 0) return std::nullopt;
  unfinished_.append(block.data(), size);
  for (std::size_t end = unfinished_.find('\n'); end != std::string::npos; end = unfinished_.find('\n')) {
    lines.push_back(unfinished_.substr(0, end));
    unfinished_.erase(0, end + 1);
  }
  return lines;
}

std::optional<Reply> run_program(const std::string& name, const std::vector<std::string>& arguments,
                                 const std::filesystem::path& folder) {
  const auto program = process::search_path(name);
  if (program.empty()) return std::nullopt;
  process::ipstream said;
  process::child child(process::exe = absolute(program), process::args = arguments,
                       process::start_dir = folder.string(), (process::std_out & process::std_err) > said);
  const std::string text(std::istreambuf_iterator<char>(said), {});
  child.wait();
  return Reply{child.exit_code(), text};
}

}  // namespace trainsim
