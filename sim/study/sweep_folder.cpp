#include "sim/study/sweep_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "models/input_error.hpp"
#include "sim/formats/csv.hpp"
#include "sim/formats/files.hpp"

namespace trainsim {
namespace {

constexpr int folder_format = 1;

constexpr std::array sweep_columns{"gpus.working",         "layout",
                                   "step.time_s",          "step.mfu",
                                   "step.tflops_per_gpu",  "step.tokens_per_s",
                                   "memory.peak_bytes",    "memory.fits",
                                   "checkpoint.stall_s",   "checkpoint.interval_s",
                                   "run.goodput.mean",     "run.goodput.stderr",
                                   "run.wall_time_s.mean", "run.wall_time_s.p95",
                                   "run.faults.mean",      "run.spares_needed.p95",
                                   "power.facility_w",     "power.energy_kwh",
                                   "cost.run_usd",         "cost.per_million_tokens_usd"};

/// Serialises the machines that share a folder.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder)
      : file_(open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
    flock(file_, LOCK_EX);
  }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock() { close(file_); }

 private:
  int file_;
};

std::optional<Json> read_json_object(const std::filesystem::path& path) {
  Json json = Json::parse(std::ifstream(path), nullptr, false);
  return json.is_object() ? std::optional(std::move(json)) : std::nullopt;
}

bool holds_results(const std::filesystem::path& points) {
  return std::ranges::any_of(std::filesystem::directory_iterator(points), [](const auto& entry) {
    return read_json_object(entry.path()).value_or(Json()).contains("result");
  });
}

std::string cell_of(const Json& value) {
  return value.is_null() ? "" : value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace

SweepFolder::SweepFolder(std::filesystem::path folder, const Tree& scenario, const Grid& grid)
    : folder_(std::move(folder)), grid_(grid), fingerprint_(scenario, grid) {
  std::error_code error;
  std::filesystem::create_directories(folder_ / "points", error);
  if (error)
    throw InputError(fmt::format("{}: cannot be made a sweep's folder: {}. Choose another with -o.",
                                 folder_.string(), error.message()));
  const FolderLock lock(folder_);
  const auto manifest = read_json_object(folder_ / "sweep.json");
  if (manifest && manifest->value("format", Json(0)) > folder_format)
    throw InputError(fmt::format("{}: was made by a newer trainsim. Upgrade, or choose another folder.",
                                 folder_.string()));
  if (manifest && manifest->value("fingerprint", Json()) == fingerprint_.text()) return;
  if (holds_results(folder_ / "points") || (!manifest && std::filesystem::exists(folder_ / "results.csv"))) {
    throw InputError(
        fmt::format("{}: holds results from a different scenario or grid; one of them, or a file that it "
                    "names, has changed. Choose another folder with -o, or delete this one.",
                    folder_.string()));
  }
  write_atomically(folder_ / "sweep.json", to_text({{"format", folder_format},
                                                    {"fingerprint", fingerprint_.text()},
                                                    {"keys", grid.keys()},
                                                    {"points", grid.size()}},
                                                   2) +
                                               "\n");
}

std::filesystem::path SweepFolder::point_path(int point) const {
  return folder_ / "points" / fmt::format("{}.json", point + 1);
}

std::optional<Json> SweepFolder::read_point(int point) const {
  auto record = read_json_object(point_path(point));
  return record && record->value("fingerprint", Json()) == fingerprint_.text() ? record : std::nullopt;
}

void SweepFolder::write_point(int point, const Json& record) const {
  fingerprint_.check_files();
  Json stamped{{"fingerprint", fingerprint_.text()}, {"version", TRAINSIM_VERSION}};
  stamped.update(record);
  write_atomically(point_path(point), to_text(stamped) + "\n");
}

Json SweepFolder::write_table() const {
  const FolderLock lock(folder_);
  std::vector<std::string> header = grid_.keys();
  header.insert(header.end(), sweep_columns.begin(), sweep_columns.end());
  header.insert(header.end(), {"warnings", "error"});
  std::string table = csv_line(header);
  Json rows = Json::array();
  for (int point = 0; point < grid_.size(); ++point) {
    const auto record = read_point(point);
    if (!record) continue;
    const Json result = record->value("result", Json::object());
    std::vector<std::string> cells = grid_.values(point);
    Json row{{"name", grid_.label(point)}, {"inputs", cells}, {"error", record->value("error", Json())}};
    for (const std::string column : sweep_columns) {
      std::string pointer = "/" + column;
      std::ranges::replace(pointer, '.', '/');
      cells.push_back(cell_of(row[column] = result.value(Json::json_pointer(pointer), Json())));
    }
    cells.push_back(fmt::format("{}", fmt::join(result.value("warnings", std::vector<std::string>()), " ")));
    cells.push_back(cell_of(row["error"]));
    table += csv_line(cells);
    rows.push_back(std::move(row));
  }
  write_atomically(folder_ / "results.csv", table);
  return rows;
}

}  // namespace trainsim
