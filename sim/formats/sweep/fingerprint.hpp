#pragma once

#include <map>

#include "sim/formats/yaml/tree.hpp"
#include "sim/keys/grid.hpp"

namespace trainsim {

/// Digests what a scenario and a grid say, and what the files that they name say. Comments, key order and
/// the folder's place on disk do not count.
class Fingerprint {
 public:
  Fingerprint(const Tree& scenario, const Grid& grid);

  const std::string& text() const { return text_; }
  /// Throws if one of the files has been written since.
  void check_files() const;

 private:
  struct File {
    std::filesystem::file_time_type written;
    std::uint64_t digest = 0;
  };

  std::uint64_t digest_of(const Tree& tree, int depth);
  std::uint64_t digest_of_file(const std::filesystem::path& path, bool is_data, int depth);

  std::map<std::filesystem::path, File> files_;
  std::string text_;
};

}  // namespace trainsim
