#include <fcntl.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>

#include "models/input_error.hpp"
#include "sim/formats/files/files.hpp"

namespace trainsim {
namespace {

bool write_all(int file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = write(file, content.data(), content.size());
    if (written < 0) return false;
    content.remove_prefix(written);
  }
  return true;
}

/// Holds Ctrl-C and its kin back, so that they cannot strand a temporary file.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t held;
    sigemptyset(&held);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

std::filesystem::path folder_of(const std::filesystem::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

}  // namespace

void check_output(const std::filesystem::path& path) {
  std::error_code ignored;
  if (has_been_read(path))
    throw InputError("{}: is also an input, and would be lost. Choose another name.", path.string());
  if (path.empty() || std::filesystem::is_directory(path, ignored))
    throw InputError("{}: is a folder. Name a file to write.", path.string());
  if (std::filesystem::is_other(path, ignored) || access((folder_of(path) / "").c_str(), W_OK) == 0) return;
  throw InputError("{}: cannot be written: {}. Create its folder, or choose another.", path.string(),
                   std::strerror(errno));
}

void check_own_output(const std::filesystem::path& path, const char* mark) {
  constexpr std::streamsize most_read = 1 << 22;
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return;
  check_output(path);
  std::string start(most_read, '\0');
  start.resize(std::ifstream(path, std::ios::binary).read(start.data(), most_read).gcount());
  if (!RE2::PartialMatch(start, RE2(mark, RE2::Latin1)))
    throw InputError(
        "{}: is not a file that trainsim wrote, and would be lost. Move it, or choose another name with -o.",
        path.string());
}

void write_output(const std::filesystem::path& path, std::string_view content) {
  check_output(path);
  write_atomically(path, content);
}

void write_atomically(const std::filesystem::path& path, std::string_view content) {
  std::error_code ignored;
  // A device or a pipe is written to, never replaced; a symbolic link is followed.
  const bool is_stream = std::filesystem::is_other(path, ignored);
  const std::filesystem::path target = !is_stream && std::filesystem::is_symlink(path, ignored)
                                           ? std::filesystem::weakly_canonical(path)
                                           : path;
  const auto unique = std::chrono::system_clock::now().time_since_epoch().count();
  const std::filesystem::path written =
      is_stream ? target : folder_of(target) / fmt::format(".trainsim-{}-{}.tmp", getpid(), unique);
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  const HeldSignals held;
  struct stat old {};
  const bool replaces = !is_stream && stat(target.c_str(), &old) == 0;
  const int file = open(written.c_str(), O_WRONLY | O_CLOEXEC | (is_stream ? 0 : O_CREAT | O_EXCL),
                        replaces ? 0600 : 0666);
  if (replaces) {
    // Only root may give a file away, and some file systems have no modes.
    for (const uid_t owner : {static_cast<uid_t>(-1), old.st_uid})
      std::ignore = fchown(file, owner, old.st_gid);
    fchmod(file, old.st_mode & 0777U);
  }
  bool done = file >= 0 && write_all(file, content) && (is_stream || fsync(file) == 0);
  done = done && (is_stream || rename(written.c_str(), target.c_str()) == 0);
  const int error = errno;
  if (file >= 0) close(file);
  if (done) return;
  if (!is_stream) unlink(written.c_str());
  throw std::runtime_error(
      fmt::format("{}: cannot be written: {}. Nothing was changed.", path.string(), std::strerror(error)));
}

}  // namespace trainsim
