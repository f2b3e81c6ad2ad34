#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/names.hpp"
#include "models/reliability/effects.hpp"
#include "models/units.hpp"

namespace trainsim {

/// What a rate is counted for, and what one fault takes out. A GPU's fault takes its node.
enum class Scope { gpu, node, domain, leaf, job };
template <>
inline constexpr auto names_of<Scope> = spelled("gpu", "node", "domain", "leaf", "job");

enum class Component { gpu, link };
template <>
inline constexpr auto names_of<Component> = spelled("gpu", "link");

/// Long-tailed as in a real fleet if there is no mean; exponential otherwise. A mean of 0 takes no node away.
struct RepairTime {
  std::optional<Seconds> mean;

  bool takes_nodes() const { return !mean || *mean > Seconds(); }
  /// `quantile` is in [0, 1).
  Seconds at(double quantile) const;
};

struct Cause {
  std::string name;
  Seconds mtbf = forever;  ///< Of one `per`.
  Scope per = Scope::node;
  const Effect* effect = effects().data();
  std::optional<Seconds> detect{};
  std::optional<RepairTime> repair{};
  Seconds notice = forever;  ///< Of a planned stop.
  double slowdown = 0;       ///< How much longer a slow component takes.
  Component component = Component::gpu;
};

struct RecordedFault {
  Seconds start;
  std::optional<Seconds> repair;  ///< Empty if the record has no end.
  int node = 0;
  int cause = 0;
};

enum class TraceMode { replay, resample };
template <>
inline constexpr auto names_of<TraceMode> = spelled("replay", "resample");

struct FaultTrace {
  std::vector<RecordedFault> faults;  ///< By start.
  std::vector<std::string> causes;
  int nodes = 0;
  Seconds span;
  TraceMode mode = TraceMode::replay;
};

struct Failures {
  std::vector<Cause> causes;
  std::optional<FaultTrace> trace;
  std::optional<Seconds> job_mtbf;  ///< Rescales the unplanned causes to this total.
  double scale = 1;
  double weibull_shape = 1;
  double midday_slowdown = 0;
};

/// The job's share of the cluster, as faults see it. Nodes are numbered within the job.
struct Fleet {
  int gpus = 0;
  PerEnum<Scope, std::vector<std::vector<int>>> nodes_of;  ///< For domains and leaves only.
  std::vector<int> domain_of_node;

  int nodes() const { return static_cast<int>(domain_of_node.size()); }
  int count(Scope scope) const;
};

struct Fabric;
Fleet describe_fleet(const Fabric& fabric, const std::vector<int>& gpus);

/// The causes with `mtbf` for the whole job, followed by one for each cause in the trace.
std::vector<Cause> causes_for_job(const Failures& failures, const Fleet& fleet);

/// The mean time between faults of the causes that pass a test.
template <class Test>
Seconds mtbf_of(const std::vector<Cause>& causes, Test counts) {
  double per_second = 0;
  for (const Cause& cause : causes) per_second += counts(cause) ? Seconds(1) / cause.mtbf : 0;
  return Seconds(1 / per_second);
}

inline bool is_unplanned(const Cause& cause) { return !cause.effect->is_planned; }

enum class ShortagePolicy { wait, shrink };
template <>
inline constexpr auto names_of<ShortagePolicy> = spelled("wait", "shrink");

struct Spares {
  enum class Kind { unlimited, nodes, share, per_domain };
  Kind kind = Kind::unlimited;
  double amount = 0;

  /// Empty if unlimited.
  std::optional<int> count(const Fleet& fleet) const;
};

struct Recovery {
  Seconds detect;
  Seconds collective_timeout;
  std::optional<Seconds> restart;
  std::optional<Seconds> load;
  Spares spares;
  RepairTime repair;
  ShortagePolicy policy = ShortagePolicy::wait;

  Seconds time_to_detect(const Cause& cause) const;
  RepairTime repair_of(const Cause& cause) const;
};

/// A power law through ByteRobust's requeue times: 454, 545, 635 and 768 s from 2,048 to 16,384 GPUs.
Seconds usual_restart_time(int gpus);

/// Where a run's time goes.
enum class RunPart { productive, checkpoint, lost_work, detection, restart, waiting_for_nodes, slowdown };
template <>
inline constexpr auto names_of<RunPart> = spelled("productive", "checkpoint", "lost_work", "detection",
                                                  "restart", "waiting_for_nodes", "slowdown");
using RunBreakdown = PerEnum<RunPart, Seconds>;

}  // namespace trainsim
