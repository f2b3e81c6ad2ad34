#include "sim/study/layout/screening.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <tuple>

#include "models/hardware/kernels.hpp"
#include "sim/engine/worker.hpp"

namespace trainsim {
namespace {

constexpr int widest_tensor = 64;
constexpr int widest_context = 64;
constexpr int largest_micro_batch = 64;

std::vector<int> divisors_of(int number, int most) {
  std::vector<int> divisors;
  for (int divisor = 1; divisor <= std::min(number, most); ++divisor) {
    if (number % divisor == 0) divisors.push_back(divisor);
  }
  return divisors;
}

std::vector<int> up_to(int most) {
  std::vector<int> numbers(std::max(most, 1));
  std::iota(numbers.begin(), numbers.end(), 1);
  return numbers;
}

template <class Value>
std::vector<Value> choices(bool is_free, std::vector<Value> all, Value pinned) {
  return is_free ? std::move(all) : std::vector{pinned};
}

/// From the cheapest to the leanest.
std::vector<Recompute> recomputes_to_try(const Job& job) {
  // Only unfused attention has scores to drop.
  Recompute some = job.training.software.attention_kernel == AttentionKernel::unfused ? Recompute::selective()
                                                                                      : Recompute::cheap();
  some.modules[Module::latent_up] = job.model.latent_attention.has_value();
  return {Recompute(), some, Recompute::full()};
}

class Screener {
 public:
  Screener(const Scenario& scenario, std::size_t keep)
      : freedom_(scenario.freedom),
        given_(scenario.job),
        job_(scenario.job),
        gpu_(scenario.platform->gpu),
        keep_(keep),
        room_(scenario.usable_gpus()),
        domain_(scenario.platform->fabric.largest_domain()),
        interconnect_(describe_interconnect(gpu_, scenario.platform->network, scenario.platform->fabric)) {
    if (!freedom_.layout) job_.layout.shard_group = 0;
  }

  Screening run() {
    for (const Layout& degrees : all_degrees()) {
      job_.layout = degrees;
      if (fastest_possible() >= cutoff()) break;
      if (can_fit()) screen_variants();
    }
    std::ranges::sort_heap(result_.fitting, {}, bound_of);
    return std::move(result_);
  }

 private:
  static Seconds bound_of(const Candidate& candidate) { return candidate.bound.time; }
  Seconds cutoff() const {
    return result_.fitting.size() < keep_ ? forever : bound_of(result_.fitting.front());
  }

  /// With the most GPUs first, so that good layouts soon rule out the rest.
  std::vector<Layout> all_degrees() const {
    const Model& model = given_.model;
    const auto along = [&](Axis axis, std::vector<int> all) {
      return choices(freedom_.degree[axis],
                     model.measured && axis != Axis::data ? std::vector{1} : std::move(all),
                     given_.layout.degree(axis));
    };
    std::vector<Layout> layouts;
    Layout layout = job_.layout;
    const std::vector<int> replicas = along(Axis::data, divisors_of(given_.training.global_batch, room_));
    for (const int tensor :
         along(Axis::tensor, divisors_of(model.attends() ? model.heads : model.hidden, widest_tensor))) {
      for (const int context :
           along(Axis::context, divisors_of(given_.training.sequence_length, widest_context))) {
        for (const int pipeline :
             along(Axis::pipeline, up_to(std::min(model.depth() + 2, room_ / (tensor * context))))) {
          for (const int data : replicas) {
            std::tie(layout.tensor, layout.context, layout.pipeline, layout.data) =
                std::tie(tensor, context, pipeline, data);
            if (1.0 * layout.replica_gpus() * data <= room_) layouts.push_back(layout);
          }
        }
      }
    }
    std::ranges::stable_sort(layouts, std::greater(), &Layout::gpus);
    return layouts;
  }

  /// The matrices alone, at the best rate that any kernel reaches.
  Seconds fastest_possible() const {
    const Training& training = job_.training;
    if (job_.model.measured)
      return job_.model.measured->time_per_sample * training.global_batch / job_.layout.data;
    const auto peak = [&](Precision precision) {
      return gpu_.peak(precision) * sustained_pace(gpu_, precision);
    };
    const FlopRate rate = std::max(peak(training.precision), peak(Precision::bf16)) * gpu_.gemm_efficiency *
                          std::max(1.0, gpu_.fp8_efficiency) * training.software.gemm_efficiency;
    return matrices_per_token_ * job_.tokens_per_step() / (rate * job_.layout.gpus());
  }

  std::vector<int> expert_degrees() const {
    return choices(freedom_.expert,
                   divisors_of(has_experts_ ? job_.model.moe->experts : 1, job_.layout.stage_gpus()),
                   given_.layout.expert);
  }

