#include "sim/study/layout/fitting.hpp"

#include <array>
#include <numeric>

#include "models/show.hpp"

namespace trainsim {
namespace {

/// Layouts in powers of two with as many replicas as fit, the fewest GPUs to a replica first. Each has the
/// most expert parallelism that it can.
std::vector<Layout> coarse_layouts(const Scenario& scenario) {
  const Job& job = scenario.job;
  const int room = scenario.usable_gpus();
  const int widest = job.model.measured ? 1 : 64;
  std::vector<Layout> layouts;
  for (int tensor = 1; tensor <= widest; tensor *= 2) {
    for (int context = 1; context <= widest; context *= 2) {
      for (int pipeline = 1;
           tensor * context * pipeline <= room && pipeline <= (job.model.measured ? 1 : job.model.depth());
           pipeline *= 2) {
        Layout layout{.tensor = tensor,
                      .context = context,
                      .pipeline = pipeline,
                      .data = std::min(job.training.global_batch, room / (tensor * context * pipeline))};
        while (job.training.global_batch % layout.data != 0) --layout.data;
        if (job.model.has(Sublayer::experts))
          layout.expert = std::gcd(job.model.moe->experts, layout.stage_gpus());
        layouts.push_back(layout);
      }
    }
  }
  const int domain = scenario.platform->fabric.largest_domain();
  std::ranges::stable_sort(layouts, {}, [&](const Layout& each) {
    return std::tuple(each.tensor > domain, each.replica_gpus(), each.context, each.pipeline);
  });
  return layouts;
}

}  // namespace

Blocks blocks_of(const Scenario& scenario, const Job& job) {
  return describe_blocks(job, scenario.platform->gpu, scenario.platform->fabric.largest_domain());
}

MemoryUse fullest_gpu(const Scenario& scenario, const Job& job) {
  return fullest_gpu(job, blocks_of(scenario, job));
}

std::string suggest_what_fits(const Scenario& scenario) {
  const Gpu& gpu = scenario.platform->gpu;
  using Change = std::pair<const char*, void (*)(Job&)>;
  const std::array<Change, 6> changes{{
      {"training.micro_batch=1", [](Job& job) { job.training.micro_batch = 1; }},
      {"parallelism.sharding=zero1",
       [](Job& job) { job.layout.sharding = std::max(job.layout.sharding, Sharding::zero1); }},
      {"training.recompute=selective", [](Job& job) { job.training.recompute = Recompute::selective(); }},
      {"'training.recompute=[norm, activation]'",
       [](Job& job) { job.training.recompute = Recompute::cheap(); }},
      {"parallelism.sharding=zero3", [](Job& job) { job.layout.sharding = Sharding::zero3; }},
      {"training.recompute=full", [](Job& job) { job.training.recompute = Recompute::full(); }},
  }};
  for (const auto& [assignment, change] : changes) {
    Job job = scenario.job;
    change(job);
    const MemoryUse use = fullest_gpu(scenario, job);
    if (!find_layout_problem(job) && use.fits(gpu))
      return fmt::format("It would fit with --set {} ({}).", assignment, show(use.tensors()));
  }
  Job job = scenario.job;
  job.training.micro_batch = 1;
  Bytes least = fullest_gpu(scenario, scenario.job).reserved();
  const std::vector<Layout> layouts = coarse_layouts(scenario);
  for (const Recompute& recompute : {Recompute(), job.model.measured ? Recompute() : Recompute::full()}) {
    for (const Layout& layout : layouts) {
      for (const Sharding sharding : {Sharding::zero1, Sharding::zero3}) {
        std::tie(job.layout, job.training.recompute) = std::tie(layout, recompute);
        job.layout.sharding = sharding;
        if (find_layout_problem(job)) continue;
        least = std::min(least, fullest_gpu(scenario, job).reserved());
        if (least <= gpu.memory)
          return fmt::format("It would fit as {}; `trainsim search` finds the fastest.",
                             job.choice().in_words());
      }
    }
  }
  return fmt::format(
      "No layout in powers of two fits, even with full recompute and zero3: the leanest needs {} a GPU. Use "
      "about {} times the GPUs, or training.offload.",
      show(least), std::ceil(least / gpu.memory));
}

}  // namespace trainsim
