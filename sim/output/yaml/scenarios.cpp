#include "sim/output/yaml/scenarios.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "sim/input/scenario/scenario.hpp"
#include "sim/input/yaml/reuse.hpp"

namespace trainsim {
namespace {

void emit(YAML::Emitter& out, const Tree& tree) {
  if (tree.kind == Tree::Kind::null) {
    out << YAML::Null;
  } else if (tree.is_scalar()) {
    out << tree.text;
  } else {
    out << (tree.is_map() ? YAML::BeginMap : YAML::BeginSeq);
    for (const Tree& child : tree.children) {
      if (tree.is_map()) out << YAML::Key << child.key << YAML::Value;
      emit(out, child);
    }
    out << (tree.is_map() ? YAML::EndMap : YAML::EndSeq);
  }
}

std::string to_yaml(const Tree& tree) {
  YAML::Emitter out;
  emit(out, tree);
  return out.c_str();
}

/// A path on the command line starts from the working directory, and in a file from the file's folder.
void move_paths(Tree& tree, const std::string& key, const std::filesystem::path& folder) {
  for (Tree& child : tree.children) {
    const std::string name = canonical(child.key);
    move_paths(child, name == "base" ? key : fmt::format("{}{}{}", key, key.empty() ? "" : ".", name),
               folder);
  }
  if (!tree.is_scalar() || !names_a_file(key, tree.text)) return;
  tree.text = std::filesystem::proximate(path_named_by(tree), folder);
  if (!names_a_file(key, tree.text)) tree.text.insert(0, "./");
}

std::string as_value(const std::string& key, const std::string& name) {
  return name.starts_with('{')
             ? printable(name)
             : to_yaml(Tree::scalar(names_a_file(key, name) ? std::filesystem::absolute(name).string() : name,
                                    {}));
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

std::string as_overlay(const std::filesystem::path& output, const std::filesystem::path& base,
                       std::vector<std::string> assignments, const std::vector<std::string>& comments) {
  if (only_adjusts_auto(load_scenario_tree(base, assignments)))
    assignments.emplace_back("parallelism.base=auto");
  const std::filesystem::path folder = std::filesystem::absolute(output).parent_path();
  const auto on_top_of = [](Tree below) {
    Tree above = Tree::map({});
    above.set("base", std::move(below));
    return above;
  };
  Tree scenario = on_top_of(Tree::scalar(std::filesystem::proximate(base, folder), {}));
  for (const std::string& assignment : assignments) {
    Tree change = Tree::map({});
    apply_assignment(change, assignment, "--set");
    move_paths(change, "", folder);
    // A name replaces the base's map, but a name with changes would merge with it. So each gets a layer.
    if (reaches_into_a_name(scenario, change)) scenario = on_top_of(std::move(scenario));
    scenario = merge(std::move(scenario), std::move(change));
  }
  std::string text;
  for (const std::string& comment : comments) text += "# " + printable(comment) + "\n";
  return text + to_yaml(scenario) + "\n";
}

std::vector<std::string> assignments_of(const LayoutChoice& choice) {
  const Layout& layout = choice.layout;
  const std::string lines = fmt::format(
      "tensor={} context={} pipeline={} data={} virtual_stages={} context_method={} expert={} "
      "expert_tensor={} sharding={} shard_group={} schedule={} order={} placement={}",
      layout.tensor, layout.context, layout.pipeline, layout.data, layout.virtual_stages,
      name_of(layout.context_method), layout.expert, layout.expert_tensor, name_of(layout.sharding),
      layout.shard_group > 0 ? std::to_string(layout.shard_group) : "null", layout.schedule->name,
      layout.order_in_words(), name_of(layout.placement));
  std::vector<std::string> assignments;
  for (const std::string_view line : words_of(lines))
    assignments.push_back(fmt::format("parallelism.{}", line));
  assignments.insert(assignments.end(), {fmt::format("training.micro_batch={}", choice.micro_batch),
                                         fmt::format("training.recompute={}", choice.recompute.in_words()),
                                         "training.step_time=null"});
  return assignments;
}

std::string as_starter(const SizeResult& size, const std::string& gpu,
                       const std::optional<std::string>& model) {
  const Model& guess = size.starter.model;
  return fmt::format(
      "platform: {{gpu: {}, nodes: {}}}\nmodel: {}\ntraining: {{sequence_length: {}, global_batch: {}, "
      "tokens: {:g}}}\nparallelism: auto\n",
      as_value("platform.gpu", gpu), size.nodes,
      model ? as_value("model", *model)
            : fmt::format("{{layers: {}, hidden: {}, heads: {}, kv_heads: {}, ffn: {}, vocab: {}}}  # a "
                          "guess in Llama's proportions",
                          guess.layers, guess.hidden, guess.heads, guess.kv_heads, guess.ffn, guess.vocab),
      size.starter.training.sequence_length, size.starter.training.global_batch, size.question.tokens);
}

}  // namespace trainsim
