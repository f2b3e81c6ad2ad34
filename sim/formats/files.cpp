#include "sim/formats/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <set>

#include "models/input_error.hpp"
#include "sim/formats/text.hpp"

namespace trainsim {
namespace {

/// Text copied from a Markdown page often keeps its fence. The lines stay, so that line numbers do.
std::string without_fence(std::string text) {
  const std::string_view body = trim(text);
  const std::size_t first_line = body.find('\n');
  if (!body.starts_with("```") || !body.ends_with("\n```")) return text;
  return std::string(text.begin(), text.begin() + (body.data() - text.data()))
      .append(body.substr(first_line, body.size() - first_line - 3));
}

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

/// Inputs name other inputs to any depth, so only the reader knows them all.
std::set<std::filesystem::path>& files_read() {
  static std::set<std::filesystem::path> paths;
  return paths;
}

}  // namespace

std::string read_text(const std::filesystem::path& path, std::size_t most_bytes) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored))
    throw InputError(fmt::format("{}: is a folder. Name a file in it.", path.string()));
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw InputError(
        fmt::format("{}: cannot be read: {}. Check the path.", path.string(), std::strerror(errno)));
  files_read().insert(std::filesystem::absolute(path));
  const std::uintmax_t size =
      std::filesystem::is_regular_file(path, ignored) ? std::filesystem::file_size(path, ignored) : 0;
  std::string bytes;
  if (size <= most_bytes) bytes.reserve(size);
  std::vector<char> block(1U << 16U);
  while (std::max(size, bytes.size()) <= most_bytes &&
         file.read(block.data(), std::ssize(block)).gcount() > 0)
    bytes.append(block.data(), file.gcount());
  if (std::max(size, bytes.size()) > most_bytes) {
    throw InputError(
        fmt::format("{}: is past the limit of {} MiB for this kind of file. Check that it is the right one, "
                    "or cut it down.",
                    path.string(), most_bytes >> 20U));
  }
  return without_fence(decode_text(std::move(bytes)));
}

void check_output(const std::filesystem::path& path) {
  std::error_code ignored;
  for (const std::filesystem::path& input : files_read()) {
    if (std::filesystem::is_regular_file(path, ignored) && std::filesystem::equivalent(path, input, ignored))
      throw InputError(
          fmt::format("{}: is also an input, and would be lost. Choose another name.", path.string()));
  }
  if (path.empty() || std::filesystem::is_directory(path, ignored))
    throw InputError(fmt::format("{}: is a folder. Name a file to write.", path.string()));
  if (std::filesystem::is_other(path, ignored) || access((folder_of(path) / "").c_str(), W_OK) == 0) return;
  throw InputError(fmt::format("{}: cannot be written: {}. Create its folder, or choose another.",
                               path.string(), std::strerror(errno)));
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
  const int file = open(written.c_str(), O_WRONLY | O_CLOEXEC | (is_stream ? 0 : O_CREAT | O_EXCL), 0666);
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
