#include "models/evidence/known_error.hpp"

#include <numbers>
#include <numeric>

#include "models/hardware/kernels.hpp"

namespace trainsim {
namespace {

/// The share of real runs that the range leaves out on each side.
constexpr double tail = 0.05;
// What is added to the range, in quadrature. One job differs by 3% between two clusters, so by 5% one time in
// ten. A GPU's ratings on another's fitted values miss by 20 to 30%; the others are assumptions.
constexpr double doubt_of_cluster = 0.05;
constexpr double doubt_of_gpu = 0.25;
constexpr double doubt_of_software = 0.1;
constexpr double doubt_of_launching = 0.2;
constexpr double doubt_of_congestion = 0.5;
constexpr double doubt_of_trait = 0.08;
/// No run checks a vision encoder, and other work than pretraining has been checked on one or two stacks.
constexpr double doubt_of_vision = 0.7;
constexpr double doubt_of_few_sources = 0.15;
/// Nine generated jobs in ten are within this of their unfolded step, for each unit of congestion.
constexpr double doubt_of_folding = 0.06;
/// In the units of Coordinates.
constexpr double unlike = 0.75;

double squared_distance(const Coordinates& first, const Coordinates& second) {
  double sum = 0;
  for (std::size_t axis = 0; axis < first.size(); ++axis) sum += std::pow(first[axis] - second.at(axis), 2);
  return sum;
}

/// How many times `value` has grown by `factor` over 1.
double steps_of(double factor, double value) { return std::log(value) / std::log(factor); }

Coordinates place_of(const Gpu& gpu) {
  return {steps_of(1.5, gpu.bf16_flops.value() / 1e15),
          steps_of(1.5, gpu.gemm_efficiency * gpu.sustained_clock),
          steps_of(2, std::max(gpu.fp8_flops / gpu.bf16_flops, 1.0)),
          steps_of(2, gpu.memory_bandwidth.value() * gpu.memory_efficiency / 1e12),
          steps_of(4, gpu.nvlink_bandwidth.value() / 1e11),
          steps_of(1.25, power_pace(gpu)),
          gpu.is_meshed ? 1.0 : 0.0};
}

Coordinates place_of(const Software& software) {
  return {steps_of(1.2, software.gemm_efficiency),
          steps_of(1.6, software.attention_efficiency),
          steps_of(2, 0.1 + software.memory_passes),
          steps_of(3, 5 + software.launch_overhead / microsecond),
          steps_of(1.6, software.collective_efficiency),
          steps_of(3, software.data_efficiency),
          0.5 * static_cast<int>(software.attention_kernel),
          software.fuses() ? 0.0 : 0.5};
}

/// Those that only measurements of the same trait can vouch for.
std::vector<std::string> traits_of(const Deployment& deployment) {
  const Job& job = deployment.job;
  const Layout& layout = job.layout;
  const Training& training = job.training;
  const auto has = [&](Sublayer sublayer) { return job.is_transformer() && job.model().has(sublayer); };
  std::vector<std::string> traits{fmt::format("the {} schedule", layout.schedule->name)};
  if (layout.context > 1)
    traits.push_back(fmt::format("{} context parallelism", name_of(layout.context_method)));
  for (const auto& [has_it, trait] : {std::pair{layout.shard_group > 0, "hybrid sharding"},
                                      {layout.tensor > deployment.platform->fabric.largest_domain(),
                                       "tensor parallelism across NVLink domains"},
                                      {!deployment.platform->stock_xml.empty(), "a stock SimGrid platform"},
                                      {deployment.platform->fabric.site_count() > 1, "several sites"},
                                      {training.precision == Precision::fp4, "FP4"},
                                      {training.optimizer == Optimizer::muon, "Muon"},
                                      {training.offload[Offload::optimizer], "an offloaded optimizer"},
                                      {training.offload[Offload::weights], "offloaded weights"},
                                      {has(Sublayer::linear_attention), "linear attention"},
                                      {has(Sublayer::state_space), "state-space layers"},
                                      {training.image_tokens > 0, "a vision encoder"},
                                      {layout.engines.size() > std::max(1, layout.engines.tensor),
                                       "data-parallel attention in its engines"}}) {
    if (has_it) traits.emplace_back(trait);
  }
  return traits;
}

struct Neighbour {
  const MeasuredSeries* series;
  const MeasuredRun* run;
  double weight;

