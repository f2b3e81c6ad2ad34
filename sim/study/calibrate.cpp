#include "sim/study/calibrate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/math/tools/minima.hpp>
#include <tuple>

#include "models/input_error.hpp"
#include "sim/engine/worker.hpp"
#include "sim/formats/files.hpp"
#include "sim/formats/limits.hpp"
#include "sim/formats/logs/megatron.hpp"
#include "sim/step/step.hpp"
#include "sim/study/collective.hpp"

namespace trainsim {
namespace {

/// A parameter of the links, with the range that is physically plausible.
struct Knob {
  const char* key;
  bool is_of_network;
  double least;
  double most;
  double (*get)(const Platform&);
  void (*set)(Platform&, double);
  const char* unit;

  bool is_efficiency() const { return *unit == '%'; }
};

constexpr std::array<Knob, 4> knobs{{
    {"platform.gpu.nvlink_efficiency", false, 5, 100,
     [](const Platform& platform) { return 100 * platform.gpu.nvlink_efficiency; },
     [](Platform& platform, double value) { platform.gpu.nvlink_efficiency = value / 100; }, "%"},
    {"platform.gpu.collective_latency", false, 0, 500,
     [](const Platform& platform) { return platform.gpu.collective_latency / microsecond; },
     [](Platform& platform, double value) { platform.gpu.collective_latency = value * microsecond; }, "us"},
    {"platform.fabric.efficiency", true, 2, 100,
     [](const Platform& platform) { return 100 * platform.network.efficiency; },
     [](Platform& platform, double value) { platform.network.efficiency = value / 100; }, "%"},
    {"platform.fabric.latency", true, 0, 200,
     [](const Platform& platform) { return platform.network.latency / microsecond; },
     [](Platform& platform, double value) { platform.network.latency = value * microsecond; }, "us"},
}};

/// Training moves large messages, so those count most in the fit.
double weight_of(Bytes size) { return size >= 64 * mebibyte ? 1 : size >= mebibyte ? 0.3 : 0.05; }

double mean_error(const Platform& platform, const std::vector<MeasuredTest>& tests) {
  double error = 0;
  double weight = 0;
  for (const MeasuredTest& test : tests) {
    const std::vector<CollectiveTiming> expected = test.expected_on(platform);
    for (std::size_t index = 0; index < expected.size(); ++index) {
      error +=
          weight_of(test.rows[index].size) * std::abs(std::log(expected[index].time / test.rows[index].time));
      weight += weight_of(test.rows[index].size);
    }
  }
  return std::expm1(error / weight);
}

/// The error is flat wherever another link is the bottleneck, so a scan comes before the refinement.
void fit_knob(const Knob& knob, Platform& platform, const std::vector<MeasuredTest>& tests) {
  constexpr int scan_points = 12;
  const double start = knob.get(platform);
  const auto error_at = [&](double value) {
    knob.set(platform, value);
    // Among equally good values, the nearest to the old one wins.
    return mean_error(platform, tests) + 1e-4 * std::abs(value - start) / (knob.most - knob.least);
  };
  const auto scanned = [&](int point) {
    return std::lerp(knob.least, knob.most,
                     std::pow(std::clamp(1.0 * point / scan_points, 0.0, 1.0), knob.least == 0 ? 2 : 1));
  };
  std::vector<double> errors;
  for (int point = 0; point <= scan_points; ++point) errors.push_back(error_at(scanned(point)));
  const int best = static_cast<int>(std::ranges::min_element(errors) - errors.begin());
  const auto [value, error] =
      boost::math::tools::brent_find_minima(error_at, scanned(best - 1), scanned(best + 1), 10);
  knob.set(platform, error < error_at(start) ? std::round(value * 100) / 100 : start);
}

void record(Json& result, const std::string& key, double before, double after, const char* unit) {
  result["fitted"].push_back({{"key", key},
                              {"before", fmt::format("{:.4g}{}", before, unit)},
                              {"after", fmt::format("{:.4g}{}", after, unit)}});
}

void fit_links(Json& result, Scenario& scenario, const std::vector<MeasuredTest>& tests,
               const StudyOptions& options) {
  constexpr int rounds = 3;
  Platform platform = *scenario.platform;
  const double before = mean_error(platform, tests);
  // NVLink is fitted to the tests that use nothing else, and then the network to the rest.
  for (const bool of_network : {false, true}) {
    std::vector<MeasuredTest> relevant = tests;
    std::erase_if(relevant, [&](const MeasuredTest& test) {
      return GroupLayout(platform.fabric, test.gpus).shape.crosses_network() != of_network;
    });
    const bool shows_bandwidth = std::ranges::any_of(relevant, [](const MeasuredTest& test) {
      return std::ranges::max(test.rows, {}, &NcclTest::Row::size).size >= smallest_judged;
    });
    if (!relevant.empty() && !shows_bandwidth)
      add_warning(result, fmt::format("no message over {} has 16 MiB, so only its latency is fitted. Run the "
                                      "test up to 1 GiB (-e 1G).",
                                      of_network ? "the network" : "NVLink"));
    for (int round = 0; round < rounds && !relevant.empty(); ++round) {
      options.report(of_network ? "fitting the network" : "fitting NVLink", 1.0 * round / rounds);
      for (const Knob& knob : knobs) {
        if (knob.is_of_network != of_network || (knob.is_efficiency() && !shows_bandwidth)) continue;
        fit_knob(knob, platform, relevant);
        if (round + 1 == rounds)
          record(result, knob.key, knob.get(*scenario.platform), knob.get(platform), knob.unit);
      }
    }
  }
  for (const Knob& knob : knobs) {
    if (knob.is_efficiency() && knob.get(platform) < 0.6 * knob.get(*scenario.platform))
      add_warning(result, fmt::format("{} came out at {:.0f}%, far below a healthy cluster's. Check the "
                                      "platform's GPU, NIC speed and NIC count, and look for a slow link.",
                                      knob.key, knob.get(platform)));
  }
  const double after = mean_error(platform, tests);
  result["collectives"] = {{"tests", tests.size()}, {"error_before", before}, {"error_after", after}};
  if (after > 0.2)
    add_warning(result,
                "the logs are still over 20% off after the fit. Check the platform's GPU, NIC speed and NIC "
                "count against the cluster.");
  scenario.platform = std::make_shared<const Platform>(std::move(platform));
}

void check_log_matches(Json& result, const Job& job, const TrainingLog& log, const std::string& file) {
  const std::initializer_list<std::tuple<const char*, const char*, int>> facts{
      {"world_size", "the job's GPU count", job.layout.gpus()},
      {"num_layers", "model.layers", job.model.layers},
      {"hidden_size", "model.hidden", job.model.hidden},
      {"seq_length", "training.sequence_length", job.training.sequence_length},
      {"global_batch_size", "training.global_batch", job.training.global_batch},
      {"micro_batch_size", "training.micro_batch", job.training.micro_batch},
      {"tensor_model_parallel_size", "parallelism.tensor", job.layout.tensor},
      {"pipeline_model_parallel_size", "parallelism.pipeline", job.layout.pipeline},
      {"context_parallel_size", "parallelism.context", job.layout.context},
      {"expert_model_parallel_size", "parallelism.expert", job.layout.expert}};
  const auto check = [&](const char* argument, const char* key, const auto& value, const auto& agrees) {
    const auto logged = log.arguments.find(argument);
    if (logged == log.arguments.end() || agrees(logged->second)) return;
    add_warning(
        result,
        fmt::format(
            "{} has {} = {}, but {} is {}. The fit is only right if the scenario describes the logged run.",
            file, argument, printable(logged->second), key, value));
  };
  for (const auto& [argument, key, value] : facts)
    check(argument, key, value, [wanted = value](const std::string& logged) {
      return plain_number(logged).value_or(wanted) == wanted;
    });
  const Training& training = job.training;
  check("recompute_granularity", "training.recompute", name_of(training.recompute),
        [&](const std::string& logged) { return logged == name_of(training.recompute); });
  check("fp8", "training.precision", name_of(training.precision), [&](const std::string& logged) {
    return (logged != "none" && logged != "false") == (training.precision == Precision::fp8);
  });
}

/// All kernels speed up or slow down together, and traffic stays as it is.
Scenario with_kernel_speed(Scenario scenario, double speed) {
  Software& software = scenario.job.training.software;
  software.gemm_efficiency *= speed;
  software.attention_efficiency *= speed;
  software.memory_passes /= speed;
  software.launch_overhead *= std::min(1.0, 1 / speed);
  return scenario;
}

void fit_compute(Json& result, const Scenario& scenario, const std::string& path) {
  const std::string file = printable(path);
  if (!scenario.has_model || scenario.job.model.measured || scenario.freedom.layout) {
    throw InputError(
        fmt::format("{}: a training log fits one layout of a transformer. Give the scenario the logged run's "
                    "model and parallelism.",
                    scenario.name));
  }
  const TrainingLog log = read_megatron_log(read_text(path, limits::log_bytes), file);
  check_log_matches(result, scenario.job, log, file);
  const auto step_at = [&](double speed) {
    return engine::in_worker([&] { return simulate_step(with_kernel_speed(scenario, speed)).time; });
  };
  const Software& software = scenario.job.training.software;
  const Gpu& gpu = scenario.platform->gpu;
  // No kernel beats the GPU's peak.
  double slow = 0.1;
  double fast = std::min(1 / (gpu.gemm_efficiency * gpu.sustained_clock), 2.0) /
                std::max(software.gemm_efficiency, software.attention_efficiency);
  const Seconds before = step_at(1);
  if (log.step_time > step_at(slow) || log.step_time < step_at(fast)) {
    throw InputError(
        fmt::format("{}: its steps take {} and the scenario's {}; no plausible kernel speed closes that gap. "
                    "Make the scenario describe the logged run. {}",
                    file, show(log.step_time), show(before),
                    result["warnings"].empty() ? "" : result["warnings"].back().get<std::string>()));
  }
  while (fast / slow > 1.0005) {
    const double middle = std::sqrt(slow * fast);
    (step_at(middle) > log.step_time ? slow : fast) = middle;
  }
  const Scenario fitted = with_kernel_speed(scenario, fast);
  const Software& tuned = fitted.job.training.software;
  record(result, "training.software.gemm_efficiency", software.gemm_efficiency, tuned.gemm_efficiency, "");
  record(result, "training.software.attention_efficiency", software.attention_efficiency,
         tuned.attention_efficiency, "");
  record(result, "training.software.memory_passes", software.memory_passes, tuned.memory_passes, "");
  if (fast > 1)
    record(result, "training.software.launch_overhead", software.launch_overhead / microsecond,
           tuned.launch_overhead / microsecond, "us");
  result["step"] = {{"measured_s", log.step_time.value()},
                    {"steady_iterations", log.steady},
                    {"ignored_iterations", log.ignored},
                    {"error_before", before / log.step_time - 1},
                    {"error_after", step_at(fast) / log.step_time - 1}};
  if (fast < 0.6)
    add_warning(result,
                "the kernels came out under 60% of the profile's speed. Check the GPU, training.recompute "
                "and training.software before predicting other scales.");
}

}  // namespace

Json calibrate_study(const LoadedScenario& loaded, const Measurements& measurements,
                     const StudyOptions& options) {
  Scenario scenario = loaded.scenario;
  Reading reading{.settings = {}, .warnings = loaded.reading.warnings, .notes = {}};
  std::vector<MeasuredTest> tests;
  for (const std::string& log : measurements.nccl_logs)
    std::ranges::move(load_nccl_log(log, *scenario.platform, {}, reading), std::back_inserter(tests));
  Json result = new_result(reading.warnings);
  for (const MeasuredTest& test : tests) {
    if (!test.failure.empty()) add_warning(result, test.failure);
  }
  result["notes"] = reading.notes;
  result["fitted"] = Json::array();
  if (!tests.empty()) fit_links(result, scenario, tests, options);
  if (measurements.training_log) fit_compute(result, scenario, *measurements.training_log);
  if (scenario.step_time)
    result["fitted"].push_back(
        {{"key", "training.step_time"}, {"before", show(*scenario.step_time)}, {"after", "null"}});
  return result;
}

}  // namespace trainsim
