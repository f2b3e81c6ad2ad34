#include "sim/study/layout/finalists.hpp"

#include <algorithm>
#include <tuple>

#include "sim/step/step.hpp"

namespace trainsim {
namespace {

constexpr std::size_t shortlist = 5000;
// Finalists run in waves of a fixed size, and the budget is counted in estimated work rather than read off a
// clock, so that the answer does not depend on --jobs or on the machine.
constexpr int wave = 4;
constexpr double simulation_budget = 16;
// The bound assumes the tightest packing and fewest calls, but NCCL's choices are not strictly monotonic.
constexpr double bound_margin = 0.995;

/// The layouts that wait to be simulated. Bounds leave congestion out, so each one's is corrected by how far
/// the layouts most like it came out above theirs.
class Finalists {
 public:
  explicit Finalists(const std::vector<Candidate>& candidates) {
    for (const Candidate& candidate : candidates) waiting_.push_back({candidate});
  }

  /// The next wave. Those that cannot be under `to_beat` are dropped.
  std::vector<Candidate> take(Seconds to_beat) {
    std::erase_if(waiting_,
                  [&](const Waiting& each) { return each.candidate.bound.time * bound_margin >= to_beat; });
    std::vector<Candidate> taken;
    while (std::ssize(taken) < wave && !waiting_.empty()) {
      // A wave learns more from layouts that differ in more than their interleaving.
      const auto best = std::ranges::min_element(waiting_, {}, [&](const Waiting& each) {
        const auto is_twin = [&](const Candidate& other) { return likeness(each.candidate, other) >= twins; };
        return std::pair(std::ranges::any_of(taken, is_twin),
                         each.candidate.bound.time * (each.weighted_excess / each.weight));
      });
      taken.push_back(best->candidate);
      waiting_.erase(best);
    }
    return taken;
  }

  void forget(const Candidate& candidate) {
    std::erase_if(waiting_, [&](const Waiting& each) { return each.candidate.is_like(candidate); });
  }

  void learn_from(const Candidate& simulated) {
    if (simulated.bound.time == Seconds()) return;
    for (Waiting& each : waiting_) {
      const double weight = likeness(each.candidate, simulated);
      each.weight += weight;
      each.weighted_excess += weight * (simulated.simulated / simulated.bound.time);
    }
  }

 private:
  /// Starts from the hope that the bound is met, which is what draws the search to untried kinds of layout.
  struct Waiting {
    Candidate candidate;
    double weight = 0.01;
    double weighted_excess = 0.01;
  };

  static constexpr double twins = 0.25;

  /// 1 for the same layout, and less for each choice that differs. The factors are assumptions that only
  /// order the simulations.
  static double likeness(const Candidate& first, const Candidate& second) {
    const Layout& left = first.layout;
    const Layout& right = second.layout;
    const auto factor = [](bool is_equal, double otherwise) { return is_equal ? 1 : otherwise; };
    return factor(left.tensor == right.tensor, 0.2) * factor(left.context == right.context, 0.5) *
           factor(left.pipeline == right.pipeline, 0.2) * factor(left.data == right.data, 0.5) *
           factor(left.expert == right.expert, 0.2) * factor(left.sharding == right.sharding, 0.2) *
           factor((left.sharding == Sharding::zero3) == (right.sharding == Sharding::zero3), 0.1) *
           factor(first.micro_batch == second.micro_batch, 0.4) *
           factor(left.virtual_stages == right.virtual_stages, 0.5);
  }

  std::vector<Waiting> waiting_;
};

/// Roughly the processor seconds that a step takes to simulate, on the machine of docs/performance.md.
double simulation_effort(const Scenario& scenario) {
  const Job& job = scenario.job;
  const NetworkSettings& network = scenario.platform->network;
  const double paths = network.routing == Routing::ecmp ? 1 + network.paths_per_flow / 8.0 : 1;
  const double passes = 1.0 * job.micro_batches() * (job.model.layers + 4.0 * job.pipeline_shape().chunks());
  return 0.025 + 5e-6 * job.layout.gpus() * paths +
         4e-6 * passes * paths * (job.layout.sharding == Sharding::zero3 || job.model.moe ? 3 : 1);
}

/// A search never does worse than the layout that the user wrote.
std::optional<Candidate> written_layout(const Scenario& scenario) {
  const Job& job = scenario.job;
  if (scenario.freedom.layout || !fullest_gpu(scenario, job).fits(scenario.platform->gpu))
    return std::nullopt;
  return Candidate{job.choice()};
}

}  // namespace

SearchOutcome search_layouts(const Scenario& scenario, int top, const StudyOptions& options) {
  options.report("screening layouts", 0);
  SearchOutcome outcome{.screening = screen_layouts(scenario, shortlist), .fastest = {}};
  if (!outcome.screening.leanest)
    throw InputError(
        "{}: parallelism: no layout suits this model, batch and platform with the keys that are given. Leave "
        "more of them out.",
        scenario.name);
  Scenario folded = scenario;
  folded.fold = true;
  Finalists finalists(outcome.screening.fitting);
  std::vector<Candidate>& fastest = outcome.fastest;
  const auto to_beat = [&] { return std::ssize(fastest) < top ? forever : fastest.back().simulated; };
  std::vector<Candidate> next = finalists.take(forever);
  if (const auto written = written_layout(scenario)) {
    if (std::ranges::none_of(next, [&](const Candidate& other) { return other.is_like(*written); }))
      next.push_back(*written);
    finalists.forget(*written);
  }
  for (double effort = 0; !next.empty() && (effort < simulation_budget || to_beat() == forever);
       next = finalists.take(to_beat())) {
    options.report("simulating finalists", effort / simulation_budget);
    const std::vector<Seconds> times =
        engine::map_in_workers(static_cast<int>(next.size()), options.jobs,
                               [&](int index) { return simulate_step(next[index].applied_to(folded)).time; });
    for (std::size_t index = 0; index < next.size(); ++index) {
      next[index].simulated = times[index];
      finalists.learn_from(next[index]);
      fastest.push_back(next[index]);
      effort += simulation_effort(next[index].applied_to(folded));
      ++outcome.simulated;
    }
    std::ranges::stable_sort(fastest, {}, &Candidate::simulated);
    fastest.resize(std::min<std::size_t>(fastest.size(), top));
  }
  const std::vector<Candidate>& fitting = outcome.screening.fitting;
  outcome.is_proven =
      next.empty() && (fitting.size() < shortlist || fitting.back().bound.time * bound_margin >= to_beat());
  return outcome;
}

}  // namespace trainsim
