#pragma once

#include "models/scenario.hpp"
#include "sim/formats/platform/platform.hpp"

namespace trainsim {

/// A file with its `base` chain merged in, and then --set. The file's stem is its name unless it gives one.
Tree load_scenario_tree(const std::filesystem::path& path, const std::vector<std::string>& assignments = {});

Scenario read_scenario(const Tree& tree, Reading& reading, const StockLoader& load_stock);
/// A scenario that takes its platform, its failures and its allotted GPUs from `host`.
Scenario read_tenant(const Tree& tree, Reading& reading, const Scenario& host);

/// `assignments` are KEY=VALUE, as given to `flag`.
Tree with_assignments(Tree tree, const std::vector<std::string>& assignments,
                      std::string_view flag = "--set");

/// With the blueprint and the model that it names written out in it.
Tree with_files_inlined(Tree scenario);

/// Whether flags gave the only keys of `parallelism`, and none is a degree. They then stand for
/// `base: auto`: --set parallelism.placement=random should not make a layout of one GPU a replica.
bool only_adjusts_auto(const Tree& scenario);

}  // namespace trainsim
