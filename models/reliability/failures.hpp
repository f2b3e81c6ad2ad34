#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "models/reliability/durations.hpp"
#include "models/reliability/effects.hpp"
#include "models/reliability/fleet.hpp"
#include "models/reliability/operators.hpp"

namespace trainsim {

enum class Component { gpu, link };
template <>
inline constexpr auto names_of<Component> = spelled("gpu", "link");

struct Cause {
  std::string name;
  Seconds mtbf = forever;  ///< Of one `per`.
  Scope per = Scope::node;
  const Effect* effect = effects().data();
  std::optional<int> node_gpus{};  ///< Set if the rate of a node or a rack is in proportion to its GPUs.
  std::optional<Seconds> detect{};
  std::optional<RepairTime> repair{};
  std::optional<Delay> restart{};
  std::optional<Interval> rollback{};
  Seconds notice = forever;           ///< Of a planned stop.
  std::optional<Seconds> duration{};  ///< Of a stall.
  double slowdown = 0;                ///< How much longer a slow component takes.
  Component component = Component::gpu;
  bool needs_fix = false;    ///< A stop for a bug or a change, which lasts until people have dealt with it.
  bool keeps_spares = true;  ///< Whether it counts towards the spares that are advised and paid for.
  bool has_built_in_rate = false;

  /// Set where the job goes on with the same nodes, and lacks this part until it is mended.
  std::optional<FabricPart> lacking{};
  int stream = 0;                         ///< Tells apart the causes that one name is split into.
  std::optional<Practice> varies_with{};  ///< Set where its rate differs between operators.

  Seconds mtbf_under(const Operator& runner) const {
    return varies_with ? mtbf / runner.factor[*varies_with] : mtbf;
  }
  bool is_of_fabric() const { return per > Scope::job || (per == Scope::leaf && effect->degrades); }
};

struct RecordedFault {
  Seconds start;
  std::optional<Seconds> repair;  ///< Empty if the record has no end.
  int node = 0;
  int cause = 0;
};

enum class ListMode { replay, resample };
template <>
inline constexpr auto names_of<ListMode> = spelled("replay", "resample");

struct IncidentList {
  std::vector<RecordedFault> faults;  ///< By start.
  std::vector<std::string> causes;
  int nodes = 0;
  Seconds span;
  ListMode mode = ListMode::replay;
};

struct Lemons {
  double share = 0;
  double weight = 1;  ///< How many times as often they fail.
};

struct Failures {
  std::vector<Cause> causes;
  std::optional<IncidentList> incident_list;
  std::optional<Seconds> job_mtbf;   ///< Rescales the causes that interrupt to this total.
  std::optional<Seconds> stop_mtbf;  ///< The same for the stops for bugs and changes.
  double scale = 1;
  double stop_scale = 1;
  bool has_spread =
      true;  ///< Whether what the user did not give differs between trials, as between operators.
  double weibull_shape = 1;
  double midday_slowdown = 0;
  Lemons lemons;

  bool follow_wiring() const { return std::ranges::any_of(causes, &Cause::is_of_fabric); }
};

/// The causes with `mtbf` for the whole job, followed by one for each cause in the trace. One of cables or
/// switches becomes one for each kind, whose `per` and `effect` are what losing such a part does to this job.
std::vector<Cause> causes_for_job(const Failures& failures, const Fleet& fleet);

/// The mean time between faults of the causes that pass a test.
template <class Test>
Seconds mtbf_of(const std::vector<Cause>& causes, Test counts) {
  double per_second = 0;
  for (const Cause& cause : causes) per_second += counts(cause) ? Seconds(1) / cause.mtbf : 0;
  return Seconds(1 / per_second);
}
inline Seconds mtbf_of(const std::vector<Cause>& causes) {
  return mtbf_of(causes, [](const Cause&) { return true; });
}

/// Neither a planned stop, nor one for a bug or a change.
inline bool is_fault(const Cause& cause) { return !cause.effect->is_planned && !cause.needs_fix; }
/// Whether it is a fault, and ends in a restart.
inline bool interrupts(const Cause& cause) { return is_fault(cause) && !cause.effect->passes(); }
inline bool befalls_lemons(const Cause& cause) { return is_fault(cause) && cause.per <= Scope::node; }

}  // namespace trainsim
