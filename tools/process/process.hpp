#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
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

/// What starts this program. In a download that carries its own libraries, that is a script.
std::filesystem::path own_program();

/// This program, started again. It is killed if it is still running when this is destroyed.
class Process {
 public:
  struct Launch {
    std::vector<std::string> arguments;
    std::filesystem::path folder, input, output;
    std::string variable, value;  ///< One more of its environment.
  };

  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// The whole lines that reach its standard error within `patience`; nothing once it has closed it.
  std::optional<std::vector<std::string>> next_lines(std::chrono::milliseconds patience);

 private:
  struct Running;
  std::unique_ptr<Running> running_;
  std::string unfinished_;
};

struct Reply {
  int status = 0;
  std::string text;  ///< Both of its streams.
};
/// Runs a program from the PATH to its end. Empty if there is none of that name.
std::optional<Reply> run_program(const std::string& name, const std::vector<std::string>& arguments,
                                 const std::filesystem::path& folder);

}  // namespace trainsim
