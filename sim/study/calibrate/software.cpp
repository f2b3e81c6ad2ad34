#include <Eigen/Core>
#include <boost/math/tools/roots.hpp>
#include <numeric>

#include "models/evidence/calibration.hpp"
#include "models/evidence/slowness.hpp"
#include "sim/keys/tables.hpp"
#include "sim/step/shortcuts.hpp"
#include "sim/study/calibrate/calibrate.hpp"

namespace trainsim {
namespace {

/// A value for each run.
using PerRun = Eigen::VectorXd;

/// Those that steps can tell apart, in the order in which they are suspected.
constexpr std::array suspects{Suspect::kernels, Suspect::host, Suspect::traffic};

class SoftwareFit {
 public:
  SoftwareFit(const std::vector<LoggedRun>& runs, const StudyOptions& options)
      : runs_(runs),
        options_(options),
        shortcut_errors_(engine::map_in_workers(std::ssize(runs), options.jobs, [&](int index) {
          const Deployment& deployment = runs[index].deployment;
          const StepResult step =
              checked_step(deployment, engine::in_worker([&] { return simulate_step(deployment); }));
          return step.quick_time / step.time;
        })) {}

  /// Logarithms of predicted over measured.
  PerRun errors(const Slowness& slowness) const {
    const std::vector<double> found =
        engine::map_in_workers(std::ssize(runs_), options_.jobs, [&](int index) {
          const Deployment deployment = slowed(runs_[index].deployment, slowness);
          return std::log(simulate_step(deployment).time / shortcut_errors_[index] /
                          runs_[index].steps.step_time);
        });
    return PerRun::Map(found.data(), std::ssize(found));
  }

  /// The share of each step that follows a suspect.
  PerRun shares_of(Suspect suspect, Slowness slowness, const PerRun& there) const {
    constexpr double nudge = 0.02;
    slowness[suspect] += nudge;
    return (errors(slowness) - there) / nudge;
  }

  /// Those that each move the runs in a way that the ones before cannot. The first must set much of a step's
  /// time, or a small error in the rest would be blamed on it many times over.
  std::vector<Suspect> tell_apart(const Slowness& start) const {
    constexpr double much = 0.4;
    constexpr double distinct = 0.15;
    const PerRun before = errors(start);
    PerEnum<Suspect, PerRun> unexplained;
    for (const Suspect suspect : suspects) unexplained[suspect] = shares_of(suspect, start, before);
    const auto size_of = [&](Suspect suspect) { return unexplained[suspect].norm(); };
    std::vector<Suspect> told;
    for (Suspect next = size_of(Suspect::kernels) > much ? Suspect::kernels
                                                         : std::ranges::max(suspects, {}, size_of);
         size_of(next) > distinct; next = std::ranges::max(suspects, {}, size_of)) {
      const PerRun explained = unexplained[told.emplace_back(next)];
      for (const Suspect other : suspects)
        unexplained[other] -= explained * (unexplained[other].dot(explained) / explained.squaredNorm());
    }
    return told;
  }

  /// Jitter hides behind compute until a collective is wide enough, so no slope finds it. It is what makes
  /// one job's runs at two sizes equally far off. Empty if there are no such runs, or it cannot explain them.
  std::optional<double> jitter_between_sizes(Slowness slowness) const {
    constexpr double least = -3;
    constexpr double most = 4;
    constexpr double telling = 0.01;
    const auto gpus_of = [](const LoggedRun& run) { return run.deployment.job.layout.gpus(); };
    const auto [narrow, wide] = std::ranges::minmax_element(runs_, {}, gpus_of);
    if (gpus_of(*wide) < 2 * gpus_of(*narrow) ||
        wide->deployment.job.parameters().total != narrow->deployment.job.parameters().total)
      return std::nullopt;
    const auto gap = [&, first = narrow - runs_.begin(), last = wide - runs_.begin()](double jitter) {
      slowness[Suspect::jitter] = jitter;
      const PerRun found = errors(slowness);
      return found[last] - found[first];
    };
    const double at_least = gap(least);
    const double at_most = gap(most);
    if (at_most < 0 || at_most - at_least < telling) return std::nullopt;
    if (at_least >= 0) return at_least < gap(0) - telling ? std::optional(least) : std::nullopt;
    const auto [low, high] =
        boost::math::tools::bisect(gap, least, most, [](double from, double to) { return to - from < 0.01; });
    return std::midpoint(low, high);
  }

