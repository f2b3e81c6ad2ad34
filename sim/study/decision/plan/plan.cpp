#include "sim/study/decision/plan/plan.hpp"

#include "sim/step/step.hpp"
#include "sim/study/decision/plan/sizing.hpp"
#include "sim/study/pins.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

/// The designs of this shard, and those that others have finished. Each starts from its candidate's first
/// design, so that no result depends on the order or on the shards.
std::map<int, PlannedDesign> size_offers(const CheckedPlan& checked, const Chances& chances,
                                         const DesignStore& store, const StudyOptions& options) {
  const std::vector<Offer>& offers = checked.plan.offers;
  std::map<int, PlannedDesign> done;
  const auto is_done = [&](int offer) {
    const auto kept = done.contains(offer) || !store.find ? std::nullopt : store.find(offer);
    if (kept) done[offer] = *kept;
    return done.contains(offer);
  };
  const auto leader_of = [&](int offer) {
    const int first = checked.first_offer(offer);
    return differ_in_fabric_or_prices(offers[first], offers[offer]) ? first : offer;
  };
  std::vector<int> leaders;
  std::vector<int> followers;
  for (std::size_t index = store.shard.index - 1; index < checked.offers.size(); index += store.shard.count) {
    const int offer = checked.offers[index];
    if (is_done(offer)) continue;
    const int leader = leader_of(offer);
    if (leader != offer) followers.push_back(offer);
    if (!is_done(leader) && std::ranges::count(leaders, leader) == 0) leaders.push_back(leader);
  }

  const auto size_each = [&](const std::vector<int>& own, std::string_view task) {
    study_each(std::ssize(own), options, task, [&](int index, const StudyOptions& shared) {
      DesignBuilder builder = checked.builder(own[index]);
      Sizing sizing(builder, chances);
      if (const int leader = leader_of(own[index]); leader != own[index] && done.at(leader).fits)
        sizing.follow(done.at(leader));
      const PlannedDesign design = sizing.best(shared);
      if (store.keep) store.keep(design);
      done[own[index]] = design;
    });
  };
  size_each(leaders, "sizing designs");
  if (!followers.empty()) size_each(followers, "sizing their variants");
  for (const int offer : checked.offers) is_done(offer);
  return done;
}

void rank_designs(PlanResult& result, const Chances& chances) {
  // The joint draws cost the square of this, and a design further down has next to no chance.
  constexpr std::size_t most_contenders = 256;
  const std::vector<RankedDesign> unranked = std::exchange(result.designs, {});
  std::vector<const Design*> designs;
  designs.reserve(unranked.size());
  for (const Design& design : unranked) designs.push_back(&design);
  std::vector<const Design*> contenders;
  for (const int index : in_order(designs, result.goal)) {
    result.designs.push_back(unranked[index]);
    if (designs[index]->is_feasible() && contenders.size() < most_contenders)
      contenders.push_back(designs[index]);
  }
  const Judge judge(contenders, chances);
  const Ranking ranking = judge.rank(result.goal);
  for (int index = 0; index < std::ssize(contenders); ++index) {
    result.designs[index].win_probability = ranking.odds[index];
    result.contests.push_back(judge.contest(result.goal, 0, index));
  }
}

/// A time for each sample is the same on every GPU, unless a vendor's step replaces it.
void check_measured_work(PlanResult& result, int index) {
  constexpr double telling_share = 0.05;
  const RankedDesign& first = result.designs.front();
  const Work& work = result.work[index];
  const auto is_hidden = [&](const RankedDesign& other) {
    return other.gpu != first.gpu &&
           !(work.step_times.contains(other.of.candidate) && work.step_times.contains(first.of.candidate));
  };
  if (std::ranges::none_of(result.designs, is_hidden)) return;
  const Warning warning{
      Concern::unfair, "work." + work.name,
      fmt::format("{}: model.time_per_sample hides what the GPU does to its step. Give it gpus, "
                  "and a step_time for each candidate.",
                  work.name)};
  result.warn(warning);
  if (first.cluster_times()[index] > telling_share * first.predicted().working) result.obstacle = warning;
}

