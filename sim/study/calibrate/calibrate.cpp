#include "sim/study/calibrate/calibrate.hpp"

#include <boost/math/tools/minima.hpp>
#include <boost/math/tools/roots.hpp>

#include "sim/keys/tables.hpp"
#include "sim/step/step.hpp"
#include "sim/study/collective/collective.hpp"

namespace trainsim {
namespace {

/// Training moves large messages, so those count most in the fit.
double weight_of(Bytes size) { return size >= 64 * mebibyte ? 1 : size >= mebibyte ? 0.3 : 0.05; }

double mean_error(const Platform& platform, const std::vector<PlacedTest>& tests) {
  double error = 0;
  double weight = 0;
  for (const PlacedTest& test : tests) {
    const std::vector<CollectiveRow> expected = test.expected_on(platform);
    for (std::size_t index = 0; index < expected.size(); ++index) {
      error +=
          weight_of(test.rows[index].size) * std::abs(std::log(expected[index].time / test.rows[index].time));
      weight += weight_of(test.rows[index].size);
    }
  }
  return std::expm1(error / weight);
}

/// The error is flat wherever another link is the bottleneck, so a scan comes before the refinement.
void fit_key(const Key& key, const Platform& platform, const std::vector<PlacedTest>& tests) {
  constexpr int scan_points = 12;
  const double start = key.get();
  const Plausible& range = key.plausible;
  const auto error_at = [&](double value) {
    key.set(value);
    // Among equally good values, the nearest to the old one wins.
    return mean_error(platform, tests) + 1e-4 * std::abs(value - start) / (range.most - range.least);
  };
  const auto scanned = [&](int point) {
    return std::lerp(range.least, range.most,
                     std::pow(std::clamp(1.0 * point / scan_points, 0.0, 1.0), range.least == 0 ? 2 : 1));
  };
  std::vector<double> errors;
  for (int point = 0; point <= scan_points; ++point) errors.push_back(error_at(scanned(point)));
  const int best = static_cast<int>(std::ranges::min_element(errors) - errors.begin());
  const auto [value, error] =
      boost::math::tools::brent_find_minima(error_at, scanned(best - 1), scanned(best + 1), 10);
  key.set(error < error_at(start) ? std::round(value * 100) / 100 : start);
}

/// Records what `fit` makes of some rows.
void fit_keys(CalibrateResult& result, const std::string& path, const Keys& keys,
              const std::function<void()>& fit) {
  constexpr int digits = 4;
  const std::size_t first = result.fitted.size();
  for (const Key& key : keys)
    result.fitted.push_back({path + std::string(key.name), key.spelled(digits), ""});
  fit();
  for (std::size_t index = 0; index < keys.size(); ++index)
    result.fitted[first + index].after = keys[index].spelled(digits);
}

/// NVLink is fitted to the tests that use nothing else, and then the network to the rest.
void fit_link(CalibrateResult& result, Platform& platform, std::vector<PlacedTest> tests, bool is_network,
              const StudyOptions& options) {
  constexpr int rounds = 3;
  std::erase_if(tests, [&](const PlacedTest& test) {
    return GroupLayout(platform.fabric, test.gpus).shape.crosses_network() != is_network;
  });
  if (tests.empty()) return;
  const Keys rows = is_network ? network_keys(platform.network) : gpu_keys(platform.gpu);
  const Key efficiency =
      key_of(rows, is_network ? &platform.network.efficiency : &platform.gpu.nvlink_efficiency);
  const Key latency = key_of(rows, is_network ? &platform.network.latency : &platform.gpu.collective_latency);
  const std::string path = is_network ? "platform.fabric." : "platform.gpu.";
  const char* link = is_network ? "the network" : "NVLink";

  const bool shows_bandwidth = std::ranges::any_of(tests, [](const PlacedTest& test) {
    return std::ranges::max(test.rows, {}, &NcclTest::Row::size).size >= smallest_judged;
  });
  if (!shows_bandwidth)
    result.warn(
        Concern::imprecise, "--nccl-tests",
        "no message over {} has 16 MiB, so only its latency is fitted. Run the test up to 1 GiB (-e 1G).",
        link);
  const double healthy = efficiency.get();
  const Keys keys = shows_bandwidth ? Keys{efficiency, latency} : Keys{latency};
  fit_keys(result, path, keys, [&] {
    for (int round = 0; round < rounds; ++round) {
      options.report(fmt::format("fitting {}", link), 1.0 * round / rounds);
      for (const Key& key : keys) fit_key(key, platform, tests);
    }
  });
  if (const std::string key = path + std::string(efficiency.name); efficiency.get() < 0.6 * healthy)
    result.warn(Concern::doubtful_input, key,
                "{} came out at {:.0f}%, far below a healthy cluster's. Check the platform's GPU, NIC speed "
                "and NIC count, and look for a slow link.",
                key, efficiency.get());
}

void fit_links(CalibrateResult& result, Scenario& scenario, const std::vector<PlacedTest>& tests,
               const StudyOptions& options) {
  Platform platform = *scenario.platform;
  for (const bool is_network : {false, true}) fit_link(result, platform, tests, is_network, options);
  result.tests = static_cast<int>(tests.size());
  result.collectives = {mean_error(*scenario.platform, tests), mean_error(platform, tests)};
  if (result.collectives.error_after > 0.2)
    result.warn(Concern::doubtful_input, "platform",
                "the logs are still over 20% off after the fit. Check the platform's GPU, NIC speed and NIC "
                "count against the cluster.");
  scenario.platform = std::make_shared<const Platform>(std::move(platform));
}

void check_log_matches(Remarks& remarks, const Job& job, const TrainingLog& log) {
  const auto check = [&](const auto& arguments, const char* argument, const char* key, const auto& value,
                         auto agrees) {
    if (const auto logged = arguments.find(argument);
        logged != arguments.end() && !agrees(logged->second, value))
      remarks.warn(
          Concern::doubtful_input, key,
          "{} has {} = {}, but {} is {}. The fit is only right if the scenario describes the logged run.",
          log.file, argument, logged->second, key, value);
  };
  const Training& training = job.training;
  for (const auto& [argument, key, value] :
       {std::tuple{"world_size", "the job's GPU count", job.layout.gpus()},
        {"num_layers", "model.layers", job.model.layers},
        {"hidden_size", "model.hidden", job.model.hidden},
        {"seq_length", "training.sequence_length", training.sequence_length},
        {"global_batch_size", "training.global_batch", training.global_batch},
        {"micro_batch_size", "training.micro_batch", training.micro_batch},
        {"tensor_model_parallel_size", "parallelism.tensor", job.layout.tensor},
        {"pipeline_model_parallel_size", "parallelism.pipeline", job.layout.pipeline},
        {"context_parallel_size", "parallelism.context", job.layout.context},
        {"expert_model_parallel_size", "parallelism.expert", job.layout.expert}})
    check(log.numbers, argument, key, value, std::equal_to());
  check(log.words, "recompute_granularity", "training.recompute",
        std::string_view(training.recompute.layers > 0 || training.recompute.share > 0 ? "full"
                         : training.recompute == Recompute()                           ? "none"
                                                                                       : "selective"),
        std::equal_to());
  check(log.words, "fp8", "training.precision", name_of(training.precision),
        [](const std::string& logged, std::string_view precision) {
          return (logged != "none" && logged != "false") == (precision == "fp8");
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

void fit_compute(CalibrateResult& result, const Scenario& scenario, const TrainingLog& log) {
  if (!scenario.has_model || scenario.job.model.measured || scenario.freedom.layout)
    throw InputError(
        "{}: a training log fits one layout of a transformer. Give the scenario the logged run's model and "
        "parallelism.",
        scenario.name);
  check_log_matches(result, scenario.job, log);
  const auto step_at = [&](double speed) {
    return engine::in_worker([&] { return simulate_step(with_kernel_speed(scenario, speed)).time; });
  };
  Software software = scenario.job.training.software;
  const Gpu& gpu = scenario.platform->gpu;
  // No kernel beats the GPU's peak.
  const double slow = 0.1;
  const double fast = std::min(1 / (gpu.gemm_efficiency * gpu.sustained_clock), 2.0) /
                      std::max(software.gemm_efficiency, software.attention_efficiency);
  const Seconds before = step_at(1);
  if (log.step_time > step_at(slow) || log.step_time < step_at(fast))
    throw InputError(
        "{}: its steps take {} and the scenario's {}; no plausible kernel speed closes that gap. Make the "
        "scenario describe the logged run. {}",
        log.file, show(log.step_time), show(before),
        result.warnings.empty() ? "" : result.warnings.back().text);
  const auto is_too_slow = [&](double log_speed) {
    return step_at(std::exp(log_speed)) > log.step_time ? 1 : -1;
  };
  const auto is_narrow = [](double low, double high) { return high - low <= std::log(1.0005); };
  const double speed =
      std::exp(boost::math::tools::bisect(is_too_slow, std::log(slow), std::log(fast), is_narrow).second);

  const Keys rows = software_keys(software);
  Keys keys{key_of(rows, &software.gemm_efficiency), key_of(rows, &software.attention_efficiency),
            key_of(rows, &software.memory_passes)};
  if (speed > 1) keys.push_back(key_of(rows, &software.launch_overhead));
  fit_keys(result, "training.software.", keys,
           [&] { software = with_kernel_speed(scenario, speed).job.training.software; });
  result.training_log = log;
  result.step = {before / log.step_time - 1, step_at(speed) / log.step_time - 1};
  if (speed < 0.6)
    result.warn(Concern::doubtful_input, "training.software",
                "the kernels came out under 60% of the profile's speed. Check the GPU, training.recompute "
                "and training.software before predicting other scales.");
}

}  // namespace

CalibrateResult calibrate_study(const LoadedScenario& loaded, const Measurements& measurements,
                                const StudyOptions& options) {
  Scenario scenario = loaded.scenario;
  CalibrateResult result;
  result.take_warnings(loaded.reading);
  std::vector<PlacedTest> tests;
  for (const NcclLog& log : measurements.nccl_logs)
    std::ranges::move(place_tests(log, *scenario.platform, {}, result), std::back_inserter(tests));
  for (const PlacedTest& test : tests) {
    if (!test.failure.empty()) result.warn(Concern::failed, "--nccl-tests", "{}", test.failure);
  }
  if (!tests.empty()) fit_links(result, scenario, tests, options);
  if (measurements.training_log) fit_compute(result, scenario, *measurements.training_log);
  if (scenario.step_time) result.fitted.push_back({"training.step_time", show(*scenario.step_time), "null"});
  return result;
}

}  // namespace trainsim