  /// Gauss and Newton's least squares, within bounds.
  Slowness solve(const std::vector<Suspect>& told, const Slowness& least, Slowness slowness) const {
    constexpr int most_rounds = 12;
    constexpr int sweeps = 500;
    constexpr double most = 2.3;
    constexpr double longest_stride = 0.5;
    for (int round = 0; round < most_rounds; ++round) {
      options_.report("fitting the step", 1.0 * round / most_rounds);
      PerRun left = errors(slowness);
      PerEnum<Suspect, PerRun> shares;
      for (const Suspect suspect : told) shares[suspect] = shares_of(suspect, slowness, left);
      const Slowness start = slowness;
      for (int sweep = 0; sweep < sweeps; ++sweep) {
        for (const Suspect suspect : told) {
          const double wanted =
              slowness[suspect] - left.dot(shares[suspect]) / std::max(shares[suspect].squaredNorm(), 1e-6);
          const double next = std::clamp(wanted, std::max(least[suspect], start[suspect] - longest_stride),
                                         std::min(most, start[suspect] + longest_stride));
          left += shares[suspect] * (next - std::exchange(slowness[suspect], next));
        }
      }
      if (std::ranges::all_of(told,
                              [&](Suspect each) { return std::abs(slowness[each] - start[each]) < 2e-4; }))
        break;
    }
    return slowness;
  }

