#pragma once

#include "sim/study/decision/design.hpp"
#include "sim/study/layout/finalists.hpp"

namespace trainsim {

/// Of one copy.
struct WorkFigures {
  int nodes = 0;  ///< Of its platform.
  bool is_alone = false;
  int gpus = 0;
  int paid_gpus = 0;
  int global_batch = 0;
  int idle_nodes = 0;
  Seconds step, interval;
  Spread<Seconds> wall_time;
  double goodput = 0;
  std::optional<double> mfu;
  Watts peak;
  bool is_in_doubt = false;  ///< Its step is congested, and its shortcuts were not checked.
};

/// What a plan says of one piece of work on one design.
struct PlannedWork : WorkFigures {
  WorkChoices choices{};
  std::vector<std::string> warnings{};
  Experience experience{};  ///< Of the searches for the layout of its main phase.
  std::string layout{};
  std::string what{};  ///< "llama3-70b on 15T tokens"

  template <class Archive>
  void serialize(Archive& archive) {
    archive(static_cast<WorkFigures&>(*this), choices.layouts, choices.spare_nodes, choices.step_time,
            warnings, experience, layout, what);
  }
};

struct Hardware {
  int offer = 0;
  int nodes = 0, nodes_per_rack = 1;
  bool has_rack_domains = false;  ///< An NVLink domain holds several nodes.
  StoreSize store;
  Dollars unit_price;  ///< Of a node, or of a GPU-hour.

  int racks() const { return ceil_div(nodes, nodes_per_rack); }
};

/// An offer at one size.
struct PlannedDesign : Design, Hardware {
  std::string gpu{};
  std::vector<PlannedWork> work{};  ///< One for each piece.
  std::string problem{};            ///< Why there are none.

  /// The piece that takes the most of the cluster's time.
  int longest_work() const {
    const std::vector<Seconds> times = cluster_times();
    return static_cast<int>(std::ranges::max_element(times) - times.begin());
  }
  SizedWork sized(int index) const {
    return {offer, index, work[index].nodes, work[index].is_alone,
            work[index].is_alone ? StoreSize() : store};
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(static_cast<Design&>(*this), static_cast<Hardware&>(*this), gpu, work, problem);
  }
};

}  // namespace trainsim
