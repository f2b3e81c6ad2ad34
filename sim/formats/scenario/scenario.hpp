#pragma once

#include "models/scenario.hpp"
#include "sim/formats/platform/platform.hpp"

namespace trainsim {

/// A file with its `base` chain merged in. The file's stem is its name unless it gives one.
Tree load_scenario_tree(const std::filesystem::path& path);

Scenario read_scenario(const Tree& tree, Reading& reading, const StockLoader& load_stock);

std::string show_order(const Layout& layout);

}  // namespace trainsim
