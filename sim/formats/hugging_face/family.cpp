
#include "sim/formats/embedded.hpp"
#include "sim/formats/hugging_face/decoder.hpp"

namespace trainsim::hugging_face {
namespace {

Tree parse_embedded(const std::string& name) {
  return parse_yaml(embedded(hugging_face_files(), name),
                    Place::in({"built-in " + name, {}, Origin::assumed}).source);
}

const Tree& families_file() {
  static const Tree tree = parse_embedded("families.yaml");
  return tree;
}

const Tree& traits_file() {
  static const Tree tree = parse_embedded("traits.yaml");
  return tree;
}

const Tree& entry_named(const std::string& name) {
  const Tree* entry = traits_file().at_path("traits." + name);
  if (entry == nullptr) entry = families_file().find(name);
  if (entry == nullptr) throw std::logic_error("no family or trait is named " + name);
  return *entry;
}

Tree with_columns_as_keys(Tree entry) {
  for (const Tree& columns : traits_file().find("columns")->children) {
    const Tree* found = entry.find(columns.key);
    const std::vector<Tree> row = found != nullptr ? found->children : std::vector<Tree>();
    for (std::size_t column = 0; column < row.size(); ++column)
      entry.set(columns.children.at(column).text, row[column]);
  }
  return entry;
}

Tree with_ancestors(const Tree& entry) {
  Tree merged = Tree::map(entry.place);
  if (const Tree* like = entry.find("like")) {
    for (const Tree& name : like->is_scalar() ? std::vector{*like} : like->children)
      merged = merge(std::move(merged), with_ancestors(entry_named(name.text)));
  }
  return merge(std::move(merged), entry);
}

Tree complete(const Tree& entry) {
  return with_columns_as_keys(merge(entry_named("decoder"), with_ancestors(entry)));
}

}  // namespace

std::vector<std::string> family_names() {
  std::vector<std::string> names;
  for (const Tree& family : families_file().children) names.push_back(family.key);
  return names;
}

std::optional<Tree> find_family(std::string_view model_type) {
  const Tree* entry = families_file().find(model_type);
  return entry != nullptr ? std::optional(complete(*entry)) : std::nullopt;
}

Tree unknown_family() { return complete(entry_named("unknown")); }

std::vector<std::string_view> listed_names(std::string_view path) {
  std::vector<std::string_view> names;
  if (const Tree* list = traits_file().at_path(path)) {
    for (const Tree& name : list->children) names.emplace_back(name.text);
  }
  return names;
}

}  // namespace trainsim::hugging_face
