#include <boost/range/irange.hpp>

#include "sim/study/layout/finalists.hpp"

namespace trainsim {
namespace {

/// Walks the open layouts, and leaves each branch as soon as a bound rules it out.
class Screener {
 public:
  Screener(const SearchRequest& request, std::size_t keep, Seconds ceiling)
      : request_(request), keep_(keep), ceiling_(ceiling) {}

  Screening run() {
    const Seconds on_one_gpu = request_.job.work().least_time(request_.job.training, gpu_);
    const std::vector<LayoutChoice> all_degrees = space_.degrees();
    // Layouts of the usual kind go first, to set a cutoff for the rest.
    for (const bool wants_usual : {true, false}) {
      for (const LayoutChoice& degrees : all_degrees) {
        if (on_one_gpu / degrees.layout.gpus() >= cutoff()) break;
        if (space_.is_usual(degrees.layout) == wants_usual) screen_degrees(request_.job, degrees);
      }
    }
    std::ranges::sort_heap(result_.fitting, {}, bound_of);
    return std::move(result_);
  }

 private:
  static Seconds bound_of(const ScreenedLayout& screened) { return screened.least_score(); }
  Seconds cutoff() const {
    return result_.fitting.size() < keep_ ? ceiling_ : bound_of(result_.fitting.front());
  }
  bool rules_out(const Job& job, Seconds bound) const {
    return bound * request_.per_given_batch(job.training.global_batch) >= cutoff();
  }
  bool fits(const MemoryUse& memory) const { return memory.reserved() <= request_.usable_memory(); }
  MemoryUse memory_of(const Job& job) { return fullest_gpu(job, bounds_.blocks(job)); }
  /// Interleaving keeps more activations, but for a percent or so where it cuts the layers more evenly.
  bool is_far_too_big(const MemoryUse& memory) const {
    return memory.reserved() > 1.05 * request_.usable_memory();
  }
  bool is_too_slow(const Job& job) {
    const LayoutBounds::StageWork work = bounds_.least_work(job);
    return rules_out(job, work.most) || find_layout_problem(job) ||
           rules_out(job, bounds_.with_any_interleaving(job, work));
  }

  void screen_degrees(Job job, const LayoutChoice& degrees) {
    job.adopt(degrees);
    if (request_.open.recompute) job.training.recompute = {};
    if (request_.open.virtual_stages) job.layout.virtual_stages = 1;
    const std::vector<int> micro_batches = space_.micro_batches(job);
    for (const int expert : space_.expert_degrees(job)) {
      job.layout.expert = expert;
      // What does not fit with one micro-batch does not with a larger.
      PerEnum<Sharding, bool> may_fit{{true, true, true, true}};
      for (const int micro_batch : micro_batches) {
        job.training.micro_batch = micro_batch;
        if (find_layout_problem(job) || rules_out(job, bounds_.least_work(job).most)) continue;
        for (const Sharding sharding : space_.shardings(job)) {
          job.layout.sharding = sharding;
          if (sharding == Sharding::none && !may_fit[Sharding::zero1]) continue;
          if (const auto refusal = request_.refusal_of(job);
              refusal && refusal->key == "parallelism.sharding")
            continue;
          may_fit[sharding] = may_fit[sharding] && screen_recomputes(job);
        }
      }
    }
  }

  /// Recomputation only ever costs time, so a layout that does not fit without it tries the least of each
  /// kind. Returns false if it is far from fitting even with all.
  bool screen_recomputes(Job job) {
    if (is_too_slow(job)) return true;
    std::vector<int> interleavings = space_.interleavings(job);
    std::erase_if(interleavings, [&](int virtual_stages) {
      job.layout.virtual_stages = virtual_stages;
      return find_layout_problem(job) || request_.is_refused(job);
    });
    interleavings = unsettled(job, interleavings);
    if (interleavings.empty() || !request_.open.recompute) return true;
    // Recomputation only adds to a step that is too slow already.
    std::erase_if(interleavings, [&](int virtual_stages) {
      job.layout.virtual_stages = virtual_stages;
      return rules_out(job, bounds_.of(job).time);
    });
    if (interleavings.empty()) return true;
    job.layout.virtual_stages = interleavings.front();
    job.training.recompute = Recompute::full();
    if (const MemoryUse leanest = memory_of(job); is_far_too_big(leanest)) {
      consider(job, {forever, leanest});
      return false;
    }
    job.training.recompute = partial_recompute(request_.runs_on(), job);
    unsettled(job, interleavings);
    if (job.training.recompute != Recompute::full()) screen_whole_layers(job, interleavings);
    return true;
  }

