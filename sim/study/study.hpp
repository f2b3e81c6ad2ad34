#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "sim/formats/scenario/scenario.hpp"

// What every study shares. A study returns the JSON that its command prints; charts and other bulk for the
// report go under "detail", which is not printed.
namespace trainsim {

using Json = nlohmann::ordered_json;

struct StudyOptions {
  int jobs = 1;
  bool detail = false;
  /// Hears what is being done, and the share of it that is finished.
  std::function<void(std::string_view, double)> on_progress{};

  void report(std::string_view task, double share) const {
    if (on_progress) on_progress(task, share);
  }
};

struct LoadedScenario {
  Scenario scenario;
  Reading reading;
};

/// `assignments` are KEY=VALUE, as given to --set.
Tree with_assignments(Tree tree, const std::vector<std::string>& assignments,
                      std::string_view flag = "--set");
LoadedScenario load_scenario(const Tree& tree);
/// From a blueprint, an XML platform, or a scenario's platform.
Platform load_platform(const std::filesystem::path& path, const std::vector<std::string>& assignments,
                       Reading& reading);

/// With `schema` and `warnings`.
Json new_result(const std::vector<std::string>& warnings);
void add_warning(Json& result, const std::string& warning);
Json settings_json(const Reading& reading);
/// Null if it is not finite.
Json finite(double value);
std::string to_text(const Json& json, int indent = -1);

/// Each task runs in a worker of its own.
std::vector<Json> map_json(int count, const StudyOptions& options, std::string_view task_name,
                           const std::function<Json(int)>& task);

}  // namespace trainsim
