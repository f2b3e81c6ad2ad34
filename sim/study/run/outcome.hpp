#pragma once

#include <chrono>

#include "models/evidence/known_error.hpp"
#include "models/facility/data_feed.hpp"
#include "models/facility/site.hpp"
#include "models/training/memory.hpp"
#include "sim/run/run_setup.hpp"
#include "sim/step/step_result.hpp"
#include "sim/study/spread.hpp"

namespace trainsim {

struct GpuCount {
  std::string type;
  int total = 0, working = 0, spare = 0;
  bool has_unlimited_spares = false;
  int paid = 0;  ///< With as many of those as were needed.
  int idle() const { return std::max(0, total - working - spare); }
  bool operator==(const GpuCount&) const = default;
};

struct ModelSummary {
  std::string name, software;
  double parameters = 0, active_parameters = 0;
  bool is_measured = false;
  bool has_tokens = true;
  bool operator==(const ModelSummary&) const = default;
};

struct StepFigures {
  Seconds time;
  bool is_measured = false;
  std::optional<double> tokens_per_s, samples_per_s, mfu, mfu_6nd, mfu_full_attention;
  std::optional<FlopRate> rate_per_gpu;
  Precision precision = Precision::bf16;  ///< Whose peak the MFU is a share of.
  std::optional<StepBreakdown> breakdown;
  std::optional<CycleResult> cycle;
  bool operator==(const StepFigures&) const = default;
};

struct MemoryFigures {
  Bytes capacity;
  std::optional<Bytes> peak, reserved, headroom;
  std::optional<Bytes> host;  ///< Of one node.
  bool host_holds_offload = true;
  std::optional<bool> fits;
  std::vector<MemoryUse> stages;
  bool operator==(const MemoryFigures&) const = default;
};

/// What is enough in 95% of runs at the typical fault rate.
struct SparesAdvice {
  int nodes = 0;
  int domains = 0;
  bool operator==(const SparesAdvice&) const = default;
};

/// An input that was not given, and how much of the range it makes.
struct Unknown {
  std::optional<Practice> practice;  ///< Empty for the step time.
  double range = 1;  ///< How many times as long the run takes at its 95th percentile as at its 5th.
  bool operator==(const Unknown&) const = default;
};

/// Plain numbers are means over the trials.
struct LongRun {
  using Counts = std::vector<std::pair<std::string, double>>;
  int trials = 0;
  bool is_window = false;
  Spread<Seconds> wall_time;
  std::optional<Spread<Seconds>>
      finish;  ///< Of a fixed amount of work: the wall time, with the step's error.
  std::optional<Spread<double>> steps_done;  ///< In a window, likewise with the step's error.
  bool covers_operators = false;
  std::vector<Unknown> unknowns;  ///< The widest first.
  Spread<double> goodput, faults, planned_stops, stops, restarts, spares_needed;
  SparesAdvice spares_advice;
  std::optional<Spread<double>> spare_domains_needed;  ///< Where it matters which domain a spare is in.
  int spares_at_home = 0;
  double passing_faults = 0, heals = 0, faults_on_lemons = 0;
  std::string recovery;
  Counts goodput_by_recovery;  ///< On the other bases.
  RunBreakdown breakdown;
  double steps = 0;
  std::optional<double> tokens;
  Seconds job_mtbf, restart;
  Counts faults_by_cause, planned_stops_by_cause, stops_by_cause;
  PerEnum<Store, double> restores;
  double restores_from_nothing = 0;
  std::optional<std::chrono::sys_days> start;
  std::optional<Seconds> deadline;
  double deadline_probability = 0;
  double share_of(RunPart part) const { return breakdown[part] / wall_time.mean; }
  bool operator==(const LongRun&) const = default;
};

struct PhaseFigures {
  std::string layout;
  StepFigures step;
  Spread<Seconds> wall_time;
  double steps = 0;
  std::optional<double> tokens;
  std::optional<bool> fits;
  bool operator==(const PhaseFigures&) const = default;
};

struct CostFigures : RunCost {
  std::optional<Dollars> per_million_tokens;
  Dollars per_gpu_hour;  ///< Of each GPU that is paid for.
  bool is_rented = false;
  Dollars unit_price;  ///< Of a node, or of a GPU-hour.
  double unit_share = 0;
  Dollars energy_at_work;  ///< The part of the energy that productive time takes.
  std::vector<std::string> placeholder_prices;
  bool operator==(const CostFigures&) const = default;
};

/// The part of a run's cost that moves in proportion to an input that was left at its default.
struct CostDriver {
  Setting setting;
  Dollars part;
};

/// What is empty needs a model, or a batch.
struct RunFigures {
  /// With phases, what is of one step is the main phase's.
  GpuCount gpus;
  std::optional<ModelSummary> model;
  StepFigures step;
  std::optional<DataFeed> data;
  MemoryFigures memory;
  std::optional<KnownError> accuracy;
  BillOfMaterials fabric;
  std::optional<NetworkUse> network;
  std::optional<Bytes> checkpoint_size;
  PerEnum<Store, std::optional<SaveCycle>> saves;
  LongRun run;
  std::vector<PhaseFigures> phases;  ///< Empty unless the scenario lists them.
  SitePower power;
  CostFigures cost;
  bool operator==(const RunFigures&) const = default;
};

/// What a result was made from.
struct Inputs {
  std::string name;
  std::vector<Setting> settings;
  std::uint64_t seed = 0;
};

/// What the faults did to one trial.
struct Luck {
  Seconds wall_time;
  Seconds productive;
  double expected_loss = 1;  ///< In proportion to the time that its operator can expect to lose.
};

struct RunOutcome : Remarks, Inputs, RunFigures {
  LayoutChoice choice;
  std::vector<int> stage_layers;
  std::vector<CostDriver> drivers;
  std::vector<PowerSample> power_profile;
  std::vector<Luck> lucks;
  std::optional<Watts> power_limit;
  /// These only with a timeline.
  std::vector<Trial> trials;
  std::vector<PassSpan> passes;
  std::vector<TrafficSpan> traffic;
  std::vector<CycleSpan> cycle_spans;

  /// None where the step was measured.
  StepError step_error() const { return accuracy ? accuracy->error : StepError(); }
};

}  // namespace trainsim
