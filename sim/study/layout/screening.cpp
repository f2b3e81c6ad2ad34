#include "sim/study/layout/screening.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <numeric>
#include <set>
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
  Screener(const Scenario& scenario, std::size_t keep, Seconds ceiling)
      : scenario_(scenario),
        freedom_(scenario.freedom),
        given_(scenario.job),
        job_(scenario.job),
        gpu_(scenario.platform->gpu),
        keep_(keep),
        ceiling_(ceiling),
        room_(scenario.usable_gpus()),
        domain_(scenario.platform->fabric.largest_domain()),
        interconnect_(describe_interconnect(gpu_, scenario.platform->network, scenario.platform->fabric)) {
    if (!freedom_.layout) job_.layout.shard_group = 0;
  }

  Screening run() {
    for (const Layout& degrees : all_degrees()) {
      job_.layout = degrees;
      job_.training.global_batch = batch_for(degrees.data);
      if (fastest_possible() >= cutoff()) break;
      screen_variants();
    }
    std::ranges::sort_heap(result_.fitting, {}, bound_of);
    return std::move(result_);
  }

 private:
  /// Of one micro-batch.
  struct LeastWork {
    Seconds whole_model;
    Seconds lightest_layer = forever;
  };

  static Seconds bound_of(const Candidate& candidate) { return candidate.bound.time; }
  Seconds cutoff() const {
    return result_.fitting.size() < keep_ ? ceiling_ : bound_of(result_.fitting.front());
  }

  /// If it may move, the nearest to the given one that divides among the replicas.
  int batch_for(int data) const {
    const double given = given_.training.global_batch;
    const int nearest = std::max(1, static_cast<int>(std::round(given / data))) * data;
    return freedom_.batch_slack > 0 ? nearest : static_cast<int>(given);
  }

  double per_given_batch() const { return 1.0 * given_.training.global_batch / job_.training.global_batch; }

  /// For a job whose runs of this many ranks each stay in an NVLink domain.
  int room_for(int group) {
    const auto [room, is_new] = rooms_.try_emplace(group, room_);
    if (is_new && group <= domain_)
      room->second =
          std::min(room_, usable_gpus(scenario_.platform->fabric, scenario_.reserved_per_domain(), group));
    return room->second;
  }

  /// With a batch that may move: the most replicas that there is room for, alone and in each power of two,
  /// which is what experts need.
  void add_fullest(std::vector<int>& replicas, int replica_gpus) {
    const double batch = given_.training.global_batch;
    std::set<int> rooms;
    for (int group = 1; group <= domain_; group *= 2) rooms.insert(room_for(group));
    for (const int room : rooms) {
      const int most = std::min<int>(room / replica_gpus, batch * (1 + freedom_.batch_slack));
      for (int multiple = 1; multiple <= (has_experts_ ? std::min(most, given_.model.moe->experts) : 1);
           multiple *= 2) {
        int data = most / multiple * multiple;
        while (data > 0 && std::abs(batch_for(data) / batch - 1) > freedom_.batch_slack) data -= multiple;
        if (data > 0 && std::ranges::count(replicas, data) == 0) replicas.push_back(data);
      }
    }
  }

  /// With the most GPUs first, so that good layouts soon rule out the rest.
  std::vector<Layout> all_degrees() {
    const Model& model = given_.model;
    const auto along = [&](Axis axis, std::vector<int> all) {
      return choices(freedom_.degree[axis],
                     model.measured && axis != Axis::data ? std::vector{1} : std::move(all),
                     given_.layout.degree(axis));
    };
    std::vector<Layout> layouts;
    Layout layout = job_.layout;
    const std::vector<int> dividing = along(Axis::data, divisors_of(given_.training.global_batch, room_));
    for (const int tensor :
         along(Axis::tensor, divisors_of(model.attends() ? model.heads : model.hidden, widest_tensor))) {
      for (const int context :
           along(Axis::context, divisors_of(given_.training.sequence_length, widest_context))) {
        for (const int pipeline :
             along(Axis::pipeline, up_to(std::min(model.depth() + 2, room_ / (tensor * context))))) {
          std::vector<int> replicas = dividing;
          if (freedom_.batch_slack > 0 && freedom_.degree[Axis::data])
            add_fullest(replicas, tensor * context * pipeline);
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
      return job_.model.measured->time_per_sample * given_.training.global_batch / job_.layout.data;
    const auto peak = [&](Precision precision) {
      return gpu_.peak(precision) * sustained_pace(gpu_, precision);
    };
    const FlopRate rate = std::max(peak(training.precision), peak(Precision::bf16)) * gpu_.gemm_efficiency *
                          std::max(1.0, gpu_.fp8_efficiency) * training.software.gemm_efficiency;
    return matrices_per_token_ * given_.tokens_per_step() / (rate * job_.layout.gpus());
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
      consider({forever, memory});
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
    bool is_known_to_fit = false;
    for (const int micro_batch :
         choices(freedom_.micro_batch,
                 divisors_of(per_replica, job_.model.measured ? per_replica : largest_micro_batch),
                 given_.training.micro_batch)) {
      for (const int expert : expert_degrees()) {
        std::tie(training.micro_batch, layout.expert) = std::tie(micro_batch, expert);
        if (!is_promising()) continue;
        if (!std::exchange(is_known_to_fit, true) && !can_fit()) return;
        std::tie(training.micro_batch, layout.expert) = std::tie(micro_batch, expert);
        for (const Sharding sharding : choices(freedom_.sharding, shardings, given_.layout.sharding)) {
          layout.sharding = sharding;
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

  /// Whether the busiest stage's work alone leaves hope, before the sharding and the interleaving are chosen.
  bool is_promising() {
    Layout& layout = job_.layout;
    if (freedom_.batch_slack > 0) {
      // A plan sizes the cluster to the job, so it need not cut a tight group in two.
      for (const int group : {layout.tensor, layout.expert * layout.expert_tensor}) {
        if (layout.gpus() > room_for(group)) return false;
      }
    }
    if (cutoff() == forever) return true;
    layout.sharding = Sharding::zero1;
    layout.virtual_stages = freedom_.virtual_stages ? 1 : given_.layout.virtual_stages;
    job_.training.recompute = recomputes_.front();
    if (find_layout_problem(job_)) return true;
    const auto gpus = static_cast<int>(std::bit_floor(static_cast<unsigned>(layout.gpus())));
    const auto [entry, is_new] = least_works_.try_emplace(
        {layout.tensor, layout.context, layout.expert, job_.training.micro_batch, gpus,
         job_.pairs_passes() ? 1 : 0, std::min(domain_, layout.stride(Axis::tensor)),
         std::min(domain_, layout.stride(Axis::context))});
    LeastWork& least = entry->second;
    if (is_new) {
      const Blocks& all = blocks();
      const std::vector<Seconds> times = least_block_times(job_, all, interconnect_, domain_, gpus);
      for (const int kind : all.order) {
        least.whole_model += times[kind];
        if (all.kinds[kind].is_layer()) least.lightest_layer = std::min(least.lightest_layer, times[kind]);
      }
    }
    // A schedule that fills from both ends gives a stage half of each of two stages' work.
    const int layers = layout.schedule->fills_and_drains ? ceil_div(job_.model.depth(), layout.pipeline) : 0;
    const Seconds busiest = std::max(least.whole_model / layout.pipeline, least.lightest_layer * layers);
    return busiest * job_.micro_batches() * per_given_batch() < cutoff();
  }

  void screen_interleavings() {
    Layout& layout = job_.layout;
    const int most = layout.pipeline == 1 ? 1 : (job_.model.depth() + 2) / layout.pipeline;
    for (const int virtual_stages :
         choices(freedom_.virtual_stages, up_to(most), given_.layout.virtual_stages)) {
      layout.virtual_stages = virtual_stages;
      job_.training.recompute = recomputes_.front();
      if (find_layout_problem(job_)) return;
      // Recomputation only ever costs time, so a layout takes the least that makes it fit.
      for (const Recompute& recompute : recomputes_) {
        job_.training.recompute = recompute;
        StepBound bound = bound_step(job_, blocks(), interconnect_, domain_);
        bound.time *= per_given_batch();
        consider(bound);
        if (bound.memory.fits(gpu_) || bound.time >= cutoff()) break;
      }
    }
  }

  void consider(const StepBound& bound) {
    const Candidate candidate{job_.choice(), job_.training.global_batch, bound};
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

  const Scenario& scenario_;
  SearchFreedom freedom_;
  const Job& given_;
  Job job_;
  const Gpu& gpu_;
  std::size_t keep_;
  Seconds ceiling_;
  int room_;
  int domain_;
  Interconnect interconnect_;
  Flops matrices_per_token_ =
      given_.model.measured ? Flops() : flops_per_token(given_.model, 1, given_.training.lora_rank).matrices;
  bool has_experts_ = given_.model.has(Sublayer::experts);
  std::vector<Recompute> recomputes_ =
      choices(freedom_.recompute, recomputes_to_try(given_), given_.training.recompute);
  std::map<std::array<int, 6>, Blocks> blocks_;
  std::map<std::array<int, 8>, LeastWork> least_works_;
  std::map<int, int> rooms_;
  Screening result_;
};

}  // namespace

Scenario Candidate::applied_to(Scenario scenario) const {
  int& batch = scenario.job.training.global_batch;
  if (auto& steps = scenario.length.steps) steps = std::ceil(*steps * batch / global_batch);
  batch = global_batch;
  scenario.job.layout = layout;
  scenario.job.training.micro_batch = micro_batch;
  scenario.job.training.recompute = recompute;
  scenario.freedom.layout = false;
  return scenario;
}

Screening screen_layouts(const Scenario& scenario, std::size_t keep, Seconds ceiling) {
  return engine::in_worker([&] { return Screener(scenario, keep, ceiling).run(); });
}

}  // namespace trainsim
