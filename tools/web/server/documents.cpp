#include "tools/web/server/documents.hpp"

#include <fstream>

#include "models/limits.hpp"
#include "sim/formats/embedded.hpp"
#include "sim/formats/files/examples.hpp"
#include "sim/formats/files/files.hpp"
#include "sim/formats/scenario/scenario.hpp"
#include "sim/formats/yaml/reuse.hpp"
#include "sim/report/json/json.hpp"

namespace trainsim {
namespace {

Json as_plain_json(const Tree& tree) {
  if (tree.kind == Tree::Kind::null) return nullptr;
  if (tree.is_scalar()) return tree.text;
  Json json = tree.is_map() ? Json::object() : Json::array();
  for (const Tree& child : tree.children)
    (tree.is_map() ? json[canonical(child.key)] : json.emplace_back()) = as_plain_json(child);
  return json;
}

std::string leading_comments(std::string_view text) {
  std::string comments;
  while (text.starts_with('#')) comments += take_line(text);
  return comments;
}

/// A map that this leaves empty goes too, and one that is left with only its base becomes that name.
void remove_key(Tree& tree, std::string_view path) {
  const std::string_view name = path.substr(0, path.find('.'));
  if (name.size() == path.size()) return tree.erase(name);
  const auto child =
      std::ranges::find(tree.children, canonical(name), [](const Tree& each) { return canonical(each.key); });
  if (child == tree.children.end() || !child->is_map()) return;
  remove_key(*child, path.substr(name.size() + 1));
  if (const Tree* base = child->find("base"); base != nullptr && child->children.size() == 1) {
    Tree named = *base;
    named.key = child->key;
    *child = std::move(named);
  } else if (child->children.empty()) {
    tree.children.erase(child);
  }
}

}  // namespace

Documents::Documents(const std::optional<std::filesystem::path>& file)
    : start_{{"version", TRAINSIM_VERSION},
             {"file", nullptr},
             {"examples", Json::array()},
             {"schema", Json::parse(schema_of(FileKind::scenario))}} {
  if (file) {
    start_["file"] = {{"name", file->filename()}, {"text", read_text(*file, limits::yaml_bytes)}};
    if (!example_text(*file)) own_folder_ = std::filesystem::absolute(*file).parent_path();
  }
  for (const EmbeddedFile& example : example_files()) {
    std::filesystem::create_directories((examples() / example.name).parent_path());
    store(examples() / example.name, example.text);
  }
  constexpr std::string_view folder = "scenarios/";
  for (const EmbeddedFile& example : example_files()) {
    if (!example.name.starts_with(folder)) continue;
    start_["examples"].push_back(described(std::string(example.name.substr(folder.size()))));
    if (file == example_path(example.name)) start_["file"] = start_["examples"].back();
  }
}

Json Documents::described(const std::string& name) const {
  const std::filesystem::path path = example_path("scenarios/" + name);
  const Tree tree = load_scenario_tree(path);
  const std::string kind = tree.find("jobs") != nullptr   ? "cluster"
                           : tree.find("work") != nullptr ? "plan"
                                                          : "scenario";
  std::string text(*example_text(path));
  // Written out, so that the controls show its values and a download needs no other file.
  if (kind == "scenario") text = leading_comments(text) + as_scenario(with_files_inlined(tree), path, {});
  return {{"name", name}, {"kind", kind}, {"text", text}};
}

std::filesystem::path Documents::folder_of(const std::string& example) const {
  if (example.empty()) return own_folder_;
  for (const Json& known : start_["examples"]) {
    if (known["name"] == example) return (examples() / "scenarios" / example).parent_path();
  }
  throw InputError("{} is not an example. Choose one from the list.", in_quotes(example));
}

std::string Documents::readable_folders() const { return started_in_.string() + "\n" + examples().string(); }

Json edited(const std::string& text, const Json& changes) {
  if (text.size() > limits::yaml_bytes)
    throw InputError("the YAML is past the limit of {} MiB. Cut it down.", limits::yaml_bytes >> 20U);
  Tree tree = parse_yaml(text, Place::in({"-"}).source);
  if (tree.kind == Tree::Kind::null) tree = Tree::map(tree.place);
  if (!tree.is_map()) throw InputError({"-", 1}, "this has no keys. Write \"key: value\" lines.");
  for (const auto& [key, value] : changes.items()) {
    if (value.is_null()) {
      remove_key(tree, key);
    } else {
      apply_change(tree, {key, value.is_string() ? value.get<std::string>() : to_text(value)}, "--set");
    }
  }
  return {{"text", changes.empty() ? text : leading_comments(text) + to_yaml(tree) + "\n"},
          {"tree", as_plain_json(tree)}};
}

std::string contents_of(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

void store(const std::filesystem::path& file, std::string_view text) {
  if (!(std::ofstream(file, std::ios::binary) << text << std::flush))
    throw std::runtime_error(printable(file.filename().string()) + " could not be stored.");
}

}  // namespace trainsim
