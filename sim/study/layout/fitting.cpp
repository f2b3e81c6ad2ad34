#include "sim/study/layout/fitting.hpp"

#include <numeric>

namespace trainsim {
namespace {

/// Layouts in powers of two with as many replicas as fit, the fewest GPUs to a replica first. Each has the
/// most expert parallelism that it can.
std::vector<Layout> coarse_layouts(const Deployment& deployment) {
  const Job& job = deployment.job;
  const int room = deployment.usable_gpus();
  const Cuts cuts = job.work().cuts();
  const int widest = cuts.is_data_parallel_only() ? 1 : 64;
  const int deepest = cuts.is_data_parallel_only() ? 1 : cuts.depth();
  std::vector<Layout> layouts;
  for (int tensor = 1; tensor <= widest; tensor *= 2) {
    for (int context = 1; context <= widest; context *= 2) {
      for (int pipeline = 1; tensor * context * pipeline <= room && pipeline <= deepest; pipeline *= 2) {
        Layout layout{.tensor = tensor,
                      .context = context,
                      .pipeline = pipeline,
                      .data = std::min(job.training.global_batch, room / (tensor * context * pipeline))};
        while (job.training.global_batch % layout.data != 0) --layout.data;
        layout.engines = job.layout.engines;
        layout.expert = std::gcd(std::max(cuts.experts, 1), layout.stage_gpus());
        layouts.push_back(layout);
      }
    }
  }
  const int domain = deployment.platform->fabric.largest_domain();
  std::ranges::stable_sort(layouts, {}, [&](const Layout& each) {
    return std::tuple(each.tensor > domain, each.replica_gpus(), each.context, each.pipeline);
  });
  return layouts;
}

}  // namespace

Warning what_would_fit(const Deployment& deployment, const std::string& problem) {
  const Gpu& gpu = deployment.platform->gpu;
  const auto advise = [&](const std::string& advice, const Cures& cures) {
    return Warning{Concern::does_not_fit, "parallelism", problem + advice, cures};
  };
  const std::array<std::pair<Change, void (*)(Job&)>, 6> changes{{
      {{"training.micro_batch", "1"}, [](Job& job) { job.training.micro_batch = 1; }},
      {{"parallelism.sharding", "zero1"},
       [](Job& job) { job.layout.sharding = std::max(job.layout.sharding, Sharding::zero1); }},
      {{"training.recompute", "selective"},
       [](Job& job) { job.training.recompute = Recompute::selective(); }},
      {{"training.recompute", "[norm, activation]"},
       [](Job& job) { job.training.recompute = Recompute::cheap(); }},
      {{"parallelism.sharding", "zero3"}, [](Job& job) { job.layout.sharding = Sharding::zero3; }},
      {{"training.recompute", "full"}, [](Job& job) { job.training.recompute = Recompute::full(); }},
  }};
  for (const auto& [change, apply] : changes) {
    Deployment changed = deployment;
    apply(changed.job);
    const MemoryUse use = fullest_gpu(changed);
    if (!find_layout_problem(changed.job) && use.fits(gpu))
      return advise("", {{fmt::format("Make it fit in {}", show(use.tensors())), {change}}});
  }
  Deployment other = deployment;
  Job& job = other.job;
  Bytes least = fullest_gpu(deployment).reserved();
  const std::vector<Layout> layouts = coarse_layouts(deployment);
  for (const Recompute& recompute :
       {Recompute(), job.work().is_measured() ? Recompute() : Recompute::full()}) {
    for (const Layout& layout : layouts) {
      for (const Sharding sharding : {Sharding::zero1, Sharding::zero3}) {
        job.adopt({layout, 1, recompute, job.training.global_batch});
        job.layout.sharding = sharding;
        if (find_layout_problem(job)) continue;
        least = std::min(least, fullest_gpu(other).reserved());
        if (least <= gpu.memory)
          return advise(fmt::format(" It would fit as {}.", job.choice().in_words()),
                        {{"Let trainsim choose the layout",
                          {{"parallelism", "auto"},
                           {"training.micro_batch", "null"},
                           {"training.recompute", "null"}}}});
      }
    }
  }
  return advise(fmt::format(" No layout in powers of two fits, even with full recompute and zero3: the "
                            "leanest needs {} a GPU. Use about {} times the GPUs, or training.offload.",
                            show(least), std::ceil(least / gpu.memory)),
                {});
}

}  // namespace trainsim
