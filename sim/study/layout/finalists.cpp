#include "sim/study/layout/finalists.hpp"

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
/// Once the fastest is proven, the runners-up are worth only this much.
constexpr double ranking_budget = 4;
// The bound assumes the tightest packing and fewest calls, but NCCL's choices are not strictly monotonic.
constexpr double bound_margin = 0.995;

struct Simulated {
  ScreenedLayout screened;
  StepResult step;
};

bool have_the_same_groups(const Layout& left, const Layout& right) {
  return std::tie(left.tensor, left.context, left.pipeline, left.data, left.expert) ==
         std::tie(right.tensor, right.context, right.pipeline, right.data, right.expert);
}

/// Such layouts come out about as far above their bounds.
bool are_of_a_kind(const Layout& left, const Layout& right) {
  return cuts_alike(left, right) && left.expert == right.expert && left.sharding == right.sharding;
}

/// The layouts that wait to be simulated. Bounds leave contention out, so they are taken in an order that
/// allows for how far the layouts most like them came out above theirs.
class Finalists {
 public:
  Finalists(const SearchRequest& request, const std::vector<ScreenedLayout>& layouts) : request_(request) {
    for (const ScreenedLayout& screened : layouts) waiting_.push_back({screened});
  }

  /// The next wave. Those that cannot be under `to_beat` are dropped.
  std::vector<ScreenedLayout> take(Seconds to_beat) {
    std::erase_if(waiting_,
                  [&](const Waiting& each) { return each.screened.least_score() * bound_margin >= to_beat; });
    std::vector<ScreenedLayout> taken;
    while (std::ssize(taken) < wave && !waiting_.empty()) {
      // A wave learns more from layouts that differ in more than their interleaving.
      const auto best = std::ranges::min_element(waiting_, {}, [&](const Waiting& each) {
        const auto is_twin = [&](const ScreenedLayout& other) {
          return likeness(each.screened, other) >= twins;
        };
        return std::pair(std::ranges::any_of(taken, is_twin),
                         each.screened.least_score() * (each.weighted_excess / each.weight));
      });
      taken.push_back(best->screened);
      waiting_.erase(best);
    }
    return taken;
  }

  /// A simulation also shows what the fabric makes of the calls of every layout with its groups.
  void learn_from(const Simulated& lesson) {
    const ScreenedLayout& simulated = lesson.screened;
    std::erase_if(waiting_, [&](const Waiting& each) { return each.screened.is_like(simulated); });
    for (Waiting& each : waiting_) {
      if (have_the_same_groups(each.screened.layout, simulated.layout))
        tighten(each.screened, lesson.step.calls);
    }
    if (simulated.bound.time == Seconds()) return;
    for (Waiting& each : waiting_) {
      const double weight = likeness(each.screened, simulated);
      each.weight += weight;
      each.weighted_excess += weight * (simulated.simulated / simulated.bound.time);
    }
  }

 private:
  void tighten(ScreenedLayout& screened, std::span<const LoneCall> known) const {
    const Seconds rehearsed = bounds_on(*request_.platform).rehearsed(request_.with(screened).job, known);
    screened.bound.time = std::max(screened.bound.time, (rehearsed + screened.bound.after_passes) *
                                                            request_.per_given_batch(screened.global_batch));
  }

  /// Starts from the hope that the bound is met, which is what draws the search to untried kinds of layout.
  struct Waiting {
    ScreenedLayout screened;
    double weight = 0.01;
    double weighted_excess = 0.01;
  };

  static constexpr double twins = 0.25;

