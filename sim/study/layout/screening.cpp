#include "sim/study/layout/screening.hpp"

#include <algorithm>
#include <array>
#include <bit>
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

/// With more passes than this the pipeline's ends count for little, and the first bound is close already.
bool is_worth_rehearsing(const Job& job) {
  constexpr double most_passes = 30'000;
  return 1.0 * job.micro_batches() * (job.model.depth() + job.pipeline_shape().chunks()) < most_passes;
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
    const std::vector<Layout> layouts = all_degrees();
    // Layouts of the usual kind go first, to set a cutoff for the rest.
    for (const bool wants_usual : {true, false}) {
      for (const Layout& degrees : layouts) {
        job_.layout = degrees;
        job_.training.global_batch = batch_for(degrees.data);
        if (fastest_possible() >= cutoff()) break;
        if (is_usual(degrees) == wants_usual) screen_variants();
      }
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

  static Seconds bound_of(const ScreenedLayout& screened) { return screened.bound.time; }
  Seconds cutoff() const {
    return result_.fitting.size() < keep_ ? ceiling_ : bound_of(result_.fitting.front());
  }

  bool is_usual(const Layout& layout) const {
    constexpr double little_waste = 1.04;
    const int depth = given_.model.depth();
    return layout.tensor * layout.context <= scenario_.platform->fabric.gpus_per_node() &&
           layout.pipeline * layout.pipeline <= 4 * depth &&
           ceil_div(depth, layout.pipeline) * layout.pipeline <= little_waste * depth;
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

  /// With a batch that may move: the most replicas that there is room for in each size of tight group. A
  /// stage that ends inside a node would slow every ring, and experts need a power of two.
  void add_fullest(std::vector<int>& replicas, int in_a_stage, int pipeline) {
    const double batch = given_.training.global_batch;
    const int node = scenario_.platform->fabric.gpus_per_node();
    const int widest = has_experts_ ? std::max(node, given_.model.moe->experts) : node;
    for (int group = node; group <= widest; group *= 2) {
      const int multiple = group / std::gcd(group, in_a_stage);
      for (const int room : {room_for(group), room_for(in_a_stage)}) {
        int data = std::min<int>(room / (in_a_stage * pipeline), batch * (1 + freedom_.batch_slack)) /
                   multiple * multiple;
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
            add_fullest(replicas, tensor * context, pipeline);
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

  void screen_variants() {
    Layout& layout = job_.layout;
    Training& training = job_.training;
    const bool has_copies = layout.copies(false) > 1 || job_.model.moe;
    const std::vector<Sharding> shardings =
        !has_copies ? std::vector{Sharding::zero1}
                    : std::vector{Sharding::zero1, Sharding::zero2, Sharding::zero3, Sharding::none};
    const int per_replica = training.global_batch / layout.data;
    const std::vector<int> micro_batches =
        choices(freedom_.micro_batch,
                divisors_of(per_replica, job_.model.measured ? per_replica : largest_micro_batch),
                given_.training.micro_batch);
    for (const int expert : expert_degrees()) {
      layout.expert = expert;
      if (freedom_.batch_slack > 0 && cuts_a_tight_group()) continue;
      // A larger micro-batch needs no less recomputation to fit.
      PerEnum<Sharding, std::size_t> least_recompute;
      for (const int micro_batch : micro_batches) {
        training.micro_batch = micro_batch;
        layout.virtual_stages = freedom_.virtual_stages ? 1 : given_.layout.virtual_stages;
        training.recompute = recomputes_.front();
        if (find_layout_problem(job_)) continue;
        if (least_work().second * per_given_batch() >= cutoff()) continue;
        for (const Sharding sharding : choices(freedom_.sharding, shardings, given_.layout.sharding)) {
          layout.sharding = sharding;
          if (sharding == Sharding::none)
            least_recompute[sharding] = std::max(least_recompute[sharding], least_recompute[Sharding::zero1]);
          screen_sharding(least_recompute[sharding]);
        }
      }
    }
  }

  /// A plan sizes the cluster to the job, so it has no need to.
  bool cuts_a_tight_group() {
    const Layout& layout = job_.layout;
    const auto is_cut = [&](int group) {
      return group > domain_ ? group % scenario_.platform->fabric.gpus_per_node() != 0
                             : layout.gpus() > room_for(group);
    };
    return is_cut(layout.tensor) || is_cut(layout.expert * layout.expert_tensor);
  }

  const Blocks& blocks() {
    const Layout& layout = job_.layout;

    const bool is_sharded = layout.sharding == Sharding::zero3;
    const auto [entry, is_new] =
        blocks_.try_emplace({layout.tensor, layout.context, layout.expert, job_.training.micro_batch,
                             recompute_level(), is_sharded ? layout.data : 0});
    if (is_new) entry->second = describe_blocks(job_, gpu_, domain_);
    return entry->second;
  }

  /// Of the mean stage and of the busiest, whatever the sharding and the interleaving.
  std::pair<Seconds, Seconds> least_work() {
    Layout& layout = job_.layout;
    const auto gpus = static_cast<int>(std::bit_floor(static_cast<unsigned>(layout.gpus())));
    const auto [entry, is_new] = least_works_.try_emplace(
        {layout.tensor, layout.context, layout.expert, job_.training.micro_batch, recompute_level(), gpus,
         job_.pairs_passes() ? 1 : 0, std::min(domain_, layout.stride(Axis::tensor)),
         std::min(domain_, layout.stride(Axis::context))});
    LeastWork& least = entry->second;
    if (is_new) {
      const Sharding sharding = std::exchange(layout.sharding, Sharding::zero1);
      const Blocks& all = blocks();
      const std::vector<Seconds> times = least_block_times(job_, all, interconnect_, domain_, gpus);
      for (const int kind : all.order) {
        least.whole_model += times[kind];
        if (all.kinds[kind].is_layer()) least.lightest_layer = std::min(least.lightest_layer, times[kind]);
      }
      layout.sharding = sharding;
    }
    // A schedule that fills from both ends gives a stage half of each of two stages' work.
    const int layers = layout.schedule->fills_and_drains ? ceil_div(job_.model.depth(), layout.pipeline) : 0;
    const Seconds mean = least.whole_model / layout.pipeline;
    return {mean * job_.micro_batches(),
            std::max(mean, least.lightest_layer * layers) * job_.micro_batches()};
  }

  /// Moves `least_recompute` past the levels that are far from fitting.
  void screen_sharding(std::size_t& least_recompute) {
    Layout& layout = job_.layout;
    const int deepest = layout.pipeline == 1 ? 1 : (job_.model.depth() + 2) / layout.pipeline;
    std::vector<int> interleavings =
        choices(freedom_.virtual_stages, up_to(deepest), given_.layout.virtual_stages);
    if (freedom_.batch_slack > 0 && freedom_.virtual_stages) keep_even_cuts(interleavings);
    // Recomputation only ever costs time, so a layout takes the least that makes it fit.
    for (std::size_t level = least_recompute; level < recomputes_.size() && !interleavings.empty(); ++level) {
      job_.training.recompute = recomputes_[level];
      layout.virtual_stages = interleavings.front();
      const auto [mean, most] = least_work();
      if (most * per_given_batch() >= cutoff() || find_layout_problem(job_)) return;
      if (least_step_time(job_, blocks(), interconnect_, domain_, mean, most) * per_given_batch() >= cutoff())
        return;
      // Interleaving keeps more activations, but for a percent or so where it cuts the layers more evenly.
      constexpr double unevenness = 1.05;
      if (const MemoryUse memory = fullest_gpu(job_, blocks());
          memory.reserved() > gpu_.memory * unevenness) {
        if (!is_out_of_reach()) consider({forever, memory});
        least_recompute = level + 1;
        continue;
      }
      std::erase_if(interleavings, [&](int virtual_stages) {
        layout.virtual_stages = virtual_stages;
        if (find_layout_problem(job_) || is_out_of_reach()) return true;
        StepBound bound = bound_step(job_, blocks(), interconnect_, domain_);
        if (bound.memory.fits(gpu_) && bound.time * per_given_batch() < cutoff() && is_worth_rehearsing(job_))
          bound.time = std::max(bound.time,
                                rehearse_step(job_, blocks(), interconnect_, domain_) + bound.after_passes);
        bound.time *= per_given_batch();
        consider(bound);
        return bound.memory.fits(gpu_) || bound.time >= cutoff();
      });
    }
  }

  /// For each size of the largest chunk, only the interleaving with the fewest smaller ones.
  void keep_even_cuts(std::vector<int>& interleavings) const {
    const auto largest_chunk = [&](int virtual_stages) {
      return ceil_div(job_.model.depth(), job_.layout.pipeline * virtual_stages);
    };
    std::erase_if(interleavings,
                  [&](int each) { return each > 1 && largest_chunk(each) == largest_chunk(each - 1); });
  }

  bool is_out_of_reach() const { return freedom_.framework && find_obstacle(*freedom_.framework, job_); }

  int recompute_level() const {
    return static_cast<int>(std::ranges::find(recomputes_, job_.training.recompute) - recomputes_.begin());
  }

  void consider(const StepBound& bound) {
    const ScreenedLayout screened{job_.choice(), job_.training.global_batch, bound};
    ++result_.screened;
    if (!result_.leanest || screened.bound.memory.reserved() < result_.leanest->bound.memory.reserved())
      result_.leanest = screened;
    if (!screened.bound.memory.fits(gpu_) || screened.bound.time >= cutoff()) return;
    auto& heap = result_.fitting;
    heap.push_back(screened);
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
  std::vector<Recompute> recomputes_ = choices(
      freedom_.recompute, {Recompute(), partial_recompute(freedom_.framework, given_), Recompute::full()},
      given_.training.recompute);
  std::map<std::array<int, 6>, Blocks> blocks_;
  std::map<std::array<int, 9>, LeastWork> least_works_;
  std::map<int, int> rooms_;
  Screening result_;
};

}  // namespace

Scenario ScreenedLayout::applied_to(Scenario scenario) const {
  int& batch = scenario.job.training.global_batch;
  if (auto& steps = scenario.length.steps) steps = std::ceil(*steps * batch / global_batch);
  batch = global_batch;
  scenario.job.layout = layout;
  scenario.job.training.micro_batch = micro_batch;
  scenario.job.training.recompute = recompute;
  scenario.freedom.layout = false;
  return scenario;
}

void ScreenedLayout::tighten(const Scenario& scenario, std::span<const LoneCall> known) {
  const Job job = applied_to(scenario).job;
  if (!is_worth_rehearsing(job)) return;
  const Platform& platform = *scenario.platform;
  const int domain = platform.fabric.largest_domain();
  const Seconds rehearsed =
      rehearse_step(job, describe_blocks(job, platform.gpu, domain),
                    describe_interconnect(platform.gpu, platform.network, platform.fabric), domain, known);
  bound.time = std::max(bound.time, (rehearsed + bound.after_passes) *
                                        (1.0 * scenario.job.training.global_batch / global_batch));
}

Screening screen_layouts(const Scenario& scenario, std::size_t keep, Seconds ceiling) {
  return engine::in_worker([&] { return Screener(scenario, keep, ceiling).run(); });
}

}  // namespace trainsim
