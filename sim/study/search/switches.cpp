#include "sim/step/step.hpp"
#include "sim/study/layout/finalists.hpp"
#include "sim/study/search/search.hpp"

namespace trainsim {
namespace {

struct SoftwareSwitch {
  const char* key;
  const char* value;
  bool needs_megatron;
  void (*turn_on)(Software&);
};

constexpr std::array software_switches{
    SoftwareSwitch{"data_overlap", "true", false, [](Software& of) { of.data_overlap = true; }},
    SoftwareSwitch{"tensor_overlap", "true", false, [](Software& of) { of.tensor_overlap = true; }},
    SoftwareSwitch{"compiled", "true", false,
                   [](Software& of) { of.compiled = of.compiled || !of.fused_kernels; }},
    SoftwareSwitch{"pipeline_overlap", "true", true, [](Software& of) { of.pipeline_overlap = true; }},
    SoftwareSwitch{"expert_overlap", "true", true, [](Software& of) { of.expert_overlap = true; }},
    SoftwareSwitch{"fused_permute", "true", true, [](Software& of) { of.fused_permute = true; }},
    SoftwareSwitch{"fp8_gather", "true", true, [](Software& of) { of.fp8_gather = true; }},
    SoftwareSwitch{"dispatcher", "deepep", true, [](Software& of) { of.dispatcher = Dispatcher::deepep; }},
    SoftwareSwitch{"cuda_graphs", "[attention, mlp, router]", true,
                   [](Software& of) {
                     for (const Region region : {Region::attention, Region::mlp, Region::router})
                       of.cuda_graphs[region] = true;
                   }},
    SoftwareSwitch{"gradient_precision", "bf16", true, [](Software& of) {
                     if (of.gradient_precision == GradientPrecision::fp32)
                       of.gradient_precision = GradientPrecision::bf16;
                   }}};

/// Bounds remember a job's blocks, whatever its software, so each job gets new ones.
Seconds estimated_step(const Deployment& deployment) {
  LayoutBounds bounds = bounds_on(*deployment.platform);
  const StepBound bound = bounds.of(deployment.job);
  return std::max(bound.time, bounds.rehearsed(deployment.job) + bound.after_passes);
}

}  // namespace

std::vector<SwitchGain> try_switches(const Deployment& deployment, Seconds step, int jobs) {
  constexpr double telling_gain = 0.01;
  if (!deployment.job.is_transformer() || deployment.job.reinforcement() != nullptr) return {};
  const Seconds estimated = estimated_step(deployment);
  std::vector<SwitchGain> gains;
  std::vector<Deployment> changed;
  for (const SoftwareSwitch& each : software_switches) {
    Deployment with_it = deployment;
    Software& software = with_it.job.training.software;
    each.turn_on(software);
    if (each.needs_megatron && software.framework != Framework::megatron) continue;
    if (estimated_step(with_it) > estimated * (1 - telling_gain / 2) || !fits(with_it)) continue;
    gains.push_back({{fmt::format("training.software.{}", each.key), each.value}, {}});
    changed.push_back(std::move(with_it));
  }
  const std::vector<Seconds> steps = engine::map_in_workers(
      std::ssize(changed), jobs, [&](int index) { return simulate_step(changed[index]).time; });
  for (std::size_t index = 0; index < steps.size(); ++index) gains[index].step = steps[index];
  std::erase_if(gains, [&](const SwitchGain& gain) { return gain.step > step * (1 - telling_gain); });
  std::ranges::stable_sort(gains, {}, &SwitchGain::step);
  return gains;
}

}  // namespace trainsim