  /// 1 for the same layout, and less for each choice that differs. The factors are assumptions that only
  /// order the simulations.
  static double likeness(const ScreenedLayout& first, const ScreenedLayout& second) {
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

  const SearchRequest& request_;
  std::vector<Waiting> waiting_;
};

/// Roughly the processor seconds that a step takes to simulate, on the machine of docs/performance.md.
double simulation_effort(const Deployment& deployment) {
  const Cuts cuts = deployment.job.work().cuts();
  const Job& job = deployment.job;
  const NetworkSettings& network = deployment.platform->network;
  const double paths = network.routing == Routing::ecmp ? 1 + network.paths_per_flow / 8.0 : 1;
  const double passes = 1.0 * job.micro_batches() * (cuts.layers + 4.0 * job.pipeline_shape().chunks());
  return 0.025 + 5e-6 * job.layout.gpus() * paths +
         4e-6 * passes * paths * (job.layout.sharding == Sharding::zero3 || cuts.experts > 0 ? 3 : 1);
}

/// A search never does worse than the layout that the user wrote, if the framework accepts that.
std::optional<ScreenedLayout> written_layout(const SearchRequest& request) {
  const Job& job = request.job;
  if (request.open.layout || !fits(request) || request.is_refused(job)) return std::nullopt;
  return ScreenedLayout{job.choice()};
}

class Search {
 public:
  Search(const SearchRequest& request, int top, const StudyOptions& options)
      : request_(request), top_(top), options_(options) {
    request_.fold = true;
    options.report("screening layouts", 0);
    screen(first_shortlist, forever);
    // A layout that only just fits is better than none.
    if (const auto& leanest = outcome_.screening.leanest;
        outcome_.screening.fitting.empty() && leanest && leanest->bound.memory.fits(request.platform->gpu)) {
      request_.spare_memory = 0;
      screen(first_shortlist, forever);
    }
    const std::optional<Framework> framework = request.framework;
    if (const auto obstacle = framework ? find_obstacle(*framework, request.job) : std::nullopt;
        obstacle && !outcome_.screening.leanest)
      throw InputError(Location{request.name}.at(obstacle->key), "{} {}", name_of(*framework), obstacle->why);
    if (!outcome_.screening.leanest)
      throw InputError(Location{request.name}.at("parallelism"),
                       "no layout suits this model, batch and platform with the keys that are given. Leave "
                       "more of them out.");
    if (const auto written = written_layout(request)) simulate({*written});
  }

  /// A few waves, which soon give a time that rules out most layouts.
  Search& begin() {
    int waves = 0;
    outcome_.is_proven = play(1, [&] { return waves++ < quick_waves; }) && is_listed_up_to(1);
    return *this;
  }

  Search& finish() {
    outcome_.is_proven = outcome_.is_proven || settle(1, simulation_budget);
    outcome_.is_ranked = top_ == 1 ? outcome_.is_proven : settle(top_, ranking_budget);
    return *this;
  }

  /// Takes each layout to do as well against its bound as the best of its kind did, and simulates the
  /// likeliest for as long as it may gain enough.
  Search& follow(std::vector<Experience::Lesson>& lessons) {
    constexpr double worth_a_try = 0.993;
    const auto hoped_for = [&](const ScreenedLayout& screened) {
      std::optional<double> excess;
      for (const auto& [layout, its_excess] : lessons) {
        if (are_of_a_kind(layout, screened.layout))
          excess = std::min(excess.value_or(its_excess), its_excess);
      }
      return screened.least_score() * excess.value_or(1);
    };
    std::vector<ScreenedLayout> waiting = outcome_.screening.fitting;
    while (!waiting.empty() && effort_ < ranking_budget) {
      const auto next = std::ranges::min_element(waiting, {}, hoped_for);
      if (hoped_for(*next) >= worth_a_try * to_beat(1)) break;
      const Simulated& tried = simulate({*next}).front();
      waiting.erase(next);
      lessons.push_back(
          {tried.screened.layout,
           tried.screened.simulated * (1 - regime_of(tried.step).congested) / tried.screened.bound.time});
    }
    return *this;
  }

  SearchOutcome outcome() {
    outcome_.simulated = static_cast<int>(simulated_.size());
    for (const ScreenedLayout& screened : outcome_.fastest) {
      outcome_.steps.push_back(std::ranges::find_if(simulated_, [&](const Simulated& each) {
                                 return each.screened.is_like(screened) &&
                                        each.screened.simulated == screened.simulated;
                               })->step);
    }
    return outcome_;
  }

 private:
  /// To take one of the first `places`.
  Seconds to_beat(int places) const {
    return std::ssize(outcome_.fastest) < places ? forever : outcome_.fastest[places - 1].score();
  }

  /// Whether every layout that might take one of the places is on the list.
  bool is_listed_up_to(int places) const { return listed_below_ * bound_margin >= to_beat(places); }

