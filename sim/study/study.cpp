#include "sim/study/study.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "models/input_error.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/engine/worker.hpp"
#include "sim/formats/platform/xml.hpp"
#include "sim/formats/reuse.hpp"

namespace trainsim {
namespace {

/// Whatever the checks let through can still abort or hang SimGrid, so a worker loads the file first.
Fabric load_stock_platform(const std::string& xml, const std::string& file) {
  constexpr unsigned patience_seconds = 30;
  constexpr int probed_hosts = 32;
  try {
    Fabric fabric;
    std::tie(fabric.gpus, fabric.links, fabric.node_names) = engine::in_worker([&] {
      alarm(patience_seconds);
      const engine::Simulation simulation(xml);
      const Fabric found = simulation.stock_fabric();
      const RouteLookup route = simulation.stock_routes();
      for (int host = found.gpu_count() - 1; host > 0; host -= ceil_div(found.gpu_count(), probed_hosts)) {
        route(0, host);
        route(host, host - 1);
      }
      return std::tuple(found.gpus, found.links, found.node_names);
    });
    return fabric;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file, error.what()));
  } catch (const std::exception& error) {
    throw InputError(
        fmt::format("{}: SimGrid cannot load this platform: {}. Check its <zone> and <cluster> elements "
                    "against SimGrid's manual.",
                    file, printable(error.what())));
  }
}

}  // namespace

Tree with_assignments(Tree tree, const std::vector<std::string>& assignments, std::string_view flag) {
  for (const std::string& assignment : assignments) apply_assignment(tree, assignment, flag);
  if (const Tree* base = tree.find("base"))
    throw InputError(
        fmt::format("{}: a scenario's base cannot be set here. Write it in the file.", base->place.text()));
  return tree;
}

LoadedScenario load_scenario(const Tree& tree) {
  LoadedScenario loaded;
  loaded.scenario = read_scenario(tree, loaded.reading, load_stock_platform);
  return loaded;
}

Platform load_platform(const std::filesystem::path& path, const std::vector<std::string>& assignments,
                       Reading& reading) {
  const Place place{std::make_shared<const Source>(Source{printable(path.string())})};
  Tree tree = Tree::map(place);
  const Tree file = is_xml_file(path) ? Tree() : load_yaml_file(path);
  const Tree* base = file.find("base");
  const bool may_be_scenario = file.find("platform") != nullptr ||
                               (base != nullptr && (base->is_map() || !is_xml_file(path_named_by(*base))));
  if (may_be_scenario && file.find("nodes") == nullptr && file.find("gpu") == nullptr) {
    const auto load = [](const std::filesystem::path& named) {
      return is_xml_file(named) ? Tree::map({}) : load_yaml_file(named);
    };
    if (const Tree scenario = resolve(file, Presets::none, "", load).tree;
        scenario.find("platform") != nullptr)
      tree.set("platform", *scenario.find("platform"));
  }
  if (tree.children.empty()) tree.set("platform", Tree::scalar(path.string(), place));
  for (const std::string& assignment : assignments) {
    // Here the key may start at the blueprint, or at the scenario as it does elsewhere.
    Tree given = Tree::map(place);
    apply_assignment(given, assignment, "--set");
    tree.set("platform", given.find("platform") != nullptr ? *given.find("platform") : given);
  }
  return read_platform(tree.children.front(), reading, load_stock_platform);
}

Json new_result(const std::vector<std::string>& warnings) {
  Json result{{"schema", 1}, {"warnings", Json::array()}};
  for (const std::string& warning : warnings) add_warning(result, warning);
  return result;
}

void add_warning(Json& result, const std::string& warning) {
  Json& warnings = result["warnings"];
  if (std::find(warnings.begin(), warnings.end(), warning) == warnings.end()) warnings.push_back(warning);
}

Json settings_json(const Reading& reading) {
  Json settings = Json::array();
  for (const Setting& setting : reading.settings) {
    settings.push_back({{"key", setting.key},
                        {"value", setting.value},
                        {"origin", name_of(setting.origin)},
                        {"source", setting.source}});
  }
  return settings;
}

Json finite(double value) { return std::isfinite(value) ? Json(value) : Json(); }

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::vector<Json> map_json(int count, const StudyOptions& options, std::string_view task_name,
                           const std::function<Json(int)>& task) {
  options.report(task_name, 0);
  std::vector<Json> results;
  const auto on_progress = [&](int done) { options.report(task_name, 1.0 * done / count); };
  for (const std::string& text : engine::map_in_workers(
           count, options.jobs, [&](int index) { return to_text(task(index)); }, on_progress))
    results.push_back(Json::parse(text));
  return results;
}

}  // namespace trainsim