  /// Whether these degrees fit with everything else chosen for memory, if that makes a valid layout.
  bool can_fit() {
    Layout& layout = job_.layout;
    job_.training.micro_batch = freedom_.micro_batch ? 1 : given_.training.micro_batch;
    job_.training.recompute = recomputes_.back();
    layout.virtual_stages = freedom_.virtual_stages ? 1 : given_.layout.virtual_stages;
    layout.expert = freedom_.expert && has_experts_
                        ? std::gcd(job_.model.moe->experts,
                                   layout.stage_gpus() / std::gcd(layout.stage_gpus(), layout.expert_tensor))
                        : given_.layout.expert;
    for (const Sharding sharding :
         choices(freedom_.sharding, {Sharding::zero3, Sharding::zero2}, given_.layout.sharding)) {
      layout.sharding = sharding;
      if (find_layout_problem(job_)) return true;
      const MemoryUse memory = fullest_gpu(job_, blocks());
      if (memory.fits(gpu_)) return true;
      consider({job_.choice(), {forever, memory}});
    }
    return false;
  }

  void screen_variants() {
    Layout& layout = job_.layout;
    Training& training = job_.training;
    const bool has_copies = layout.copies(false) > 1 || job_.model.moe;
    const std::vector<Sharding> shardings =
        !has_copies ? std::vector{Sharding::zero1}
                    : std::vector{Sharding::zero1, Sharding::zero2, Sharding::zero3, Sharding::none};
    const int per_replica = training.global_batch / layout.data;
    for (const int micro_batch :
         choices(freedom_.micro_batch,
                 divisors_of(per_replica, job_.model.measured ? per_replica : largest_micro_batch),
                 given_.training.micro_batch)) {
      for (const int expert : expert_degrees()) {
        for (const Sharding sharding : choices(freedom_.sharding, shardings, given_.layout.sharding)) {
          std::tie(training.micro_batch, layout.expert, layout.sharding) =
              std::tie(micro_batch, expert, sharding);
          screen_interleavings();
        }
      }
    }
  }

  const Blocks& blocks() {
    const Layout& layout = job_.layout;
    const auto recompute =
        static_cast<int>(std::ranges::find(recomputes_, job_.training.recompute) - recomputes_.begin());
    const bool is_sharded = layout.sharding == Sharding::zero3;
    const auto [entry, is_new] =
        blocks_.try_emplace({layout.tensor, layout.context, layout.expert, job_.training.micro_batch,
                             recompute, is_sharded ? layout.data : 0});
    if (is_new) entry->second = describe_blocks(job_, gpu_, domain_);
    return entry->second;
  }

  /// The mean stage's kernels, with no traffic and no bubble.
  Seconds mean_stage_work() {
    const Blocks& all = blocks();
    Seconds work;
    for (const int kind : all.order) work += all.kinds[kind].busy;
    return work * job_.micro_batches() / job_.layout.pipeline;
  }

  void screen_interleavings() {
    Layout& layout = job_.layout;
    const int most = layout.pipeline == 1 ? 1 : (job_.model.depth() + 2) / layout.pipeline;
    for (const int virtual_stages :
         choices(freedom_.virtual_stages, up_to(most), given_.layout.virtual_stages)) {
      layout.virtual_stages = virtual_stages;
      job_.training.recompute = recomputes_.front();
      if (find_layout_problem(job_) || mean_stage_work() >= cutoff()) return;
      // Recomputation only ever costs time, so a layout takes the least that makes it fit.
      for (const Recompute& recompute : recomputes_) {
        job_.training.recompute = recompute;
        const StepBound bound = bound_step(job_, blocks(), interconnect_, domain_);
        consider({job_.choice(), bound});
        if (bound.memory.fits(gpu_) || bound.time >= cutoff()) break;
      }
    }
  }

  void consider(const Candidate& candidate) {
    ++result_.screened;
    if (!result_.leanest || candidate.bound.memory.reserved() < result_.leanest->bound.memory.reserved())
      result_.leanest = candidate;
    if (!candidate.bound.memory.fits(gpu_) || candidate.bound.time >= cutoff()) return;
    auto& heap = result_.fitting;
    heap.push_back(candidate);
    std::ranges::push_heap(heap, {}, bound_of);
    if (heap.size() <= keep_) return;
    std::ranges::pop_heap(heap, {}, bound_of);
    heap.pop_back();
  }

  SearchFreedom freedom_;
  const Job& given_;
  Job job_;
  const Gpu& gpu_;
  std::size_t keep_;
  int room_;
  int domain_;
  Interconnect interconnect_;
  Flops matrices_per_token_ =
      given_.model.measured ? Flops() : flops_per_token(given_.model, 1, given_.training.lora_rank).matrices;
  bool has_experts_ = given_.model.has(Sublayer::experts);
  std::vector<Recompute> recomputes_ =
      choices(freedom_.recompute, recomputes_to_try(given_), given_.training.recompute);
  std::map<std::array<int, 6>, Blocks> blocks_;
  Screening result_;
};

}  // namespace

Scenario Candidate::applied_to(Scenario scenario) const {
  scenario.job.layout = layout;
  scenario.job.training.micro_batch = micro_batch;
  scenario.job.training.recompute = recompute;
  scenario.freedom.layout = false;
  return scenario;
}

Screening screen_layouts(const Scenario& scenario, std::size_t keep) {
  return engine::in_worker([&] { return Screener(scenario, keep).run(); });
}

}  // namespace trainsim
