#include "sim/study/layout/finalists.hpp"

#include <algorithm>
#include <tuple>

#include "sim/step/step.hpp"

namespace trainsim {
namespace {

constexpr std::size_t first_shortlist = 60;
constexpr std::size_t shortlist = 5000;
// Finalists run in waves of a fixed size, and the budget is counted in estimated work rather than read off a
// clock, so that the answer does not depend on --jobs or on the machine.
constexpr int wave = 2;
constexpr int quick_waves = 3;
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

  void learn_from(const Candidate& simulated) {
    std::erase_if(waiting_, [&](const Waiting& each) { return each.candidate.is_like(simulated); });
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
  if (scenario.freedom.layout || !fullest_gpu(scenario, job).fits(scenario.platform->gpu) ||
      (scenario.freedom.framework && find_obstacle(*scenario.freedom.framework, job)))
    return std::nullopt;
  return Candidate{job.choice(), job.training.global_batch};
}

class Search {
 public:
  Search(const Scenario& scenario, int top, const StudyOptions& options)
      : scenario_(scenario), top_(top), options_(options) {
    scenario_.fold = true;
    options.report("screening layouts", 0);
    outcome_.screening = screen_layouts(scenario, first_shortlist);
    const std::optional<Framework> framework = scenario.freedom.framework;
    if (const auto obstacle = framework ? find_obstacle(*framework, scenario.job) : std::nullopt;
        obstacle && !outcome_.screening.leanest)
      throw InputError("{}: {}: {} {}", scenario.name, obstacle->key, name_of(*framework), obstacle->why);
    if (!outcome_.screening.leanest)
      throw InputError(
          "{}: parallelism: no layout suits this model, batch and platform with the keys that are given. "
          "Leave "
          "more of them out.",
          scenario.name);
    if (const auto written = written_layout(scenario)) simulate({*written});
  }

  /// A few waves, which soon give a time that rules out most layouts.
  Search& begin() {
    int waves = 0;
    is_spent_ = !play(first_shortlist, [&] { return waves++ < quick_waves; });
    return *this;
  }

  Search& finish() {
    if (!is_spent_) return *this;
    const Screening wider = screen_layouts(scenario_, shortlist, to_beat() / bound_margin);
    outcome_.screening.fitting = wider.fitting;
    outcome_.screening.screened = std::max(outcome_.screening.screened, wider.screened);
    is_spent_ = !play(shortlist, [&] { return effort_ < simulation_budget; });
    return *this;
  }

  SearchOutcome outcome() {
    outcome_.simulated = static_cast<int>(simulated_.size());
    outcome_.is_proven = !is_spent_;
    return outcome_;
  }

 private:
  Seconds to_beat() const {
    return std::ssize(outcome_.fastest) < top_ ? forever : outcome_.fastest.back().simulated;
  }

  /// Whether the bounds come to rule out all that is left.
  bool play(std::size_t listed, const std::function<bool()>& may_go_on) {
    const std::vector<Candidate>& fitting = outcome_.screening.fitting;
    Finalists finalists(fitting);
    for (const Candidate& known : simulated_) finalists.learn_from(known);
    for (auto next = finalists.take(to_beat()); !next.empty(); next = finalists.take(to_beat())) {
      if (!may_go_on() && to_beat() != forever) return false;
      options_.report("simulating finalists", effort_ / simulation_budget);
      for (const Candidate& each : simulate(std::move(next))) finalists.learn_from(each);
    }
    return fitting.size() < listed || fitting.back().bound.time * bound_margin >= to_beat();
  }

  std::vector<Candidate> simulate(std::vector<Candidate> next) {
    const std::vector<Seconds> times = engine::map_in_workers(
        static_cast<int>(next.size()), options_.jobs,
        [&](int index) { return simulate_step(next[index].applied_to(scenario_)).time; });
    std::vector<Candidate>& fastest = outcome_.fastest;
    for (std::size_t index = 0; index < next.size(); ++index) {
      Candidate& each = next[index];
      each.simulated = times[index] * (1.0 * scenario_.job.training.global_batch / each.global_batch);
      fastest.push_back(simulated_.emplace_back(each));
      effort_ += simulation_effort(each.applied_to(scenario_));
    }
    std::ranges::stable_sort(fastest, {}, &Candidate::simulated);
    fastest.resize(std::min<std::size_t>(fastest.size(), top_));
    return next;
  }

  Scenario scenario_;
  int top_;
  const StudyOptions& options_;
  SearchOutcome outcome_;
  std::vector<Candidate> simulated_;
  double effort_ = 0;
  bool is_spent_ = false;  ///< Whether it stopped with layouts left that might be faster.
};

}  // namespace

SearchOutcome search_layouts(const Scenario& scenario, int top, const StudyOptions& options) {
  return Search(scenario, top, options).begin().finish().outcome();
}

Candidate quick_layout(const Scenario& scenario, const StudyOptions& options) {
  return Search(scenario, 1, options).begin().outcome().best();
}

}  // namespace trainsim
