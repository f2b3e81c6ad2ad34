#pragma once

#include <filesystem>
#include <string_view>

namespace trainsim {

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
