#include "tools/cli/sweep/sweep_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "sim/formats/yaml/reuse.hpp"
#include "sim/report/json/json.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

LockFile::LockFile(const std::filesystem::path& path)
    : file_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {}
LockFile::~LockFile() { close(file_); }
bool LockFile::lock(int operation) const { return flock(file_, operation) == 0 || errno != EWOULDBLOCK; }

SweepFolder::SweepFolder(std::filesystem::path folder, const Tree& scenario, const Grid& grid)
    : folder_(std::move(folder)),
      fingerprint_(scenario, grid),
      stamp_{fingerprint_.text(), TRAINSIM_VERSION, digest_of_presets()} {
  const auto refuse = [&](const std::string& why) { throw InputError(folder_.string() + ": " + why); };
  check_own_output(folder_ / "sweep.json", R"(^\{\s*"format": ?\d+,\s*"fingerprint":)");
  check_own_output(table(), "run.goodput.stderr");
  std::error_code error;
  std::filesystem::create_directories(folder_ / "points", error);
  if (error) refuse("cannot be made a sweep's folder: " + error.message() + ". Choose another with -o.");
  const LockFile turn(folder_ / ".lock");
  turn.lock(LOCK_EX);
  running_.emplace(folder_ / ".running");
  const auto manifest = read_sweep_manifest(folder_ / "sweep.json");
  if (manifest && manifest->format > sweep_folder_format)
    refuse("was made by a newer trainsim. Upgrade, or choose another folder.");
  if (!manifest || manifest->fingerprint != stamp_.fingerprint) {
    if (!running_->lock(LOCK_EX | LOCK_NB))
      refuse("a sweep of a different scenario or grid is running in it. Choose another folder with -o.");
    const auto is_result = [](const auto& entry) {
      const auto point = read_sweep_point(entry.path());
      return point && !point->failure;
    };
    if (std::ranges::any_of(std::filesystem::directory_iterator(folder_ / "points"), is_result) ||
        (!manifest && std::filesystem::exists(table())))
      refuse(
          "holds results from a different scenario or grid; one of them, or a file that it names, has "
          "changed. Choose another folder with -o, or delete this one.");
    for (int index = 0; index < grid.size(); ++index)
      check_own_output(point_path(index), R"("fingerprint":)");
    write_atomically(folder_ / "sweep.json", as_json({sweep_folder_format, stamp_.fingerprint}, grid));
  }
  running_->lock(LOCK_SH);
}

std::optional<SweepPoint> SweepFolder::read_point(int index) const {
  auto point = read_sweep_point(point_path(index));
  if (!point || point->stamp.fingerprint != stamp_.fingerprint) return std::nullopt;
  point->index = index;
  return point;
}

void SweepFolder::write_point(int index, const std::variant<RunOutcome, PointFailure>& point) const {
  fingerprint_.check_files();
  write_atomically(point_path(index), as_json(stamp_, point));
}

void SweepFolder::write_table(SweepResult& sweep) const {
  const LockFile turn(folder_ / ".lock");
  turn.lock(LOCK_EX);
  for (int index = 0; index < sweep.grid.size(); ++index) {
    if (auto point = read_point(index)) sweep.points.push_back(*std::move(point));
  }
  write_atomically(table(), as_csv(sweep));
}

}  // namespace trainsim
