#include "sim/input/scenario/tenant.hpp"

#include "sim/input/yaml/reuse.hpp"

namespace trainsim {

std::optional<Tree> tenant_in(Section& entry, std::string_view whose) {
  constexpr std::array shared{"platform", "failures", "simulation"};
  for (const char* key : shared) {
    if (entry.has(key)) entry.fail(key, "is the whole {}'s. Move it to the top of the file.", whose);
  }
  Tree tree = Tree::map(entry.tree().place);
  for (const char* key : {"base", "model", "training", "parallelism", "checkpoint", "recovery"}) {
    if (const Tree* value = entry.raw(key)) tree.children.push_back(*value);
  }
  if (tree.children.empty()) return std::nullopt;
  tree = resolve(std::move(tree), Presets::none, entry.path_of("base")).tree;
  for (const char* key : shared) tree.erase(key);
  tree.set("name", Tree::scalar(entry.tree().key, tree.place));
  return tree;
}

Tree settled(Tree tenant, const Tree& entry, const Tree* recovery, bool is_resized) {
  for (const char* key : {"recovery.spares", "recovery.repair", "recovery.queue_wait"}) {
    if (tenant.at_path(key) != nullptr) tenant.set(key, Tree());
  }
  for (const Tree* above : {recovery, entry.find("recovery")}) {
    if (above != nullptr) tenant.set("recovery", *above);
  }
  if (is_resized && tenant.at_path("parallelism.data") != nullptr &&
      entry.at_path("parallelism.data") == nullptr)
    tenant.set("parallelism.data", Tree());
  return tenant;
}

void add_reading(Reading& reading, const Reading& of_entry, const std::string& key) {
  for (Setting setting : of_entry.settings) {
    setting.key = fmt::format("{}.{}", key, setting.key);
    reading.settings.push_back(std::move(setting));
  }
  for (const Warning& warning : of_entry.warnings)
    reading.warn(warning.concern, key, "{}: {}", key, warning.text);
  for (const std::string& note : of_entry.notes) reading.notes.push_back(fmt::format("{}: {}", key, note));
}

}  // namespace trainsim
