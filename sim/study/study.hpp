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

/// The grid that --vary KEY=A,B describes. The last key changes fastest.
class Grid {
 public:
  Grid(const std::vector<std::string>& varied, int most_points);

  int size() const { return size_; }
  const std::vector<std::string>& keys() const { return keys_; }
  std::vector<std::string> values(int point) const;
  Tree apply(Tree tree, int point) const;
  /// "oversubscription=2, placement=random"
  std::string label(int point) const;

 private:
  std::vector<std::string> keys_;
  std::vector<std::vector<std::string>> values_;
  int size_ = 1;
};

/// Splits at commas that are outside braces, brackets and quotes.
std::vector<std::string> split_list(std::string_view text);

/// Writes a small scenario that has `base` as its base, and the given KEY=VALUE on top.
void write_overlay(const std::filesystem::path& output, const std::filesystem::path& base,
                   const std::vector<std::string>& assignments, const std::vector<std::string>& comments);
/// Refuses an output that would replace one of its inputs.
void check_output(const std::filesystem::path& output, const std::vector<std::string>& inputs);

}  // namespace trainsim
