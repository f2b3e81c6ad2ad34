#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace trainsim {

/// Writes a small scenario that has `base` as its base, and the given KEY=VALUE on top.
void write_overlay(const std::filesystem::path& output, const std::filesystem::path& base,
                   const std::vector<std::string>& assignments, const std::vector<std::string>& comments);

}  // namespace trainsim
