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
  // Only a wide collective shows the jitter, and then it hides the latency.
  const auto wide_tests = std::ranges::count_if(tests, [&](const PlacedTest& test) {
    return GroupLayout(platform.fabric, test.gpus).shape.domains >= 8;
  });
  Keys keys = shows_bandwidth ? Keys{efficiency} : Keys();
  if (wide_tests < std::ssize(tests)) keys.push_back(latency);
  if (wide_tests > 0) keys.push_back(key_of(rows, &platform.network.jitter));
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

}  // namespace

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

CalibrateResult calibrate_study(const LoadedScenario& loaded, const Measurements& measurements,
                                const StudyOptions& options) {
  Scenario scenario = loaded.scenario;
  CalibrateResult result;
  result.take_warnings(loaded.reading);
  result.take_warnings(measurements);
  std::vector<PlacedTest> tests;
  for (const NcclLog& log : measurements.nccl_logs)
    std::ranges::move(place_tests(log, *scenario.platform, {}, result), std::back_inserter(tests));
  for (const PlacedTest& test : tests) {
    if (!test.failure.empty()) result.warn(Concern::failed, "--nccl-tests", "{}", test.failure);
  }
  if (!tests.empty()) fit_links(result, scenario, tests, options);
  std::vector<LoggedRun> runs = measurements.runs;
  for (LoggedRun& run : runs) {
    Platform fitted = *run.deployment.platform;
    std::tie(fitted.gpu, fitted.network) = std::tie(scenario.platform->gpu, scenario.platform->network);
    run.deployment.platform = std::make_shared<const Platform>(std::move(fitted));
  }
  if (!runs.empty()) fit_software(result, scenario, runs, options);
  if (scenario.main().step_time)
    result.fitted.push_back({"training.step_time", show(*scenario.main().step_time), "null"});
  return result;
}

}  // namespace trainsim
