#include "sim/formats/scenario/scenario.hpp"
#include "sim/formats/yaml/reuse.hpp"

namespace trainsim {

std::optional<Tree> tenant_in(Section& entry, std::initializer_list<std::string_view> dropped) {
  Tree tree = Tree::map(entry.tree().place);
  for (const char* key :
       {"base", "model", "training", "parallelism", "checkpoint", "recovery", "failures", "simulation"}) {
    const Tree* value = std::ranges::count(dropped, key) > 0 ? nullptr : entry.raw(key);
    if (value != nullptr) tree.children.push_back(*value);
  }
  if (tree.children.empty()) return std::nullopt;
  tree = resolve(std::move(tree), Presets::none, entry.path_of("base")).tree;
  const char* jitter = "platform.fabric.jitter";
  const bool loses_jitter = tree.at_path(jitter) != nullptr && entry.reading().default_of(jitter) != nullptr;
  if (loses_jitter && std::ranges::count(dropped, "platform") > 0)
    entry.reading().warn(
        {Concern::no_effect,
         entry.path_of("base"),
         fmt::format("{}: its platform is dropped, and with it the network's jitter that it gives.",
                     entry.path_of("base")),
         {{"If this is the same cluster, keep that", {{jitter, tree.at_path(jitter)->text}}}}});
  for (const std::string_view key : dropped) tree.erase(key);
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

Tree with_free_layout(Tree scenario) {
  const bool was_written = has_written_layout(scenario);
  const Tree* phases = scenario.at_path("training.phases");
  const std::vector<Tree> changes = phases != nullptr ? phases->children : std::vector<Tree>();
  for (std::size_t index = 0; index <= changes.size(); ++index) {
    const Tree tree = index == 0 ? scenario : changes[index - 1];
    const std::string prefix = index == 0 ? "" : fmt::format("training.phases.{}.", index - 1);
    const auto drop = [&](const std::string& key) {
      if (tree.at_path(key) != nullptr) scenario.set(prefix + key, Tree());
    };
    drop("training.step_time");
    if (!was_written) continue;
    for (const char* key : {"tensor", "context", "pipeline", "data", "virtual_stages", "stage_layers",
                            "expert", "sharding", "shard_group"})
      drop(fmt::format("parallelism.{}", key));
    drop("training.micro_batch");
    drop("training.recompute");
  }
  if (was_written)
    scenario.set("parallelism.base", Tree::scalar("auto", scenario.find("parallelism")->place));
  return scenario;
}

void add_reading(Reading& reading, const Reading& of_entry, const std::string& key) {
  for (Setting setting : of_entry.settings) {
    setting.key = fmt::format("{}.{}", key, setting.key);
    reading.settings.push_back(std::move(setting));
  }
  for (const Warning& warning : of_entry.warnings)
    reading.warn(
        {warning.concern, key, fmt::format("{}: {}", key, warning.text), cures_under(key, warning.cures)});
  for (const std::string& note : of_entry.notes) reading.notes.push_back(fmt::format("{}: {}", key, note));
}

}  // namespace trainsim
