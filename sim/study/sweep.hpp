#pragma once

#include <optional>

#include "sim/study/study.hpp"

namespace trainsim {

/// Points I, I + N, I + 2N and so on, from 1.
struct Shard {
  int index = 1;
  int count = 1;
};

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
  std::string fingerprint_;
};

/// `trainsim sweep`.
Json sweep_study(const Tree& scenario, const Grid& grid, const SweepFolder& folder, Shard shard,
                 const StudyOptions& options);

/// `trainsim sweep --slurm`: submits `command`, with --shard added, as a job array.
Json submit_to_slurm(const SweepFolder& folder, const std::vector<std::string>& command, int shards);

std::string shell_quoted(std::string_view word);

}  // namespace trainsim