  void screen(std::size_t keep, Seconds ceiling) {
    Screening found = screen_layouts(request_, keep, ceiling);
    // A short list has all that is under the ceiling, and the time to beat only falls.
    listed_below_ = found.fitting.size() < keep ? forever : found.fitting.back().least_score();
    outcome_.screening = {std::move(found.fitting),
                          outcome_.screening.leanest ? outcome_.screening.leanest : found.leanest,
                          std::max(outcome_.screening.screened, found.screened)};
  }

  /// Whether the bounds come to rule out, for these places, all that is left.
  bool settle(int places, double budget) {
    const auto may_go_on = [&] { return effort_ < budget; };
    if (!play(places, may_go_on)) return false;
    if (is_listed_up_to(places)) return true;
    screen(shortlist, to_beat(top_) / bound_margin);
    return play(places, may_go_on) && is_listed_up_to(places);
  }

  /// Whether it comes to the end of the list.
  bool play(int places, const std::function<bool()>& may_go_on) {
    Finalists finalists(request_, outcome_.screening.fitting);
    for (const Simulated& known : simulated_) finalists.learn_from(known);
    for (auto next = finalists.take(to_beat(places)); !next.empty(); next = finalists.take(to_beat(places))) {
      if (!may_go_on() && to_beat(places) != forever) return false;
      options_.report("simulating finalists", effort_ / simulation_budget);
      for (const Simulated& each : simulate(std::move(next))) finalists.learn_from(each);
    }
    return true;
  }

  std::span<const Simulated> simulate(std::vector<ScreenedLayout> next) {
    const std::vector<StepResult> steps = engine::map_in_workers(
        static_cast<int>(next.size()), options_.jobs,
        [&](int index) { return simulate_step(request_.with(next[index]), {.extent = Extent::update}); });
    std::vector<ScreenedLayout>& fastest = outcome_.fastest;
    for (std::size_t index = 0; index < next.size(); ++index) {
      ScreenedLayout& each = next[index];
      each.simulated = steps[index].time * request_.per_given_batch(each.global_batch);
      fastest.push_back(each);
      simulated_.push_back({each, steps[index]});
      effort_ += simulation_effort(request_.with(each));
    }
    std::ranges::stable_sort(fastest, {}, &ScreenedLayout::score);
    fastest.resize(std::min<std::size_t>(fastest.size(), top_));
    return std::span(simulated_).last(next.size());
  }

  SearchRequest request_;
  int top_;
  const StudyOptions& options_;
  SearchOutcome outcome_;
  std::vector<Simulated> simulated_;
  double effort_ = 0;
  Seconds listed_below_;  ///< The list has every layout whose bound is under this.
};

}  // namespace

SearchOutcome search_layouts(const SearchRequest& request, int top, const StudyOptions& options) {
  if (request.job.reinforcement() != nullptr) return search_cycles(request, top, options);
  return Search(request, top, options).begin().finish().outcome();
}

SearchOutcome search_updates(const SearchRequest& request, int top, const StudyOptions& options) {
  return Search(request, top, options).begin().outcome();
}

SearchOutcome search_nearly(SearchRequest request, Experience& experience, const StudyOptions& options) {
  constexpr double similar_size = 0.15;
  if (request.job.reinforcement() != nullptr) return search_cycles(request, 1, options);
  const int gpus = request.usable_gpus();
  if (std::abs(gpus - experience.screened_at) <= similar_size * gpus) {
    request.among = experience.promising;
    try {
      SearchOutcome found = Search(request, 1, options).follow(experience.lessons).outcome();
      if (!found.fastest.empty()) return found;
    } catch (const InputError&) {
      // None of those suits this size.
    }
    request.among.clear();
  }
  SearchOutcome found = Search(request, 1, options).follow(experience.lessons).outcome();
  experience.screened_at = gpus;
  experience.promising.clear();
  for (const ScreenedLayout& screened : found.screening.fitting) {
    const auto is_its_kind = [&](const Layout& each) { return are_of_a_kind(each, screened.layout); };
    if (std::ranges::none_of(experience.promising, is_its_kind))
      experience.promising.push_back(screened.layout);
  }
  return found;
}

ScreenedLayout quick_layout(const SearchRequest& request, const StudyOptions& options) {
  return search_updates(request, 1, options).best();
}

}  // namespace trainsim