 private:
  const std::vector<LoggedRun>& runs_;
  const StudyOptions& options_;
  std::vector<double> shortcut_errors_;
};

/// No kernel beats the GPU's peak, and no collective nccl-tests.
Slowness least_slowness(const Software& software, const Gpu& gpu) {
  const double fastest = std::min(1 / (gpu.gemm_efficiency * gpu.sustained_clock), 2.0) /
                         std::max(software.gemm_efficiency, software.attention_efficiency);
  return {{std::min(0.0, -std::log(fastest)), -2.3, std::log(software.collective_efficiency)}};
}

/// The scenario keeps too little of an earlier run to fit to it again, and a fit without it would undo it.
void check_no_run_is_lost(const Scenario& scenario, const std::vector<LoggedRun>& runs) {
  for (const CalibratedRun& earlier : scenario.calibration) {
    const auto repeats_it = [&](const LoggedRun& run) {
      return is_the_same_job(earlier, describe_calibrated(run.deployment, {}, {}));
    };
    if (std::ranges::none_of(runs, repeats_it))
      throw InputError(Location{scenario.name}.at("calibration"),
                       fmt::format("the scenario was fitted to a run of {} a step, and a fit without that "
                                   "run would undo it. Add its log as another --training-log.",
                                   show(earlier.step_time)),
                       Cures{{"Or fit to the new logs alone", {{"calibration", "null"}}}});
  }
}

void say_what_was_told(CalibrateResult& result, const std::vector<Suspect>& told) {
  std::vector<std::string_view> fitted;
  std::vector<std::string_view> kept;
  for (const Suspect suspect : suspects)
    (std::ranges::count(told, suspect) > 0 ? fitted : kept).push_back(name_of(suspect));
  const char* these = result.runs.size() > 1 ? "these runs" : "this run";
  if (std::ranges::count(told, Suspect::kernels) == 0)
    result.warn(Concern::imprecise, "--training-log",
                "{} cannot tell kernel speed, which sets little of the step. Add a run of a larger model or "
                "micro-batch.",
                these);
  if (!fitted.empty() && !kept.empty())
    result.notes.push_back(
        fmt::format("Fitted {}, from which {} cannot tell {}. A run that is limited by something else would.",
                    fmt::join(fitted, " and "), these, fmt::join(kept, " or ")));
}

}  // namespace

void fit_software(CalibrateResult& result, const Scenario& scenario, const std::vector<LoggedRun>& runs,
                  const StudyOptions& options) {
  constexpr double closed = 0.02;
  constexpr double agreeing = 0.05;
  check_no_run_is_lost(scenario, runs);
  const SoftwareFit fit(runs, options);
  const PerRun before = fit.errors({});
  Software software = scenario.main().job.training.software;
  NetworkSettings network = scenario.platform->network;
  const Slowness least = least_slowness(software, scenario.platform->gpu);
  Slowness slowness;
  const bool may_fit_jitter =
      std::ranges::count(result.fitted, "platform.fabric.jitter", &FittedKey::key) == 0;
  const std::optional<double> jitter = may_fit_jitter ? fit.jitter_between_sizes(slowness) : std::nullopt;
  slowness[Suspect::jitter] = jitter.value_or(0);
  std::vector<Suspect> told = fit.tell_apart(slowness);
  slowness = fit.solve(told, least, slowness);
  // Kernels cannot pass the GPU's peak, so the rest of a run that is faster still must be quick too.
  if (slowness[Suspect::kernels] <= least[Suspect::kernels] && fit.errors(slowness).minCoeff() > closed / 2) {
    told.assign(suspects.begin(), suspects.end());
    slowness = fit.solve(told, least, slowness);
  }
  // Slower kernels hide more of the jitter, so the two take turns.
  for (int round = 0; jitter && round < 3; ++round) {
    slowness[Suspect::jitter] = fit.jitter_between_sizes(slowness).value_or(slowness[Suspect::jitter]);
    slowness = fit.solve(told, least, slowness);
  }
  PerRun after = fit.errors(slowness);
  const bool is_plausible = after.cwiseAbs().minCoeff() < closed || after.minCoeff() * after.maxCoeff() < 0;
  if (!is_plausible) {
    const LoggedSteps& steps = runs.front().steps;
    const std::string gap = fmt::format(
        "{}: its steps take {} and the scenario's {}; no plausible speed closes that gap. Make the scenario "
        "describe the logged run.",
        steps.file, show(steps.step_time), show(steps.step_time * std::exp(before[0])));
    // The warnings are then the answer.
    if (std::ranges::count(result.warnings, Concern::doubtful_input, &Warning::concern) == 0)
      throw InputError(gap);
    result.warn(Concern::failed, "--training-log", "{} The step is not fitted.", gap);
    after = before;
  }
  for (int run = 0; run < std::ssize(runs); ++run)
    result.runs.push_back({{std::expm1(before[run]), std::expm1(after[run])}, runs[run].steps});
  if (!is_plausible) return;
  say_what_was_told(result, told);

  const Keys rows = software_keys(software);
  const PerEnum<Suspect, std::vector<const void*>> members{
      {{{&software.gemm_efficiency, &software.attention_efficiency, &software.memory_passes},
        {&software.launch_overhead, &software.batch_overhead, &software.routing_overhead,
         &software.expert_overhead},
        {&software.collective_efficiency}}}};
  const bool has_experts = std::ranges::any_of(
      runs, [](const LoggedRun& run) { return run.deployment.job.work().cuts().experts > 0; });
  Keys keys;
  for (const Suspect suspect : told) {
    for (const void* member : members[suspect]) {
      if (has_experts || (member != &software.routing_overhead && member != &software.expert_overhead))
        keys.push_back(key_of(rows, member));
    }
  }
  fit_keys(result, "training.software.", keys, [&] {
    fit_keys(result, "platform.fabric.",
             jitter ? Keys{key_of(network_keys(network), &network.jitter)} : Keys(),
             [&] { slow_down(software, network, slowness); });
  });

  for (int run = 0; run < std::ssize(runs); ++run) {
    const Seconds measured = runs[run].steps.step_time;
    result.calibration.push_back(
        describe_calibrated(runs[run].deployment, measured, measured * std::exp(after[run])));
  }
  if (slowness[Suspect::kernels] > -std::log(0.6))
    result.warn(Concern::doubtful_input, "training.software",
                "the kernels came out under 60% of the profile's speed. Check the GPU, training.recompute "
                "and training.software before predicting other scales.");
  if (Eigen::Index worst = 0; after.cwiseAbs().maxCoeff(&worst) > agreeing)
    result.warn(Concern::imprecise, "--training-log",
                "no one fit suits all the runs: one is still {} off. Check that they share their GPU, fabric "
                "and software.",
                show_percent(std::abs(std::expm1(after[worst])), 0));
}

}  // namespace trainsim