void describe_first(PlanResult& result, const Plan& plan, const StudyOptions& options) {
  const RankedDesign& first = result.designs.front();
  const LoadedScenario whole = plan.load({first.offer, 0, first.nodes, false, first.store});
  result.platform = platform_study(*whole.scenario.platform, whole.reading);
  const auto is_of_platform = [](const Setting& each) { return each.key.starts_with("platform."); };
  std::ranges::copy_if(whole.reading.settings, std::back_inserter(result.settings), is_of_platform);
  result.seed = whole.scenario.seed;
  for (int work = 0; work < std::ssize(first.work); ++work) {
    const LoadedScenario loaded = load_work(plan, first.sized(work), first.work[work].choices);
    const std::string& name = plan.work[work].name;
    for (Setting setting : loaded.reading.settings) {
      if (is_of_platform(setting)) continue;
      setting.key = fmt::format("work.{}.{}", name, setting.key);
      result.settings.push_back(std::move(setting));
    }
    for (const std::string& warning : first.work[work].warnings)
      result.warn(Concern::imprecise, "work." + name, "{}, {}: {}", first.of.name, name, warning);
    warn_of_pins(result, {"platform.nodes"}, {.mtbf = loaded.scenario.failures.job_mtbf.has_value()});
    if (loaded.scenario.main().job.work().is_measured()) check_measured_work(result, work);
    if (work != first.longest_work() || first.work[work].is_alone || !options.keep_timeline) continue;
    const Deployment deployment = loaded.scenario.deploy();
    result.step = engine::in_worker([&] { return simulate_step(deployment); });
    measure_tier_costs(deployment, *result.step, options.jobs);
  }
}

void find_later_deadline(PlanResult& result, const CheckedPlan& checked, const Chances& chances,
                         const StudyOptions& options) {
  const auto excess = [](const RankedDesign& each) {
    return std::max(1.0, each.share_of_caps(each.predicted()));
  };
  const auto likely = [&](const RankedDesign& each) {
    return excess(each) == 1 || each.sized_for ? each.prospects.sure_time * excess(each) : forever;
  };
  const auto patient = std::ranges::min_element(result.designs, {}, likely);
  if (!result.limits.deadline || likely(*patient) == forever) return;
  DesignBuilder builder = checked.builder(patient->offer);
  builder.learn_from(*patient);
  const Seconds deadline = excess(*patient) == 1 ? patient->prospects.sure_time
                                                 : Sizing(builder, chances).sure_time_within_caps(options);
  if (deadline < forever) result.later_deadline = {patient - result.designs.begin(), deadline};
}

}  // namespace

PlanResult plan_study(const CheckedPlan& checked, const StudyOptions& options, const DesignStore& store) {
  const Plan& plan = checked.plan;
  PlanResult result;
  static_cast<Remarks&>(result) = checked;
  static_cast<Inputs&>(result) = {plan.name, plan.reading.settings};
  result.goal = plan.goal;
  result.limits = plan.limits;
  result.work = plan.work;
  result.holds = plan.holds;
  result.uncertain = plan.uncertain;
  const Chances chances(plan.uncertain);
  for (const auto& [offer, design] : size_offers(checked, chances, store, options))
    result.designs.push_back({design, plan.offers[offer]});
  result.pending = static_cast<int>(checked.offers.size() - result.designs.size());
  if (result.designs.empty()) return result;

  rank_designs(result, chances);
  describe_first(result, plan, options);
  if (result.has_best()) result.sensitivity = test_choice(result, checked, chances, options);
  if (!result.designs.front().is_feasible() && result.pending == 0)
    find_later_deadline(result, checked, chances, options);
  return result;
}

}  // namespace trainsim
