#pragma once

#include "models/evidence/known_error.hpp"
#include "tools/accuracy/cases.hpp"

// Whole training runs: their step times, their memory, and which of them ran out of it.

namespace trainsim {

struct RunCase {
  Json record;
  LoadedScenario loaded;

  const Json& measured() const { return record["measured"]; }
  bool has(const char* figure) const { return measured().contains(figure); }
  /// "dense", "moe" or "sweep".
  std::string group() const { return record.contains("sweep") ? "sweep" : record["kind"]; }
};

std::vector<RunCase> read_runs();

/// Predictions are in the order of `cases`.
class StepCases {
 public:
  explicit StepCases(const std::vector<RunCase>& runs);

  void refit() const;
  /// With the parameters refitted without all the runs of a case's publisher.
  Predictions with_sources_left_out() const;

  std::vector<RunCase> cases;
  Predictions fitted;
  std::vector<Regime> regimes;

 private:
  using ValuesOf = std::function<const Values&(std::size_t)>;
  void add_chance();
  std::vector<Regime> simulate(const ValuesOf& values_of) const;
  Predictions predictions(const std::vector<Regime>& steps) const;
  std::vector<Observation> observe(const Predictions& simulated, const Values& values) const;

  std::vector<Observation> select(const std::vector<Observation>& observations,
                                  const std::function<bool(const RunCase&)>& is_kept) const;

  Parameters parameters_;
  Values built_in_;
  std::vector<std::vector<std::size_t>> depends_on_;
};

void refit_memory(const std::vector<RunCase>& runs);
/// Grouped by software profile.
Predictions peak_memory(const std::vector<RunCase>& runs);

/// Shares of the runs, and of the sweeps.
struct Verdicts {
  double wrongly_too_big = 0;
  double wrongly_fits = 0;
  double favourite_out_of_memory = 0;
  double favourite_loses = 0;  ///< Against the best that ran.
};
Verdicts judge_sweeps(const std::vector<RunCase>& runs);
double share_judged_not_to_fit(const std::vector<RunCase>& runs);

}  // namespace trainsim
