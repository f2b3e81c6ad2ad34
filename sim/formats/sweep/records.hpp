#pragma once

#include <filesystem>
#include <variant>

#include "models/remarks.hpp"
// What a sweep's folder stores.

namespace trainsim {

inline constexpr int sweep_folder_format = 1;

struct SweepManifest {
  int format = sweep_folder_format;
  std::string fingerprint;
};

/// The columns of the table, named by their place in a run's JSON.
enum class Figure {
  gpus,
  layout,
  step,
  mfu,
  tflops,
  tokens,
  memory,
  fits,
  stall,
  interval,
  goodput,
  goodput_error,
  time,
  time_p95,
  faults,
  spares,
  power,
  energy,
  cost,
  token_cost,
  capex,
  peak_power,
  deadline_odds
};
template <>
inline constexpr auto names_of<Figure> = spelled(
    "gpus.working", "layout", "step.time_s", "step.mfu", "step.tflops_per_gpu", "step.tokens_per_s",
    "memory.peak_bytes", "memory.fits", "checkpoint.stall_s", "checkpoint.interval_s", "run.goodput.mean",
    "run.goodput.stderr", "run.wall_time_s.mean", "run.wall_time_s.p95", "run.faults.mean",
    "run.spares_needed.p95", "power.facility_w", "power.energy_kwh", "cost.run_usd",
    "cost.per_million_tokens_usd", "cost.capex_usd", "power.peak_facility_w", "run.deadline_probability");

/// Who made a point, and for which sweep.
struct PointStamp {
  std::string fingerprint;
  std::string version;
  std::string presets;
  bool operator==(const PointStamp&) const = default;
};

struct PointFailure {
  std::string message;
  bool may_pass = false;  ///< A worker that died may do better next time; wrong input will not.
};

struct SweepPoint {
  using Cell = std::variant<std::nullptr_t, bool, int, double, std::string>;
  PointStamp stamp;
  std::optional<PointFailure> failure{};
  PerEnum<Figure, Cell> figures{};
  std::vector<std::string> warnings{};
  int index = 0;

  template <class Value = double>
  std::optional<Value> get(Figure figure) const {
    const double* found = std::get_if<double>(&figures[figure]);
    return found != nullptr ? std::optional(Value(*found)) : std::nullopt;
  }
};

/// Empty if the file is absent or damaged.
std::optional<SweepManifest> read_sweep_manifest(const std::filesystem::path& path);
std::optional<SweepPoint> read_sweep_point(const std::filesystem::path& path);

}  // namespace trainsim
