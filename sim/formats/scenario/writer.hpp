#pragma once

#include <filesystem>

#include "sim/formats/yaml/tree.hpp"

namespace trainsim {

std::string to_yaml(const Tree& tree);

/// A small scenario, to be stored at `output`, that means what `base` does with these --set KEY=VALUE.
std::string as_overlay(const std::filesystem::path& output, const std::filesystem::path& base,
                       std::vector<std::string> assignments, const std::vector<std::string>& comments);

/// A whole scenario with no base, to be stored at `output`.
std::string as_scenario(Tree scenario, const std::filesystem::path& output,
                        const std::vector<std::string>& comments);

}  // namespace trainsim
