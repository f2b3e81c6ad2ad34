#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "models/input_error.hpp"
#include "sim/formats/files/files.hpp"
#include "sim/formats/scenario/scenario.hpp"

namespace trainsim {

using testing::HasSubstr;
/// KEY=VALUE, as for --set.
using Sets = std::vector<std::string>;

inline std::filesystem::path in_project(const std::string& path) {
  return std::filesystem::path(TRAINSIM_ROOT) / path;
}
inline std::string project_text(const std::string& path) { return read_text(in_project(path), 1U << 26U); }

inline Tree yaml(const std::string& text, const std::vector<std::string>& assignments = {}) {
  Tree tree = parse_yaml(text, Place::in({"test.yaml", in_project("")}).source);
  for (const std::string& assignment : assignments) apply_assignment(tree, assignment, "--set");
  return tree;
}

inline Platform platform_of(const std::string& text, const std::vector<std::string>& assignments = {}) {
  Reading reading;
  return read_platform(yaml(text, assignments), reading, {});
}

inline LoadedScenario loaded_of(const std::string& text, const Sets& assignments = {}) {
  return read_scenario(yaml(text, assignments), {});
}
inline Scenario scenario_of(const std::string& text, const Sets& assignments = {}) {
  return loaded_of(text, assignments).scenario;
}
inline Deployment deployed(const std::string& text, const Sets& assignments = {}) {
  return scenario_of(text, assignments).deploy();
}

inline const std::string small_job =
    "platform: {gpu: h100-sxm, nodes: 4}\n"
    "model: llama3-8b\n"
    "training: {sequence_length: 4096, global_batch: 64}\n"
    "parallelism: {tensor: 2}\n"
    "failures: none\n"
    "simulation: {replicas: 1}\n";

/// The message with which `action` refuses its input.
template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  } catch (const BadValue& error) {
    return error.what();
  }
  return "(accepted)";
}

inline auto within(double share, double expected) {
  return testing::DoubleNear(expected, std::abs(expected) * share);
}

class Scratch {
 public:
  Scratch() : path_(std::filesystem::temp_directory_path() / ("trainsim-test-" + std::to_string(getpid()))) {
    std::filesystem::create_directories(path_);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(path_); }

  std::string operator/(const std::string& name) const { return path_ / name; }
  std::string write(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << text;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

/// A seeded property test. RC_PARAMS in the environment is not needed to repeat it.
template <class Property>
void for_all(int cases, Property property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = cases;
  const rc::detail::TestResult result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

/// Both ends are included.
inline int any_between(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}
template <class Value>
Value any_among(std::initializer_list<Value> values) {
  return std::data(values)[any_between(0, static_cast<int>(values.size()) - 1)];
}
inline std::string any_word(std::initializer_list<const char*> words) { return any_among(words); }

/// A blueprint of 8-GPU nodes with any topology, routing, oversubscription, planes and sites.
inline std::string any_blueprint(int nodes) {
  const int planes = any_among({1, 1, 1, 2, 4});
  const int ports = planes * any_among({1, 1, 2});
  const int sites = any_among({1, 1, 1, 2, 3});
  return "{gpu: h100-sxm, nodes: " + std::to_string(nodes) + ", nvlink_domain: " + any_word({"8", "8", "4"}) +
         fmt::format(", sites: {{count: {}, distance: 2km, bandwidth: 1.6Tbps}}",
                     nodes % sites == 0 ? sites : 1) +
         ", nic: {per_node: " + any_word({"8", "8", "4", "1"}) +
         fmt::format(", ports: {}}}, fabric: {{planes: {}", ports, planes) +
         ", switch_radix: 128, topology: " + any_word({"rail-optimized", "top-of-rack", "rail-only"}) +
         ", routing: " + any_word({"adaptive", "ecmp"}) + ", nodes_per_leaf: " + any_word({"2", "4", "8"}) +
         ", oversubscription: " + any_word({"1", "2", "4"}) +
         ", gpus_per_pod: " + any_word({"64", "128", "1024"}) +
         ", pod_oversubscription: " + any_word({"1", "3"}) + "}}";
}

}  // namespace trainsim
