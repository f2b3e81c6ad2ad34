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

/// Whether `change` has a map where `tree` has a name, a path or a null.
bool reaches_into_a_name(const Tree& tree, const Tree& change) {
  return std::ranges::any_of(change.children, [&](const Tree& changed) {
    return changed.is_map() && std::ranges::any_of(tree.children, [&](const Tree& child) {
             return canonical(child.key) == canonical(changed.key) &&
                    (!child.is_map() || reaches_into_a_name(child, changed));
           });
  });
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

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items{""};
  int depth = 0;
  bool is_quoted = false;
  for (const char letter : text) {
    is_quoted = is_quoted != (letter == '"');
    depth += letter == '{' || letter == '[' ? 1 : letter == '}' || letter == ']' ? -1 : 0;
    if (letter == ',' && depth == 0 && !is_quoted) {
      items.emplace_back();
    } else {
      items.back() += letter;
    }
  }
  for (std::string& item : items) item = std::string(trim(item));
  return items;
}

Grid::Grid(const std::vector<std::string>& varied, int most_points) {
  for (const std::string& axis : varied) {
    const std::size_t equals = axis.find('=');
    const std::vector<std::string> values =
        split_list(equals == std::string::npos ? "" : axis.substr(equals + 1));
    if (equals == 0 || std::ranges::count(values, "") > 0)
      throw InputError(fmt::format("--vary {}: write KEY=A,B, such as platform.fabric.oversubscription=1,2.",
                                   in_quotes(axis)));
    if (std::any_of(values.begin() + 1, values.end(), [](const std::string& value) {
          return value.size() == 3 && value[0] == '0' && without_digits(value).empty();
        }))
      throw InputError(fmt::format("--vary {}: a comma separates values here. Write thousands as 1_024.",
                                   in_quotes(axis)));
    if (std::ranges::count(keys_, axis.substr(0, equals)) > 0)
      throw InputError(
          fmt::format("--vary {}: this key is repeated. List all of its values once.", in_quotes(axis)));
    if (size_ * std::ssize(values) > most_points)
      throw InputError(fmt::format("--vary: the grid is past the limit of {} points. Vary fewer values.",
                                   show_whole(most_points)));
    size_ *= static_cast<int>(values.size());
    keys_.push_back(axis.substr(0, equals));
    values_.push_back(values);
  }
}

std::vector<std::string> Grid::values(int point) const {
  std::vector<std::string> chosen(keys_.size());
  for (std::size_t axis = keys_.size(); axis-- > 0; point /= static_cast<int>(values_[axis].size()))
    chosen[axis] = values_[axis][point % values_[axis].size()];
  return chosen;
}

Tree Grid::apply(Tree tree, int point) const {
  const std::vector<std::string> chosen = values(point);
  for (std::size_t axis = 0; axis < keys_.size(); ++axis)
    tree = with_assignments(std::move(tree), {keys_[axis] + "=" + chosen[axis]}, "--vary");
  return tree;
}

std::string Grid::label(int point) const {
  std::vector<std::string> parts = values(point);
  for (std::size_t axis = 0; axis < keys_.size(); ++axis)
    parts[axis] = fmt::format("{}={}", split(keys_[axis], '.').back(), parts[axis]);
  return printable(fmt::format("{}", fmt::join(parts, ", ")));
}

void check_output(const std::filesystem::path& output, const std::vector<std::string>& inputs) {
  check_writable(output);
  for (const std::string& input : inputs) {
    std::error_code ignored;
    if (std::filesystem::equivalent(output, input, ignored))
      throw InputError(
          fmt::format("{}: is also an input, and would be lost. Choose another name.", output.string()));
  }
}

void write_overlay(const std::filesystem::path& output, const std::filesystem::path& base,
                   const std::vector<std::string>& assignments, const std::vector<std::string>& comments) {
  const auto from_output = [&](const std::filesystem::path& path) {
    return std::filesystem::proximate(path, std::filesystem::absolute(output).parent_path()).string();
  };
  // A path on the command line starts from the working directory, and in the file from the file's.
  const std::function<void(Tree&)> move_paths = [&](Tree& tree) {
    std::error_code ignored;
    if (tree.is_scalar() && canonical(tree.key) != "name" &&
        std::filesystem::is_regular_file(tree.text, ignored))
      tree.text = from_output(tree.text);
    for (Tree& child : tree.children) move_paths(child);
  };
  const auto on_top_of = [](Tree below) {
    Tree above = Tree::map({});
    above.set("base", std::move(below));
    return above;
  };
  Tree scenario = on_top_of(Tree::scalar(from_output(base), {}));
  for (const std::string& assignment : assignments) {
    Tree change = Tree::map({});
    apply_assignment(change, assignment, "--set");
    move_paths(change);
    // A name replaces the base's map, but a name with changes would merge with it. So each gets a layer.
    if (reaches_into_a_name(scenario, change)) scenario = on_top_of(std::move(scenario));
    scenario = merge(std::move(scenario), std::move(change));
  }
  std::string text;
  for (const std::string& comment : comments) text += "# " + printable(comment) + "\n";
  write_atomically(output, text + to_yaml(scenario));
}

}  // namespace trainsim
