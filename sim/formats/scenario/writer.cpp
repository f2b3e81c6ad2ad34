#include <yaml-cpp/yaml.h>

#include "sim/formats/files/examples.hpp"
#include "sim/formats/scenario/scenario.hpp"
#include "sim/formats/yaml/reuse.hpp"

namespace trainsim {
namespace {

void emit(YAML::Emitter& out, const Tree& tree) {
  if (tree.kind == Tree::Kind::null) {
    out << YAML::Null;
  } else if (tree.is_scalar()) {
    out << tree.text;
  } else {
    constexpr std::size_t most_on_a_line = 6;
    if (!tree.key.empty() && tree.children.size() <= most_on_a_line &&
        std::ranges::all_of(tree.children, &Tree::is_scalar))
      out << YAML::Flow;
    out << (tree.is_map() ? YAML::BeginMap : YAML::BeginSeq);
    for (const Tree& child : tree.children) {
      if (tree.is_map()) out << YAML::Key << child.key << YAML::Value;
      emit(out, child);
    }
    out << (tree.is_map() ? YAML::EndMap : YAML::EndSeq);
  }
}

std::filesystem::path seen_from(const std::filesystem::path& folder, const std::filesystem::path& file) {
  return example_text(file) ? file.lexically_normal() : std::filesystem::proximate(file, folder);
}

/// A path on the command line starts from the working directory, and in a file from the file's folder.
void move_paths(Tree& tree, const std::string& key, const std::filesystem::path& folder) {
  for (Tree& child : tree.children) {
    const std::string name = canonical(child.key);
    move_paths(child,
               key == "training.phases" ? ""
               : name == "base"         ? key
                                        : fmt::format("{}{}{}", key, key.empty() ? "" : ".", name),
               folder);
  }
  if (!tree.is_scalar() || !names_a_file(key, tree.text)) return;
  tree.text = seen_from(folder, path_named_by(tree));
  if (!names_a_file(key, tree.text)) tree.text.insert(0, "./");
}

std::string with_comments(const Tree& tree, const std::vector<std::string>& comments) {
  std::string text;
  for (const std::string& comment : comments) text += "# " + printable(comment) + "\n";
  return text + to_yaml(tree) + "\n";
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

std::string to_yaml(const Tree& tree) {
  YAML::Emitter out;
  emit(out, tree);
  return out.c_str();
}

std::string as_overlay(const std::filesystem::path& output, const std::filesystem::path& base,
                       const std::vector<std::string>& assignments, const Changes& changes,
                       const std::vector<std::string>& comments) {
  const std::filesystem::path folder = std::filesystem::absolute(output).parent_path();
  const auto on_top_of = [](Tree lower) {
    Tree above = Tree::map({});
    above.set("base", std::move(lower));
    return above;
  };
  Tree below = Tree::scalar(seen_from(folder, base), {});
  // A stream cannot be named again.
  if (base == "-") move_paths(below = load_scenario_tree(base), "", folder);
  Tree scenario = on_top_of(std::move(below));
  std::vector<Tree> layers;
  for (const std::string& assignment : assignments)
    layers.push_back(with_assignments(Tree::map({}), {assignment}));
  for (const Change& change : changes) layers.push_back(with_changes(Tree::map({}), {change}));
  for (Tree& change : layers) {
    move_paths(change, "", folder);
    // A name replaces the base's map, but a name with changes would merge with it. So each gets a layer.
    if (reaches_into_a_name(scenario, change)) scenario = on_top_of(std::move(scenario));
    scenario = merge(std::move(scenario), std::move(change));
  }
  return with_comments(scenario, comments);
}

std::string as_scenario(Tree scenario, const std::filesystem::path& output,
                        const std::vector<std::string>& comments) {
  move_paths(scenario, "", std::filesystem::absolute(output).parent_path());
  // With no base under them, these nulls take nothing back.
  for (Tree& section : scenario.children) {
    if (is_listed(canonical(section.key), "training parallelism checkpoint"))
      std::erase_if(section.children, [](const Tree& child) { return child.kind == Tree::Kind::null; });
  }
  return with_comments(scenario, comments);
}

}  // namespace trainsim