  /// Screens each interleaving, and returns those to which more recomputation may be of use.
  std::vector<int> unsettled(Job job, std::vector<int> interleavings) {
    if (interleavings.empty()) return {};
    job.layout.virtual_stages = interleavings.front();
    if (is_too_slow(job)) return {};
    if (const MemoryUse memory = memory_of(job); is_far_too_big(memory)) {
      if (!request_.is_refused(job)) consider(job, {forever, memory});
      return interleavings;
    }
    std::erase_if(interleavings, [&](int virtual_stages) {
      job.layout.virtual_stages = virtual_stages;
      return settles(job);
    });
    return interleavings;
  }

  void screen_whole_layers(Job job, const std::vector<int>& interleavings) {
    const int depth = job.work().cuts().depth();
    const auto redoing = [&](int layers) -> const Job& {
      job.training.recompute = layers < depth ? Recompute{.layers = layers} : Recompute::full();
      return job;
    };
    const auto fewest_from = [&](int least, const auto& is_too_big) {
      const auto counts = boost::irange(least, depth);
      return *std::partition_point(counts.begin(), counts.end(),
                                   [&](int layers) { return is_too_big(memory_of(redoing(layers))); });
    };
    const int least = fewest_from(1, [&](const MemoryUse& memory) { return is_far_too_big(memory); });
    if (is_too_slow(redoing(least))) return;
    for (const int virtual_stages : interleavings) {
      job.layout.virtual_stages = virtual_stages;
      if (rules_out(job, bounds_.of(redoing(least)).time)) continue;
      int layers = fewest_from(least, [&](const MemoryUse& memory) { return !fits(memory); });
      while (layers <= depth && (request_.is_refused(redoing(layers)) || !settles(job))) ++layers;
    }
  }

  /// Screens one layout. Returns whether more recomputation would be of no use to it.
  bool settles(const Job& job) {
    if (request_.is_refused(job)) return false;
    StepBound bound = bounds_.of(job);
    if (fits(bound.memory) && !rules_out(job, bound.time))
      bound.time = std::max(bound.time, bounds_.rehearsed(job) + bound.after_passes);
    bound.time *= request_.per_given_batch(job.training.global_batch);
    consider(job, bound);
    return fits(bound.memory) || bound.time >= cutoff();
  }

  void consider(const Job& job, const StepBound& bound) {
    const ScreenedLayout screened{job.choice(), bound, forever, space_.handicap(job)};
    ++result_.screened;
    if (!result_.leanest || screened.bound.memory.reserved() < result_.leanest->bound.memory.reserved())
      result_.leanest = screened;
    if (!fits(screened.bound.memory) || screened.least_score() >= cutoff()) return;
    auto& heap = result_.fitting;
    heap.push_back(screened);
    std::ranges::push_heap(heap, {}, bound_of);
    if (heap.size() <= keep_) return;
    std::ranges::pop_heap(heap, {}, bound_of);
    heap.pop_back();
  }

  const SearchRequest& request_;
  std::size_t keep_;
  Seconds ceiling_;
  const Gpu& gpu_ = request_.platform->gpu;
  LayoutSpace space_{request_};
  LayoutBounds bounds_ = bounds_on(*request_.platform);
  Screening result_;
};

}  // namespace

LayoutBounds bounds_on(const Platform& platform) {
  return {describe_interconnect(platform.gpu, platform.network, platform.fabric),
          platform.fabric.largest_domain()};
}

Screening screen_layouts(const SearchRequest& request, std::size_t keep, Seconds ceiling) {
  return engine::in_worker([&] { return Screener(request, keep, ceiling).run(); });
}

}  // namespace trainsim
