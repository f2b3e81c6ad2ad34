#include <set>

#include "models/limits.hpp"
#include "sim/study/decision/plan/plan.hpp"
#include "sim/study/decision/plan/sizing.hpp"
#include "sim/text/text.hpp"
// What is refused before a plan's work starts.

namespace trainsim {
namespace {

/// Throws if the offer or the work cannot be read.
double likely_gpus(const Plan& plan, int offer) {
  DesignBuilder builder(plan, offer, offer);
  const Chances chances;
  return Sizing(builder, chances).likely_gpus();
}

/// Roughly the processor time of one offer, on the machine of docs/performance.md.
Seconds effort_of(const Plan& plan, double likely_gpus, bool is_sized) {
  constexpr double usual_sizes = 5;
  constexpr double gpus_a_second = 4096;
  Seconds effort;
  for (const Work& work : plan.work) {
    const Seconds one(0.5 + (work.gpus ? *work.gpus : likely_gpus) / gpus_a_second);
    effort +=
        one * ((is_sized && !work.gpus ? usual_sizes : 1) + 0.5 * static_cast<double>(plan.uncertain.size()));
  }
  return effort;
}

void check_effort(const Plan& plan, int shards) {
  std::map<std::string, Seconds> by_candidate;
  Seconds effort;
  for (int offer = 0; offer < std::ssize(plan.offers); ++offer) {
    const Offer& given = plan.offers[offer];
    try {
      if (!by_candidate.contains(given.candidate))
        by_candidate[given.candidate] = effort_of(plan, likely_gpus(plan, offer), !given.has_nodes);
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

}  // namespace

int CheckedPlan::first_offer(int offer) const {
  return *std::ranges::find(offers, plan.offers[offer].candidate,
                            [&](int each) { return plan.offers[each].candidate; });
}

CheckedPlan check_plan(const Plan& plan, int shards) {
  CheckedPlan checked{plan.reading, plan};
  check_effort(plan, shards);
  std::vector<int>& readable = checked.offers;
  std::map<int, InputError> errors;
  for (int offer = 0; offer < std::ssize(plan.offers); ++offer) try {
      likely_gpus(plan, offer);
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

}  // namespace trainsim
