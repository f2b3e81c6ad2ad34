#include "tools/accuracy/study.hpp"

#include <boost/math/statistics/univariate_statistics.hpp>

namespace trainsim {

std::vector<MeasuredSeries> AccuracyStudy::describe_each() const {
  std::vector<MeasuredSeries> each;
  for (std::size_t index = 0; index < steps.cases.size(); ++index) {
    const Deployment deployment = steps.cases[index].loaded.scenario.deploy();
    MeasuredRun& run = each.emplace_back(describe_run(deployment, steps.regimes[index])).runs.front();
    run.error = std::log1p(source_out[index].error());
    // A range adds the job's own doubt of its site in quadrature, so this run's is taken out.
    const SiteDoubt site = doubt_of_site(deployment, steps.regimes[index].leaves_leaf);
    const double covered = run.error < 0 ? site.slower : site.faster;
    run.unexplained =
        std::copysign(std::sqrt(std::max(0.0, run.error * run.error - covered * covered)), run.error);
  }
  return each;
}

std::vector<MeasuredSeries> AccuracyStudy::evidence(const Json& without) const {
  std::vector<std::pair<std::string, MeasuredSeries>> kept;
  for (std::size_t index = 0; index < steps.cases.size(); ++index) {
    if (steps.cases[index].record["publisher"] != without)
      kept.emplace_back(source_out[index].series, described[index]);
  }
  return joined(kept);
}

Coverage AccuracyStudy::coverage(const std::string& group) const {
  std::vector<MeasuredSeries> others;
  Json missing;
  std::vector<double> reaches;
  double held = 0;
  for (std::size_t index = 0; index < steps.cases.size(); ++index) {
    if (source_out[index].group != group) continue;
    const Json& part = steps.cases[index].record["publisher"];
    if (std::exchange(missing, part) != part) others = evidence(part);
    Regime regime = steps.regimes[index];
    regime.step = Seconds(source_out[index].predicted);
    const KnownError known = known_error(steps.cases[index].loaded.scenario.deploy(), regime, others);
    const Seconds measured(source_out[index].measured);
    held += known.shortest <= measured && measured <= known.longest ? 1 : 0;
    reaches.push_back((known.longest - known.shortest) / (known.longest + known.shortest));
  }
  return {held / std::ssize(reaches), boost::math::statistics::median(reaches)};
}

}  // namespace trainsim
