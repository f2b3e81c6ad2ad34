#include "sim/study/sweep.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>
#include <optional>
#include <set>

#include "models/input_error.hpp"
#include "models/random.hpp"
#include "sim/engine/worker.hpp"
#include "sim/formats/csv.hpp"
#include "sim/formats/limits.hpp"
#include "sim/formats/platform/xml.hpp"
#include "sim/formats/reuse.hpp"
#include "sim/study/compare.hpp"
#include "sim/study/run.hpp"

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

/// Digests what a scenario says, and what the files that it names say. Comments, key order and the folder's
/// place on disk do not count.
class Digest {
 public:
  std::uint64_t of(const Tree& tree, int depth = 0) {
    std::uint64_t digest = mix(0, canonical(tree.key));
    std::error_code ignored;
    if (tree.is_scalar()) {
      const bool may_be_path =
          std::ranges::count(std::array{"base", "platform", "gpu", "model", "software", "failures", "trace"},
                             canonical(tree.key)) > 0;
      std::filesystem::path file = may_be_path ? path_named_by(tree) : "";
      if (std::filesystem::is_directory(file, ignored)) file /= "config.json";
      return std::filesystem::is_regular_file(file, ignored)
                 ? mix(digest, of_file(file, canonical(tree.key) == "trace", depth))
                 : mix(digest, tree.text);
    }
    std::uint64_t sum = 0;
    for (const Tree& child : tree.children) sum += of(child, depth);
    return mix(digest, sum);
  }

 private:
  std::uint64_t of_file(const std::filesystem::path& file, bool is_data, int depth) {
    const auto [entry, is_new] = files_.try_emplace(file, 0);
    if (!is_new || depth > 2 * limits::base_depth) return entry->second;
    try {
      if (!is_data && !is_xml_file(file)) return entry->second = of(load_yaml_file(file), depth + 1);
      const std::string text = read_text(file, limits::xml_bytes);
      std::vector<std::string> warnings;
      // A platform's properties can name files too.
      return entry->second =
                 mix(is_data ? 0 : of(read_platform_xml(text, file.string(), warnings).properties, depth + 1),
                     text);
    } catch (const InputError& error) {
      return entry->second = mix(0, error.what());
    }
  }

  std::map<std::filesystem::path, std::uint64_t> files_;
};

std::string fingerprint_of(const Tree& scenario, const Grid& grid) {
  Digest digest;
  Tree unnamed = scenario;
  unnamed.erase("name");
  std::uint64_t sum = digest.of(unnamed);
  for (int point = 0; point < grid.size(); ++point)
    sum = mix(sum, digest.of(grid.apply(Tree::map({}), point)));
  return fmt::format("{:016x}", sum);
}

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
    : folder_(std::move(folder)), grid_(grid), fingerprint_(fingerprint_of(scenario, grid)) {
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
  if (manifest && manifest->value("fingerprint", Json()) == fingerprint_) return;
  if (holds_results(folder_ / "points") || (!manifest && std::filesystem::exists(folder_ / "results.csv"))) {
    throw InputError(
        fmt::format("{}: holds results from a different scenario or grid; one of them, or a file that it "
                    "names, has changed. Choose another folder with -o, or delete this one.",
                    folder_.string()));
  }
  write_atomically(folder_ / "sweep.json", to_text({{"format", folder_format},
                                                    {"fingerprint", fingerprint_},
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
  return record && record->value("fingerprint", Json()) == fingerprint_ ? record : std::nullopt;
}

void SweepFolder::write_point(int point, const Json& record) const {
  Json stamped{{"fingerprint", fingerprint_}};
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

Json sweep_study(const Tree& scenario, const Grid& grid, const SweepFolder& folder, Shard shard,
                 const StudyOptions& options) {
  std::vector<int> pending;
  int resumed = 0;
  for (int point = shard.index - 1; point < grid.size(); point += shard.count) {
    // A worker that died may do better now; wrong input will not.
    const auto record = folder.read_point(point);
    if (record && !record->value("retry", false)) {
      ++resumed;
    } else {
      pending.push_back(point);
    }
  }
  const int count = static_cast<int>(pending.size());
  int done = 0;
  const auto run_point = [&](int index) {
    Json result = run_study(load_scenario(grid.apply(scenario, pending[index])),
                            {.jobs = std::max(1, options.jobs / count)});
    result.erase("detail");
    return to_text(result);
  };
  engine::run_workers(count, options.jobs, run_point, [&](int index, const engine::WorkerOutcome& outcome) {
    using Status = engine::WorkerOutcome::Status;
    folder.write_point(pending[index],
                       outcome.status == Status::done
                           ? Json{{"result", Json::parse(outcome.bytes)}}
                           : Json{{"error", outcome.bytes}, {"retry", outcome.status == Status::failed}});
    options.report("sweeping", 1.0 * ++done / count);
  });

  const Json rows = folder.write_table();
  const auto has_failed = [](const Json& row) { return !row["error"].is_null(); };
  const auto failed = std::count_if(rows.begin(), rows.end(), has_failed);
  const std::string first_error =
      failed > 0 ? cell_of((*std::find_if(rows.begin(), rows.end(), has_failed))["error"]) : "";
  if (failed == grid.size()) throw InputError("every point failed. The first: " + first_error);
  Json result = new_result({});
  if (failed > 0)
    add_warning(result, fmt::format("{} of {} points failed; results.csv has each error. The first: {}",
                                    failed, grid.size(), first_error));
  const auto pins = [&](const char* section, const char* key) {
    return scenario.find(section) != nullptr && scenario.find(section)->find(key) != nullptr;
  };
  warn_of_pins(result, grid.keys(), pins("training", "step_time"), pins("failures", "job_mtbf"));
  result.update({{"table", (folder.path() / "results.csv").string()},
                 {"keys", grid.keys()},
                 {"points", grid.size()},
                 {"ran", count},
                 {"resumed", resumed},
                 {"failed", failed},
                 {"results", rows}});
  return result;
}

}  // namespace trainsim
