#pragma once

#include "models/plan.hpp"
#include "sim/study/decision/odds/odds.hpp"
#include "sim/study/spread.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

/// One copy of a piece of work on one design.
struct WorkFigures {
  WorkChoices choices;
  std::string layout;
  struct Figures {
    int nodes = 0;  ///< Of its platform.
    int gpus = 0;
    int global_batch = 0;
    int idle_nodes = 0;
    bool fits = false;
    Seconds step, interval;
    Spread<Seconds> wall_time;
    double goodput = 0;
    std::optional<double> mfu;
    Dollars capex;
    Watts peak;
    double share = 1;  ///< How many of its runs, each on the whole cluster, all its copies amount to.
    double waves = 1;  ///< How many of its runs must follow each other.
  } is;
  struct WallTime {
    Seconds taken;
    Seconds expected;  ///< By that trial's operator, before luck.
  };
  std::vector<WallTime> wall_times;  ///< Of each trial.
  StepError error;
  std::vector<std::string> warnings;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(choices.layouts, choices.spare_nodes, layout, is, wall_times, error, warnings);
  }
};

/// What a change multiplies a design's figures by.
struct Shift {
  double time = 1, price = 1, power = 1;
};

/// Of an uncertain input, at each end of its range.
struct InputEffect {
  Shift low, high;
};

/// An offer at one size.
struct PlannedDesign {
  struct Figures {
    int offer = 0;
    int nodes = 0, gpus = 0, nodes_per_rack = 1;
    double nodes_down = 0;  ///< On average.
    bool is_sized = false;  ///< By the plan.
    bool is_rented = false;
    Dollars capex, rent_per_hour, unit_price;
    double unit_share = 0;  ///< Of the price, that is the nodes' or the rent.
    Watts peak;
    std::optional<Watts> power_limit;
    Spread<Seconds> time;
    Seconds sure_time = forever;  ///< Which it keeps to with the plan's confidence.
    double deadline_probability = 0;
  } is;
  std::string gpu;
  std::vector<WorkFigures> work;  ///< Empty if some of it cannot run.
  std::string problem;            ///< Why.
  std::vector<InputEffect> effects;

  bool fits() const { return !work.empty(); }
  int racks() const { return ceil_div(is.nodes, is.nodes_per_rack); }
  Dollars price() const { return is.is_rented ? is.rent_per_hour * (is.time.mean / hour) : is.capex; }
  /// The most that it takes of the budget and of the power limit.
  double share_of_caps(const PlanLimits& limits, double price_factor = 1, double power_factor = 1) const;
  std::vector<Limit> broken_limits(const PlanLimits& limits) const;
  /// For all the work, given one run of each.
  Seconds time_for(const std::function<Seconds(std::size_t work)>& run_of) const;

  /// The piece that takes the most of the cluster's time.
  const WorkFigures& longest_work() const {
    return *std::ranges::max_element(
        work, {}, [](const WorkFigures& each) { return each.is.wall_time.mean * each.is.share; });
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(is, gpu, work, problem, effects);
  }
};

/// The draws that every design of a plan shares.
class PlanDraws {
 public:
  explicit PlanDraws(const Plan& plan);

  /// What the uncertain inputs do.
  Shift inputs(const PlannedDesign& design, int draw) const;
  /// `step_factors` are those of the design's work, in order.
  Seconds time(const PlannedDesign& design, std::span<const Draws> step_factors, int draw) const;
  /// Sets its time and its odds of meeting the deadline, which depend on no other design.
  void sum_up(PlannedDesign& design) const;

 private:
  const Plan& plan_;
  std::vector<Draws> inputs_;
};

/// How many of the platform's nodes are away for repair, on average.
double mean_nodes_down(const Scenario& scenario);

LoadedScenario load_work(const Plan& plan, const SizedWork& sized, const WorkChoices& choices);
WorkFigures run_work(const Plan& plan, const SizedWork& sized, const WorkChoices& choices,
                     const StudyOptions& options);

/// Chooses its layouts, its batch and its spares first.
WorkFigures run_work_at_its_best(const Plan& plan, const SizedWork& sized, const StudyOptions& options);

/// One piece of a design's work.
SizedWork work_of(const Plan& plan, const PlannedDesign& design, int work);

}  // namespace trainsim
