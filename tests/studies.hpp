#pragma once

#include <algorithm>
#include <nlohmann/json.hpp>

#include "sim/library/load.hpp"
#include "sim/report/json/json.hpp"
#include "tests/support.hpp"

namespace trainsim {

using Json = nlohmann::ordered_json;

/// A result as users get it.
inline Json printed(const Result& result) { return Json::parse(as_json(result)); }

inline DesignLoader points_of(const Tree& tree, const Grid& grid) {
  return [=](int point) { return load_scenario(with_assignments(tree, grid.assignments(point))); };
}

inline TuneResult tuned(const Tree& tree, const TuneChoices& choices = {}) {
  const auto load = [&](int /*point*/, const Changes& settings) {
    return load_scenario(with_changes(tree, settings));
  };
  return tune_study(Grid({}, 1), load, choices, {.jobs = 2});
}

inline Json run_of(const std::string& text, const std::vector<std::string>& assignments = {}, int jobs = 2) {
  return printed(run_study(load_scenario(yaml(text, assignments)), {.jobs = jobs}));
}

inline Json run_shipped(const std::string& name, const std::vector<std::string>& assignments = {}) {
  return printed(run_study(load_scenario(load_scenario_tree(in_project("scenarios/" + name), assignments)),
                           {.jobs = 2}));
}

/// The number at a path such as step.time_s.
inline double at(const Json& json, std::string path) {
  std::ranges::replace(path, '.', '/');
  return json.at(Json::json_pointer("/" + path)).get<double>();
}

inline double sum_of(const Json& parts) {
  double sum = 0;
  for (const Json& part : parts) sum += part.get<double>();
  return sum;
}

/// A job known only by its measured times.
inline const std::string measured_job =
    "platform: {gpu: h100-sxm, nodes: 512}\n"
    "training: {step_time: 1s, duration: 200d}\n"
    "checkpoint: {interval: 1640s, stall: 30s}\n"
    "recovery: {detect: 0, restart: 600s, load: 0}\n"
    "failures: {job_mtbf: 44640s}\n"
    "simulation: {replicas: 200}\n";

}  // namespace trainsim
