#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace trainsim {

// The path - is the standard input.

/// If this variable is set, only files under the folders on its lines are read.
inline constexpr const char* readable_folders_variable = "TRAINSIM_READABLE_FOLDERS";
/// Throws for any other, whether or not it exists.
void check_is_readable(const std::filesystem::path& path);

/// Hands over a file's bytes a block at a time, and remembers it as an input.
void read_blocks(const std::filesystem::path& path, std::size_t most_bytes,
                 const std::function<void(std::string_view)>& take);

/// Decoded, in bounded memory. Very long lines are cut.
void read_lines(const std::filesystem::path& path, std::size_t most_bytes,
                const std::function<void(std::string_view)>& take);

/// Decoded.
std::string read_text(const std::filesystem::path& path, std::size_t most_bytes);

bool has_been_read(const std::filesystem::path& path);
/// One for each file that was read in a legacy code page since the last call.
std::vector<std::string> take_encoding_notes();

}  // namespace trainsim
