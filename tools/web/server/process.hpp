#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace trainsim {

/// A private folder, removed with all that is in it.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// This program, started again. It is killed if it is still running when this is destroyed.
class Process {
 public:
  struct Launch {
    std::vector<std::string> arguments;
    std::filesystem::path folder, input, output;
    std::string environment;  ///< One more NAME=VALUE.
  };

  explicit Process(Launch launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// The whole lines that reach its standard error within `patience`; nothing once it has closed it.
  std::optional<std::vector<std::string>> next_lines(std::chrono::milliseconds patience);

 private:
  pid_t id_ = 0;
  int errors_ = -1;
  std::string unfinished_;
};

}  // namespace trainsim
