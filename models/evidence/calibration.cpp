#include "models/evidence/calibration.hpp"

namespace trainsim {
namespace {

/// Nine repeats in ten of one job, on one cluster or its twin, are this close.
constexpr double reach_of_a_repeat = 0.03;
/// The share of a predicted change in speed that may be wrong. An assumption.
constexpr double doubt_of_change = 0.4;

/// The square of how many times `factor` lies between two amounts.
double apart(double factor, double first, double second) {
  return std::pow(std::log(first / second) / std::log(factor), 2);
}

/// A distance of 1 leaves 37% of that doubt settled. The scales are assumptions.
PerEnum<Doubt, double> squared_distances(const CalibratedRun& job, const CalibratedRun& run) {
  constexpr double unrelated = 100;
  return {{job.gpu == run.gpu ? 0 : unrelated, job.software == run.software ? 0 : unrelated,
           apart(4, job.parameters, run.parameters) + apart(4, job.sequence_length, run.sequence_length) +
               (job.precision == run.precision ? 0 : 1),
           apart(3, job.tensor, run.tensor) + apart(3, job.context, run.context) +
               apart(4, job.pipeline, run.pipeline) + apart(4, job.expert, run.expert) +
               apart(8, job.data, run.data) + apart(4, job.micro_batch, run.micro_batch) +
               (job.sharding == run.sharding ? 0 : 1)}};
}

/// In inverse proportion to the MFU.
double effort_of(const CalibratedRun& run) {
  return run.fitted_step_time.value() * run.tensor * run.context * run.pipeline * run.data / run.parameters /
         run.global_batch / run.sequence_length;
}

KnownError narrowed_by(KnownError known, const CalibratedRun& job, const CalibratedRun& run, double misfit) {
  StepError& error = known.error;
  const PerEnum<Doubt, double> distances = squared_distances(job, run);
  double distance = 0;
  for (const Doubt doubt : all_of<Doubt>())
    error.share[doubt] *= 1 - std::exp(-(distance += distances[doubt]));
  const double left = error.share.sum();
  // Whatever else has changed, such as the fabric or a switch, shows in the speed.
  const double change = doubt_of_change * std::log(effort_of(job) / effort_of(run));
  const double own = std::hypot(reach_of_a_repeat + misfit, change) / p95_deviations;
  const double before = std::midpoint(error.slower, error.faster);
  // A run on few GPUs says nothing of what the network does to many.
  const double network_left = std::sqrt(1 - std::exp(-distances[Doubt::layout])) / p95_deviations;
  for (const auto& [side, of_site] :
       {std::pair{&error.slower, known.site.slower}, {&error.faster, known.site.faster}})
    *side = std::min(*side, std::hypot(std::max(*side * std::sqrt(left), of_site * network_left), own));
  error.share[Doubt::layout] += std::pow(own / before, 2);
  const double total = error.share.sum();
  for (double& share : error.share.values) share /= total;
  known.mean *= std::midpoint(error.slower, error.faster) / before;
  return known;
}

}  // namespace

CalibratedRun describe_calibrated(const Deployment& deployment, Seconds measured, Seconds fitted) {
  const Training& training = deployment.job.training;
  const Layout& layout = deployment.job.layout;
  return {deployment.platform->gpu.name,
          training.software.name,
          deployment.job.parameters().active,
          training.sequence_length,
          training.global_batch,
          training.micro_batch,
          training.precision,
          layout.tensor,
          layout.context,
          layout.pipeline,
          layout.data,
          layout.expert,
          layout.sharding,
          measured,
          fitted};
}

bool is_the_same_job(const CalibratedRun& first, const CalibratedRun& second) {
  return first.global_batch == second.global_batch && squared_distances(first, second).sum() < 1e-9;
}

void narrow(KnownError& known, const Deployment& deployment, Seconds step,
            std::span<const CalibratedRun> runs) {
  const CalibratedRun job = describe_calibrated(deployment, step, step);
  double misfit = 0;
  for (const CalibratedRun& run : runs)
    misfit = std::max(misfit, std::abs(std::log(run.step_time / run.fitted_step_time)));
  const KnownError uncalibrated = known;
  for (const CalibratedRun& run : runs) {
    if (run.gpu != job.gpu) continue;
    KnownError narrowed = narrowed_by(uncalibrated, job, run, misfit);
    if (narrowed.mean >= known.mean) continue;
    known = std::move(narrowed);
    known.basis =
        fmt::format("narrowed by your run on {} GPUs", run.tensor * run.context * run.pipeline * run.data);
    known.state_range_of(step);
  }
}

}  // namespace trainsim
