#pragma once

#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

/// trainsim's public interface. Simulations run in forked processes, so call it from one thread at a time.
namespace trainsim {

/// The scenario is wrong. The message names the file, the line, the key and the cure.
class ScenarioError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct RunOptions {
  std::vector<std::string> set{};  ///< KEY=VALUE, as for --set.
  int jobs = 0;                    ///< Cores to use; 0 for all.
};

struct RunResult {
  double step_time_s = 0;
  std::optional<double> mfu;  ///< Empty without a transformer model.
  std::optional<bool> fits_in_memory;
  double goodput = 0;  ///< This and the next two are means over the trials.
  double wall_time_s = 0;
  double cost_usd = 0;
  std::vector<std::string> warnings;
  std::string json;  ///< All that `trainsim run --json` prints.
};

/// Does what `trainsim run` does. Throws ScenarioError for wrong input, and std::runtime_error otherwise.
RunResult run(const std::filesystem::path& scenario, const RunOptions& options = {});

std::string version();

}  // namespace trainsim
