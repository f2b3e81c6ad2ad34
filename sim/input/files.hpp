#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace trainsim {

/// Decoded, and remembered as an input.
std::string read_text(const std::filesystem::path& path, std::size_t most_bytes);

bool has_been_read(const std::filesystem::path& path);
/// One for each file that was read in a legacy code page since the last call.
std::vector<std::string> take_encoding_notes();

}  // namespace trainsim
