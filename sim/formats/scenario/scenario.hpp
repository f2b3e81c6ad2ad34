#pragma once

#include <filesystem>

#include "models/scenario.hpp"
#include "sim/formats/platform/platform.hpp"
#include "sim/formats/yaml/section.hpp"
#include "sim/formats/yaml/tree.hpp"

namespace trainsim {

/// A file with its `base` chain merged in, and then --set. The file's stem is its name unless it gives one.
Tree load_scenario_tree(const std::filesystem::path& path, const std::vector<std::string>& assignments = {});

LoadedScenario read_scenario(const Tree& tree, const StockLoader& load_stock);
/// A scenario that takes its platform, its failures and its allotted GPUs from `host`.
LoadedScenario read_tenant(const Tree& tree, const Scenario& host);

/// `assignments` are KEY=VALUE, as given to `flag`.
Tree with_assignments(Tree tree, const std::vector<std::string>& assignments,
                      std::string_view flag = "--set");

Tree with_changes(Tree tree, const Changes& changes, std::string_view flag = "--set");

/// With the blueprint and the model that it names written out in it.
Tree with_files_inlined(Tree scenario);

/// Whether `parallelism` gives a degree or the sharding, and is not on top of `auto`. Other keys only adjust
/// `auto`.
bool has_written_layout(const Tree& scenario);

// A scenario less its platform, as a cluster's jobs and a plan's work are written.

/// The keys of `entry` that make a scenario, which it declares, with its base merged in. Empty if it has
/// none. `dropped` are the sections that the file has in its place.
std::optional<Tree> tenant_in(Section& entry, std::initializer_list<std::string_view> dropped);

/// The file's `recovery` goes between that of the base and what the entry says itself. With `is_resized`, a
/// number of replicas that the base gives is dropped.
Tree settled(Tree tenant, const Tree& entry, const Tree* recovery, bool is_resized);

/// Leaves a written layout to a search, in every phase. Keys that are pinned beside `auto` stay.
Tree with_free_layout(Tree scenario);

/// Adds what was read of one entry, under its key.
void add_reading(Reading& reading, const Reading& of_entry, const std::string& key);

std::string to_yaml(const Tree& tree);

/// A small scenario, to be stored at `output`, that means what `base` does with these --set KEY=VALUE, and
/// then these changes.
std::string as_overlay(const std::filesystem::path& output, const std::filesystem::path& base,
                       const std::vector<std::string>& assignments, const Changes& changes,
                       const std::vector<std::string>& comments);

/// A whole scenario with no base, to be stored at `output`.
std::string as_scenario(Tree scenario, const std::filesystem::path& output,
                        const std::vector<std::string>& comments);

}  // namespace trainsim
