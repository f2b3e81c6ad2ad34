#include "sim/study/decision/plan/plan.hpp"

#include <set>

#include "models/limits.hpp"
#include "sim/study/decision/compare/compare.hpp"
#include "sim/study/decision/plan/sizing.hpp"

namespace trainsim {
namespace {

/// Roughly the processor time of one offer, on the machine of docs/performance.md.
Seconds effort_of(const Plan& plan, const Sizing& sizing, bool is_sized) {
  constexpr double usual_sizes = 5;
  constexpr double gpus_a_second = 4096;
  Seconds effort;
  for (const Work& work : plan.work) {
    const Seconds one(0.5 + (work.gpus ? *work.gpus : sizing.likely_gpus()) / gpus_a_second);
    effort +=
        one * ((is_sized && !work.gpus ? usual_sizes : 1) + 0.5 * static_cast<double>(plan.uncertain.size()));
  }
  return effort;
}

void check_effort(const Plan& plan, const PlanDraws& draws, int shards) {
  std::map<std::string, Seconds> by_candidate;
  Seconds effort;
  for (int offer = 0; offer < std::ssize(plan.offers); ++offer) {
    const Offer& given = plan.offers[offer];
    try {
      if (!by_candidate.contains(given.candidate))
        by_candidate[given.candidate] = effort_of(plan, Sizing(plan, draws, offer), !given.has_nodes);
    } catch (const InputError&) {
      continue;
    }
    effort += by_candidate[given.candidate];
  }
  const Seconds most = limits::plan_processor_hours * hour;
  if (effort / shards > most)
    throw InputError(
        "{}: {} for {} would take about {} of processor time, past the limit of {} in one shard. List fewer "
        "options or candidates, or run it with -o DIR --slurm --shards {}.",
        plan.name, counted(std::ssize(plan.offers), "design"), counted(std::ssize(plan.work), "workload"),
        show(effort), show(most), std::ceil(effort / most));
}

void check_uncertain(const Plan& plan, const std::vector<int>& offers) {
  for (const UncertainInput& input : plan.uncertain) {
    std::set<std::string> seen;
    std::vector<std::string> keys;
    bool is_number = false;
    for (const int offer : offers) {
      const Offer& given = plan.offers[offer];
      if (!seen.insert(given.candidate).second ||
          (!input.candidate.empty() && input.candidate != given.candidate))
        continue;
      for (int work = 0; work < std::ssize(plan.work); ++work) {
        for (const Setting& setting : plan.load({offer, work, probed_nodes(given)}).reading.settings) {
          keys.push_back(setting.key);
          is_number = is_number || (setting.key == input.key && setting.is_amount);
        }
      }
    }
    if (is_number) continue;
    const auto near = closest(input.key, keys);
    throw InputError(Location{plan.name}.at("uncertain"), "{} is not a number above 0 in any design. {}",
                     input.name,
                     near && near != input.key ? fmt::format("Did you mean {}?", *near)
                                               : "Give it a value, or remove it.");
  }
}

void describe_first(PlanResult& result, const Plan& plan) {
  const RankedDesign& first = result.designs.front();
  const LoadedScenario whole = plan.load({first.is.offer, 0, first.is.nodes});
  result.platform = platform_study(*whole.scenario.platform, whole.reading);
  const auto is_of_platform = [](const Setting& each) { return each.key.starts_with("platform."); };
  std::ranges::copy_if(whole.reading.settings, std::back_inserter(result.settings), is_of_platform);
  result.seed = whole.scenario.seed;
  for (int work = 0; work < std::ssize(first.work); ++work) {
    const LoadedScenario loaded = plan.load(work_of(plan, first, work));
    const std::string& name = plan.work[work].name;
    for (Setting setting : loaded.reading.settings) {
      if (is_of_platform(setting)) continue;
      setting.key = fmt::format("work.{}.{}", name, setting.key);
      result.settings.push_back(std::move(setting));
    }
    for (const std::string& warning : first.work[work].warnings)
      result.warn(Concern::imprecise, "work." + name, "{}, {}: {}", first.name, name, warning);
    warn_of_pins(result, {"platform.nodes"}, {.mtbf = loaded.scenario.failures.job_mtbf.has_value()});
    const auto has_other_gpu = [&](const RankedDesign& other) { return other.gpu != first.gpu; };
    if (loaded.scenario.main().job.work().is_measured() && std::ranges::any_of(result.designs, has_other_gpu))
      result.warn(Concern::unfair, "work." + name,
                  "{}: model.time_per_sample hides what the GPU does to its step.", name);
  }
}

void find_later_deadline(PlanResult& result, const Plan& plan, const PlanDraws& draws,
                         const StudyOptions& options) {
  const auto likely = [&](const RankedDesign& each) {
    const double share = std::max(1.0, each.share_of_caps(plan.limits));
    return share == 1 || each.is.is_sized ? each.is.sure_time * share : forever;
  };
  const auto patient = std::ranges::min_element(result.designs, {}, likely);
  if (!plan.limits.deadline || likely(*patient) == forever) return;
  const Seconds deadline = patient->share_of_caps(plan.limits) <= 1
                               ? patient->is.sure_time
                               : Sizing(plan, draws, patient->is.offer).sure_time_within_caps(options);
  if (deadline < forever) result.later_deadline = {patient - result.designs.begin(), deadline};
}

}  // namespace

CheckedPlan check_plan(const Plan& plan, int shards) {
  CheckedPlan checked{plan.reading, plan};
  const PlanDraws draws(plan);
  check_effort(plan, draws, shards);
  std::vector<int>& readable = checked.offers;
  std::map<int, InputError> errors;
  for (int offer = 0; offer < std::ssize(plan.offers); ++offer) try {
      const Sizing sizing(plan, draws, offer);
      readable.push_back(offer);
    } catch (const InputError& error) {
      errors.emplace(offer, error);
    }
  // An option may not suit every candidate. One that suits none is a mistake, and so is such a candidate.
  const auto combinations = std::ranges::count(plan.offers, plan.offers.front().candidate, &Offer::candidate);
  for (const auto& [offer, error] : errors) {
    const auto shares_options = [&, own = offer](int other) {
      return other % combinations == own % combinations;
    };
    const auto shares_candidate = [&, own = offer](int other) {
      return other / combinations == own / combinations;
    };
    if (std::ranges::none_of(readable, shares_options) || std::ranges::none_of(readable, shares_candidate))
      throw error.met_in("the design " + plan.offers[offer].name);
    checked.warn(Concern::failed, "options", "{} is left out: {}", plan.offers[offer].name, error.what());
  }
  check_uncertain(plan, readable);
  return checked;
}

PlanResult plan_study(const CheckedPlan& checked, const StudyOptions& options, const DesignStore& store) {
  const Plan& plan = checked.plan;
  PlanResult result;
  static_cast<Remarks&>(result) = checked;
  static_cast<Inputs&>(result) = {plan.name, plan.reading.settings};
  std::tie(result.goal, result.limits, result.work, result.uncertain) =
      std::tie(plan.goal, plan.limits, plan.work, plan.uncertain);
  const std::vector<int>& offers = checked.offers;
  const PlanDraws draws(plan);

  std::map<int, PlannedDesign> done;
  const auto is_done = [&](int offer) {
    const auto kept = done.contains(offer) || !store.find ? std::nullopt : store.find(offer);
    if (kept) done[offer] = *kept;
    return done.contains(offer);
  };
  std::vector<int> own;
  for (std::size_t index = store.shard.index - 1; index < offers.size(); index += store.shard.count) {
    if (!is_done(offers[index])) own.push_back(offers[index]);
  }
  study_each(std::ssize(own), options, "sizing designs", [&](int index, const StudyOptions& shared) {
    const PlannedDesign design = Sizing(plan, draws, own[index]).best(shared);
    if (store.keep) store.keep(design);
    done[own[index]] = design;
  });

  for (const int offer : offers) {
    if (!is_done(offer)) {
      ++result.pending;
      continue;
    }
    const Offer& given = plan.offers[offer];
    result.designs.push_back(
        {done[offer], given.name, given.candidate, done[offer].broken_limits(plan.limits)});
  }
  if (result.designs.empty()) return result;
  const auto is_rented = [](const RankedDesign& each) { return each.is.is_rented; };
  if (std::ranges::any_of(result.designs, is_rented) && !std::ranges::all_of(result.designs, is_rented))
    result.warn(Concern::unfair, "candidates",
                "rent is for this work alone, and a cluster that is bought lasts for years. `trainsim "
                "compare` charges each only the work's share.");
  rank_designs(result, draws);
  describe_first(result, plan);
  if (result.has_best()) result.sensitivity = test_choice(result, plan, draws, options);
  if (!result.has_best() && result.pending == 0) find_later_deadline(result, plan, draws, options);
  return result;
}

}  // namespace trainsim
