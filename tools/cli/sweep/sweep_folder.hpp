#pragma once

#include "sim/formats/sweep/fingerprint.hpp"
#include "sim/report/result.hpp"

namespace trainsim {

/// A file that is open to be locked, which also works between machines.
class LockFile {
 public:
  explicit LockFile(const std::filesystem::path& path);
  LockFile(const LockFile&) = delete;
  LockFile& operator=(const LockFile&) = delete;
  ~LockFile();
  /// Takes flock's operations. False if another holds it, and that was not to be waited for.
  bool lock(int operation) const;

 private:
  int file_;
};

/// A sweep's folder: sweep.json says what it belongs to, points/ has a file for each finished point, and
/// results.csv is made from those. Several machines may share it.
class SweepFolder {
 public:
  /// Creates it, or checks that it holds this very sweep.
  SweepFolder(std::filesystem::path folder, const Tree& scenario, const Grid& grid);
  static constexpr std::string_view own_names = "points results.csv sweep.json sweep.sbatch .lock .running";

  std::optional<SweepPoint> read_point(int index) const;
  void write_point(int index, const std::variant<RunOutcome, PointFailure>& point) const;
  /// Also gives `sweep` its points.
  void write_table(SweepResult& sweep) const;

  const PointStamp& stamp() const { return stamp_; }
  std::filesystem::path table() const { return folder_ / "results.csv"; }

 private:
  std::filesystem::path point_path(int index) const {
    return folder_ / "points" / fmt::format("{}.json", index + 1);
  }

  std::filesystem::path folder_;
  Fingerprint fingerprint_;
  PointStamp stamp_;
  std::optional<LockFile> running_;  ///< Shared by all who run this sweep.
};

}  // namespace trainsim
