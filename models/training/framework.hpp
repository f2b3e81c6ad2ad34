#pragma once

#include <functional>

#include "models/remarks.hpp"
#include "models/training/job.hpp"

namespace trainsim {

// What each training framework can run. sim/formats/launch/ has how each spells it.

/// torchtitan read TOML up to 0.2, and takes overrides on its command line since. The others have one form.
enum class Release { any, current, toml };

struct Obstacle {
  std::string key;
  std::string why;      ///< With the cure.
  bool is_sure = true;  ///< Otherwise only some of its versions refuse it.
};

/// Whether the rules on a key count. If it is empty, all do.
using Heeds = std::function<bool(std::string_view)>;

/// A sure one, if there is any. For any release, the rules of them all count.
std::optional<Obstacle> find_obstacle(Framework framework, const Job& job, const Heeds& heeds = {},
                                      Release release = Release::any);

/// The environment variables that it needs, as NAME=VALUE.
std::vector<std::string> environment_for(Framework framework, const Job& job, const Gpu& gpu);

/// What the framework uses unless it is told otherwise. Benchmarks, and so the profiles, often turn to BF16.
GradientPrecision default_gradients(std::optional<Framework> framework, const Training& training);

/// What lies between no recomputation and all of it.
Recompute partial_recompute(std::optional<Framework> framework, const Job& job);

/// How many layers torchtitan is told that the embedding and the loss each weigh.
int titan_end_weight(const Job& job);

/// Its `pipeline_parallel_layers_per_stage`, if any gives this many virtual stages.
std::optional<int> titan_layers_per_stage(const Job& job);

/// Warns of what trainsim can simulate, but the usual frameworks refuse.
void warn_of_refusals(const Job& job, const Gpu& gpu, Remarks& remarks);
/// `share` is the part of the step in which the GPUs wait for launches.
void warn_if_launch_bound(const Job& job, double share, Remarks& remarks);

}  // namespace trainsim
