#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <iostream>
#include <map>
#include <utility>

#include "models/input_error.hpp"
#include "models/limits.hpp"
#include "sim/formats/files/examples.hpp"
#include "sim/formats/files/files.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

/// Text copied from a Markdown page often keeps its fence. The lines stay, so that line numbers do.
std::string without_fence(std::string text) {
  const std::string_view body = trim(text);
  const std::size_t first_line = body.find('\n');
  if (!body.starts_with("```") || !body.ends_with("\n```")) return text;
  return std::string(text.begin(), text.begin() + (body.data() - text.data()))
      .append(body.substr(first_line, body.size() - first_line - 3));
}

/// With its legacy code page, if it has one. Inputs name other inputs to any depth, so only the reader knows
/// them all.
std::map<std::filesystem::path, std::string> files_read;

/// A copy, because an input may be read more than once.
std::filesystem::path standard_input() {
  static const std::filesystem::path copy = [] {
    std::filesystem::path path = "/proc/self/fd/" + std::to_string(memfd_create("stdin", MFD_CLOEXEC));
    std::ofstream file(path, std::ios::binary);
    std::array<char, 1U << 16U> block{};
    // One block past the largest limit is enough for the reader to refuse it.
    for (std::size_t total = 0;
         total <= limits::log_bytes && std::cin.read(block.data(), block.size()).gcount() > 0;
         total += block.size())
      file.write(block.data(), std::cin.gcount());
    return path;
  }();
  return copy;
}

}  // namespace

void check_is_readable(const std::filesystem::path& path) {
  const char* folders = std::getenv(readable_folders_variable);
  if (folders == nullptr || path == "-" || example_text(path)) return;
  std::error_code ignored;
  const std::filesystem::path real =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  const auto holds_it = [&](const std::filesystem::path& folder) {
    return !folder.empty() && std::ranges::mismatch(folder, real).in1 == folder.end();
  };
  if (std::ranges::none_of(split(folders, '\n'), holds_it))
    throw InputError("{}: is outside the folder that `trainsim serve` was started in. Drop it on the page.",
                     printable(path.string()));
}

void read_blocks(const std::filesystem::path& path, std::size_t most_bytes,
                 const std::function<void(std::string_view)>& take) {
  if (const auto text = example_text(path)) return take(*text);
  check_is_readable(path);
  constexpr std::size_t block_size = 4U << 20U;
  const auto check_size = [&](std::uintmax_t size) {
    if (size > most_bytes)
      throw InputError(
          "{}: is past the limit of {} MiB for this kind of file. Check that it is the right one, or cut it "
          "down.",
          path.string(), most_bytes >> 20U);
  };
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored))
    throw InputError("{}: is a folder. Name a file in it.", path.string());
  std::ifstream file(path == "-" ? standard_input() : path, std::ios::binary);
  if (!file) throw InputError("{}: cannot be read: {}. Check the path.", path.string(), std::strerror(errno));
  const std::uintmax_t size =
      std::filesystem::is_regular_file(path, ignored) ? std::filesystem::file_size(path, ignored) : 0;
  check_size(size);
  files_read.try_emplace(path);
  std::vector<char> block(size > 0 ? std::min<std::uintmax_t>(size, block_size) : block_size);
  for (std::size_t total = 0; file.read(block.data(), std::ssize(block)).gcount() > 0;) {
    check_size(total += file.gcount());
    take({block.data(), static_cast<std::size_t>(file.gcount())});
  }
}

void read_lines(const std::filesystem::path& path, std::size_t most_bytes,
                const std::function<void(std::string_view)>& take) {
  constexpr std::size_t longest_line = 1U << 16U;
  std::string unfinished;
  read_blocks(path, most_bytes, [&](std::string_view bytes) {
    const std::string text = std::exchange(unfinished, "") + decode_text(bytes, path.string()).text;
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view line = take_line(rest);
      if (line.ends_with('\n')) take(line.substr(0, std::min(line.size() - 1, longest_line)));
      if (!line.ends_with('\n')) unfinished = line.substr(0, longest_line);
    }
  });
  if (!unfinished.empty()) take(unfinished);
}

std::string read_text(const std::filesystem::path& path, std::size_t most_bytes) {
  std::string bytes;
  read_blocks(path, most_bytes, [&](std::string_view block) { bytes += block; });
  DecodedText decoded = decode_text(std::exchange(bytes, {}), path.string());
  files_read[path] = decoded.code_page;
  return without_fence(std::move(decoded.text));
}

bool has_been_read(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) &&
         std::ranges::any_of(files_read, [&](const auto& input) {
           return std::filesystem::equivalent(path, input.first, ignored);
         });
}

std::vector<std::string> take_encoding_notes() {
  std::vector<std::string> notes;
  for (auto& [path, code_page] : files_read) {
    if (!code_page.empty())
      notes.push_back(
          fmt::format("{}: read as {}, which is a guess. If its letters look wrong, save it as UTF-8.",
                      printable(path.string()), std::exchange(code_page, "")));
  }
  return notes;
}

}  // namespace trainsim
