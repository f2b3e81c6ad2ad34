#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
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

/// A reader never sees half a file, and a failure leaves what was there. A file keeps its mode.
void write_atomically(const std::filesystem::path& path, std::string_view content);

/// Fails if `path` could not be written, or is a file that this process has read.
void check_output(const std::filesystem::path& path);
/// For a file whose name trainsim chose. Fails too if one is there whose start does not match `mark`, a
/// pattern that only trainsim's files of this kind match.
void check_own_output(const std::filesystem::path& path, const char* mark);
/// For a file that the user named: checks it, and writes it atomically.
void write_output(const std::filesystem::path& path, std::string_view content);

}  // namespace trainsim