  double error() const { return run->unexplained; }
};

/// The runs of its kind, the most alike first. A series weighs as one run, and the weights sum to 1.
std::vector<Neighbour> neighbours_of(const MeasuredSeries& job, std::span<const MeasuredSeries> evidence) {
  std::vector<Neighbour> neighbours;
  double total = 0;
  for (const MeasuredSeries& series : evidence) {
    if (series.kind != job.kind) continue;
    const double apart =
        squared_distance(job.hardware, series.hardware) + squared_distance(job.stack, series.stack);
    for (const MeasuredRun& run : series.runs) {
      const double weight = std::pow(4 + apart + squared_distance(job.runs.front().regime, run.regime), -2) /
                            std::ssize(series.runs);
      neighbours.push_back({&series, &run, weight});
      total += weight;
    }
  }
  for (Neighbour& each : neighbours) each.weight /= total;
  std::ranges::stable_sort(neighbours, std::greater(), &Neighbour::weight);
  return neighbours;
}

/// Those that are first in line and together have this share of the weight.
std::span<const Neighbour> leading(const std::vector<Neighbour>& neighbours, double share) {
  std::size_t count = 0;
  for (; count < neighbours.size() && share > 0; ++count) share -= neighbours[count].weight;
  return {neighbours.data(), count};
}

double distance_to_nearest(const MeasuredSeries& job, std::span<const MeasuredSeries> evidence,
                           Coordinates MeasuredSeries::*place) {
  double nearest = std::numeric_limits<double>::infinity();
  for (const MeasuredSeries& series : evidence)
    nearest = std::min(nearest, squared_distance(job.*place, series.*place));
  return std::sqrt(nearest);
}

std::vector<std::string> unmeasured_traits(const MeasuredSeries& job,
                                           std::span<const MeasuredSeries> evidence) {
  std::vector<std::string> reasons;
  const auto beyond = [&](double MeasuredSeries::*field, const char* what) {
    double most = 0;
    for (const MeasuredSeries& series : evidence)
      most = std::max(most, series.kind == job.kind ? series.*field : 0);
    if (job.*field > 1.01 * most) reasons.push_back(fmt::format("over {} {}", show_count(most), what));
  };
  beyond(&MeasuredSeries::most_gpus, job.kind == "moe" ? "GPUs with experts" : "GPUs");
  beyond(&MeasuredSeries::most_parameters, "parameters");
  beyond(&MeasuredSeries::longest_sequence, "tokens a sequence");
  for (const std::string& trait : job.traits) {
    if (std::ranges::none_of(
            evidence, [&](const MeasuredSeries& each) { return std::ranges::count(each.traits, trait) > 0; }))
      reasons.push_back(trait);
  }
  return reasons;
}

double mean_error_of(const MeasuredSeries& series) {
  double sum = 0;
  for (const MeasuredRun& run : series.runs) sum += std::abs(std::expm1(run.error));
  return sum / std::ssize(series.runs);
}

/// How the measured errors' variance divides, from how far apart the errors of two runs are when they differ
/// only in the layout, or in the model too, and so on. A series weighs as one run.
PerEnum<Doubt, double> measured_shares(std::span<const MeasuredSeries> evidence) {
  PerEnum<Doubt, double> sums;
  PerEnum<Doubt, double> counts;
  std::vector<double> means;
  for (const MeasuredSeries& series : evidence) {
    const auto runs = static_cast<double>(series.runs.size());
    double& mean = means.emplace_back();
    for (const MeasuredRun& run : series.runs) mean += run.error / runs;
    if (runs < 2) continue;
    for (const MeasuredRun& run : series.runs)
      sums[Doubt::layout] += std::pow(run.error - mean, 2) / (runs - 1);
    ++counts[Doubt::layout];
  }
  for (std::size_t first = 0; first < evidence.size(); ++first) {
    for (std::size_t second = 0; second < first; ++second) {
      const Doubt apart = evidence[first].hardware != evidence[second].hardware ? Doubt::gpu
                          : evidence[first].stack != evidence[second].stack     ? Doubt::software
                                                                                : Doubt::model;
      sums[apart] += std::pow(means[first] - means[second], 2) / 2;
      ++counts[apart];
    }
  }
  PerEnum<Doubt, double> shares;
  double nearer = 0;
  for (const Doubt doubt : {Doubt::layout, Doubt::model, Doubt::software, Doubt::gpu}) {
    shares[doubt] = std::max(0.0, sums[doubt] / std::max(counts[doubt], 1.0) - nearer);
    nearer += doubt == Doubt::layout ? 0 : shares[doubt];
  }
  const double total = std::max(shares.sum(), 1e-12);
  for (double& share : shares.values) share /= total;
  return shares;
}

/// One step of any degree, or any other change of layout, leaves little of that error shared.
Coordinates place_of_layout(const Job& job, const Regime& regime) {
  const Layout& layout = job.layout;
  Coordinates place{steps_of(4, layout.data),
                    regime.traffic / 0.25,
                    regime.congested / 0.1,
                    regime.launching / 0.2,
                    2.0 * static_cast<int>(layout.sharding),
                    2.0 * static_cast<double>(&*layout.schedule - schedules().data()),
                    job.training.recompute == Recompute() ? 0.0 : 2.0};
  for (const int degree : {layout.tensor, layout.context, layout.pipeline, layout.expert,
                           layout.virtual_stages, job.training.micro_batch})
    place.push_back(2 * steps_of(2, degree));
  return place;
}

bool is_pretraining(const MeasuredSeries& series) { return series.kind == "dense" || series.kind == "moe"; }

/// Of the FLOPs.
double share_of_images(const Job& job) {
  if (job.training.image_tokens == 0) return 0;
  Training text = job.training;
  text.image_tokens = 0;
  const auto sum = [](const TokenFlops& flops) { return flops.matrices + flops.causal_attention; };
  return 1 - sum(*job.work().flops(text)) / sum(*job.work().flops(job.training));
}

Coordinates place_of_model(const Job& job) {
  return {steps_of(1.5, job.parameters().total), steps_of(1.5, job.parameters().active),
          steps_of(2, job.training.sequence_length), 2.0 * static_cast<int>(job.training.precision)};
}

}  // namespace

double StepError::odds_within(double most) const {
  const double deviation = most > 1 ? slower : faster;
  if (deviation == 0) return most >= 1 ? 1 : 0;
  return std::erfc(-std::log(most) / deviation / std::numbers::sqrt2) / 2;
}

double StepError::correlation(const StepError& other) const {
  if (share.sum() == 0 || other.share.sum() == 0) return 0;
  double sum = 0;
  double apart = 0;
  for (const Doubt doubt : all_of<Doubt>()) {
    apart += squared_distance(place[doubt], other.place[doubt]);
    sum += std::sqrt(share[doubt] * other.share[doubt]) * std::exp(-apart / 2);
  }
  return std::min(sum, 1.0);
}

MeasuredSeries describe_run(const Deployment& deployment, const Regime& regime) {
  const Job& job = deployment.job;
  const Coordinates shape{regime.launching / 0.2, regime.traffic / 0.25,
                          is_quantized(job.training.precision) ? 0.5 : 0, steps_of(64, job.layout.gpus()),
                          job.is_transformer() ? steps_of(4, job.model().hidden / 1024.0) : 0};
  return {.kind = std::string(job.work().family()),
          .gpu = deployment.platform->gpu.name,
          .software = job.training.software.name,
          .hardware = place_of(deployment.platform->gpu),
          .stack = place_of(job.training.software),
          .traits = traits_of(deployment),
          .most_gpus = 1.0 * job.layout.gpus_with_engines(),
          .most_parameters = job.parameters().total,
          .longest_sequence = 1.0 * job.training.sequence_length,
          .runs = {{0, 0, shape}}};
}

KnownError known_error(const Deployment& deployment, const Regime& regime,
                       std::span<const MeasuredSeries> all_evidence) {
  const MeasuredSeries job = describe_run(deployment, regime);
  std::vector<MeasuredSeries> evidence;
  std::ranges::copy_if(all_evidence, std::back_inserter(evidence), [&](const MeasuredSeries& series) {
    return is_pretraining(job) ? is_pretraining(series) : series.kind == job.kind;
  });
  std::vector<Neighbour> neighbours = neighbours_of(job, evidence);
  KnownError known;
  const auto likeness = [](const Neighbour& each) { return each.weight * std::ssize(each.series->runs); };
  const MeasuredSeries& nearest = *std::ranges::max_element(neighbours, {}, likeness)->series;
  known.basis = fmt::format("{}, most like {} on {}", job.kind, nearest.software, nearest.gpu);
  for (const Neighbour& each : neighbours) known.mean += std::abs(std::expm1(each.run->error)) * each.weight;
  for (const Neighbour& each : leading(neighbours, 0.5)) {
    ++known.similar_runs;
    known.worst_series = std::max({known.worst_series, mean_error_of(*each.series), known.mean});
  }

  known.extrapolating = unmeasured_traits(job, evidence);
  const double traits = doubt_of_trait * std::sqrt(known.extrapolating.size());
  const double gpu = distance_to_nearest(job, evidence, &MeasuredSeries::hardware);
  const double software = distance_to_nearest(job, evidence, &MeasuredSeries::stack);
  if (software > unlike)
    known.extrapolating.insert(known.extrapolating.begin(), "software like this profile");
  if (gpu > unlike) known.extrapolating.insert(known.extrapolating.begin(), "a GPU like this one");

  std::ranges::stable_sort(neighbours, {}, &Neighbour::error);
  // Far from any measurement, doubt grows more slowly than the distance.
  StepError& error = known.error;
  error.share = {{std::pow(doubt_of_gpu * std::asinh(gpu), 2) + std::pow(doubt_of_cluster, 2),
                  std::pow(doubt_of_software * std::asinh(software), 2),
                  std::pow(traits, 2) + std::pow(doubt_of_vision * share_of_images(deployment.job), 2) +
                      (is_pretraining(job) ? 0 : std::pow(doubt_of_few_sources, 2)),
                  std::pow(doubt_of_launching * regime.launching, 2) +
                      std::pow(doubt_of_congestion * regime.congested, 2) +
                      std::pow(doubt_of_folding * regime.folded, 2)}};
  // Real runs miss more often on the slow side, so each side has its own reach.
  const double fast_miss = std::max(0.0, leading(neighbours, 1 - tail).back().error());
  const double slow_miss = std::max(0.0, -leading(neighbours, tail).back().error());
  const SiteDoubt& site = known.site = doubt_of_site(deployment, regime.leaves_leaf);
  error.faster = std::hypot(fast_miss, site.faster, std::sqrt(error.share.sum())) / p95_deviations;
  error.slower = std::hypot(slow_miss, site.slower, std::sqrt(error.share.sum())) / p95_deviations;
  known.state_range_of(regime.step);

  error.share[Doubt::layout] += std::midpoint(site.faster * site.faster, site.slower * site.slower);
  const PerEnum<Doubt, double> measured = measured_shares(evidence);
  for (const Doubt doubt : all_of<Doubt>())
    error.share[doubt] += measured[doubt] * std::midpoint(fast_miss * fast_miss, slow_miss * slow_miss);
  const double variance = error.share.sum();
  for (double& share : error.share.values) share /= variance;
  error.place = {
      {job.hardware, job.stack, place_of_model(deployment.job), place_of_layout(deployment.job, regime)}};
  return known;
}

}  // namespace trainsim
