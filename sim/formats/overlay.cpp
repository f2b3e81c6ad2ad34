#include "sim/formats/overlay.hpp"

#include <algorithm>
#include <functional>

#include "sim/formats/files.hpp"
#include "sim/formats/text.hpp"
#include "sim/formats/tree.hpp"

namespace trainsim {
namespace {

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
  write_output(output, text + to_yaml(scenario));
}

}  // namespace trainsim
