#pragma once

#include <optional>

#include "sim/study/fingerprint.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

/// A sweep's folder: sweep.json says what it belongs to, points/ has a file for each finished point, and
/// results.csv is made from those. Several machines may share it.
class SweepFolder {
 public:
  /// Creates it, or checks that it holds this very sweep.
  SweepFolder(std::filesystem::path folder, const Tree& scenario, const Grid& grid);

  std::optional<Json> read_point(int point) const;
  void write_point(int point, const Json& record) const;
  /// Returns the rows.
  Json write_table() const;

  const std::filesystem::path& path() const { return folder_; }

 private:
  std::filesystem::path point_path(int point) const;

  std::filesystem::path folder_;
  const Grid& grid_;
  Fingerprint fingerprint_;
};

}  // namespace trainsim
