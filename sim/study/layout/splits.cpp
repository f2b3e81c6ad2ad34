#include <set>

#include "sim/step/step.hpp"
#include "sim/study/layout/finalists.hpp"

namespace trainsim {
namespace {

/// How many splits get a search for their trainer, and their cycles simulated.
constexpr std::size_t simulated_splits = 3;

/// How many GPUs only generate: none, or what is left by a trainer that the mini-batch can fill. Those have a
/// power of two of GPUs, or a number of eighths of them all.
std::set<int> splits_of(const SearchRequest& request) {
  const int own = request.job.layout.engines.own_gpus;
  if (!request.open.split) return {own};
  const int gpus = request.usable_gpus() + own;
  const int node = request.platform->fabric.gpus_per_node();
  const int unit = gpus >= 4 * node ? node : std::max(1, gpus / 8);
  std::set<int> splits{0, own};
  if (request.job.reinforcement()->lag == 0) return splits;
  for (int eighths = 1; eighths < 8; ++eighths) splits.insert(gpus * eighths / 8 / unit * unit);
  for (int trainer = unit; trainer < gpus; trainer *= 2) {
    if (trainer * 16 >= gpus) splits.insert(gpus - trainer);
  }
  return splits;
}

struct Split {
  EngineLayout engines{};
  Seconds estimate = forever;
  Screening screening{};

  template <class Archive>
  void serialize(Archive& archive) {
    archive(engines, estimate, screening);
  }
};

/// Gives a trainer its fastest engines. Where the split is open, they also get the nodes that it leaves idle.
std::optional<Seconds> add_engines(const SearchRequest& request, Job& job) {
  EngineLayout& engines = job.layout.engines;
  const int node = request.platform->fabric.gpus_per_node();
  if (engines.are_apart() && request.open.split)
    engines.own_gpus += (request.usable_gpus() - job.layout.gpus()) / node * node;
  const auto fastest = fastest_engines(job, request.open.engine, request.interconnect());
  if (!fastest) return std::nullopt;
  engines = fastest->first;
  if (request.open.split) engines.own_gpus -= engines.own_gpus % engines.size();
  return fastest->second;
}

/// From the bound on its best trainer, of whose time a forward pass is about a third.
Split estimate(SearchRequest request, int own_gpus) {
  request.job.layout.engines.own_gpus = own_gpus;
  Split split{request.job.layout.engines, forever, screen_layouts(request, 1)};
  const Screening& found = split.screening;
  if (!found.leanest || !found.leanest->bound.memory.fits(request.platform->gpu)) return split;
  const ScreenedLayout& trainer = found.fitting.empty() ? *found.leanest : found.fitting.front();
  Deployment chosen = request.with(trainer);
  const std::optional<Seconds> generating = add_engines(request, chosen.job);
  if (!generating) return split;
  RlStages stages = trainer_stages(chosen.job, chosen.blocks(), request.platform->gpu,
                                   {trainer.bound.time, trainer.bound.time / 3});
  stages[RlStage::generate] = *generating;
  split.estimate = cycle_of(stages, lag_of(chosen.job) > 0);
  return split;
}

}  // namespace

SearchOutcome search_cycles(SearchRequest request, int top, const StudyOptions& options) {
  request.batch_slack = 0;
  request.fold = true;
  const std::set<int> counts = splits_of(request);
  options.report("screening splits", 0);
  std::vector<Split> splits =
      engine::map_in_workers(static_cast<int>(counts.size()), options.jobs,
                             [&](int index) { return estimate(request, *std::next(counts.begin(), index)); });
  std::ranges::stable_sort(splits, {}, &Split::estimate);

  SearchOutcome outcome;
  std::vector<ScreenedLayout> finalists;
  const auto add_finalist = [&](const ScreenedLayout& layout) {
    if (std::ranges::none_of(finalists, [&](const ScreenedLayout& other) { return other.is_like(layout); }))
      finalists.push_back(layout);
  };
  if (!request.open.layout && fits(request)) add_finalist({request.job.choice()});
  for (std::size_t index = 0; const Split& split : splits) {
    outcome.screening.screened += split.screening.screened;
    if (index++ >= simulated_splits || (split.estimate == forever && index > 1)) continue;
    SearchRequest own = request;
    own.job.layout.engines = split.engines;
    own.open.layout = true;
    const SearchOutcome trainers = search_updates(own, index == 1 ? top : 1, options);
    if (index == 1) outcome.screening.leanest = trainers.screening.leanest;
    for (ScreenedLayout trainer : trainers.fastest) {
      Job job = own.with(trainer).job;
      if (!add_engines(own, job)) continue;
      trainer.layout.engines = job.layout.engines;
      add_finalist(trainer);
    }
  }
  if (finalists.empty()) {
    Job job = request.with(*outcome.screening.leanest).job;
    if (const auto problem = find_engine_problem(job, request.open.engine, request.platform->gpu,
                                                 job.layout.generating_gpus()))
      throw InputError(Location{request.name}.at("training.rl.generation"), problem->message, problem->cures);
    add_engines(request, job);
    outcome.screening.leanest->layout.engines = job.layout.engines;
    outcome.screening.leanest->layout.engines.own_gpus = splits.front().engines.own_gpus;
  }

  options.report("simulating cycles", 0);
  const std::vector<StepResult> cycles =
      engine::map_in_workers(static_cast<int>(finalists.size()), options.jobs,
                             [&](int index) { return simulate_step(request.with(finalists[index])); });
  std::multimap<Seconds, std::size_t> by_score;
  for (std::size_t index = 0; index < finalists.size(); ++index) {
    finalists[index].simulated = cycles[index].time;
    finalists[index].handicap = 1;
    by_score.emplace(cycles[index].time, index);
  }
  for (const auto& [score, index] : by_score) {
    if (std::ssize(outcome.fastest) == top) break;
    outcome.fastest.push_back(finalists[index]);
    outcome.steps.push_back(cycles[index]);
  }
  outcome.simulated = static_cast<int>(cycles.size());
  return outcome;
}

}  // namespace trainsim
