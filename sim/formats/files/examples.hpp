#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The examples are inside the program. They have paths under a folder that is on no disk, so that they can
// name each other, and a file that trainsim writes can name them on any machine.

namespace trainsim {

/// Of a file of the checkout, such as scenarios/llama3-405b.yaml.
std::filesystem::path example_path(std::string_view name);

/// Empty unless the path is an example's.
std::optional<std::string_view> example_text(const std::filesystem::path& path);

/// Such as llama3-405b and failures/spot. `folder` is scenarios or platforms.
std::vector<std::string> example_names(std::string_view folder);

/// What a user named: a file if there is one, and otherwise an example.
std::filesystem::path file_or_example(const std::filesystem::path& named);

}  // namespace trainsim
