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
  static Seconds bound_of(const ScreenedLayout& screened) { return screened.bound.time; }
  Seconds cutoff() const {
    return result_.fitting.size() < keep_ ? ceiling_ : bound_of(result_.fitting.front());
  }
  bool rules_out(const Job& job, Seconds bound) const {
    return bound * request_.per_given_batch(job.training.global_batch) >= cutoff();
  }
  bool is_out_of_reach(const Job& job) const {
    return request_.framework && find_obstacle(*request_.framework, job);
  }

  void screen_degrees(Job job, const LayoutChoice& degrees) {
    job.adopt(degrees);
    job.training.recompute = space_.recomputes().front();
    if (request_.open.virtual_stages) job.layout.virtual_stages = 1;
    const std::vector<int> micro_batches = space_.micro_batches(job);
    for (const int expert : space_.expert_degrees(job)) {
      job.layout.expert = expert;
      // A larger micro-batch needs no less recomputation to fit.
      PerEnum<Sharding, std::size_t> least_recompute;
      for (const int micro_batch : micro_batches) {
        job.training.micro_batch = micro_batch;
        if (find_layout_problem(job) || rules_out(job, bounds_.least_work(job).most)) continue;
        for (const Sharding sharding : space_.shardings(job)) {
          job.layout.sharding = sharding;
          if (sharding == Sharding::none)
            least_recompute[sharding] = std::max(least_recompute[sharding], least_recompute[Sharding::zero1]);
          screen_recomputes(job, least_recompute[sharding]);
        }
      }
    }
  }

  /// Recomputation only ever costs time, so a layout takes the least that makes it fit. Moves
  /// `least_recompute` past the levels that are far from fitting.
  void screen_recomputes(Job job, std::size_t& least_recompute) {
    // Interleaving keeps more activations, but for a percent or so where it cuts the layers more evenly.
    constexpr double unevenness = 1.05;
    std::vector<int> unsettled = space_.interleavings(job);
    for (std::size_t level = least_recompute; level < space_.recomputes().size() && !unsettled.empty();
         ++level) {
      job.training.recompute = space_.recomputes()[level];
      job.layout.virtual_stages = unsettled.front();
      const LayoutBounds::StageWork work = bounds_.least_work(job);
      if (rules_out(job, work.most) || find_layout_problem(job) ||
          rules_out(job, bounds_.with_any_interleaving(job, work)))
        return;
      if (const MemoryUse memory = fullest_gpu(job, bounds_.blocks(job));
          memory.reserved() > gpu_.memory * unevenness) {
        if (!is_out_of_reach(job)) consider(job, {forever, memory});
        least_recompute = level + 1;
        continue;
      }
      std::erase_if(unsettled, [&](int virtual_stages) {
        job.layout.virtual_stages = virtual_stages;
        return settles(job);
      });
    }
  }

  /// Screens one layout. Returns whether more recomputation would be of no use to it.
  bool settles(const Job& job) {
    if (find_layout_problem(job) || is_out_of_reach(job)) return true;
    StepBound bound = bounds_.of(job);
    if (bound.memory.fits(gpu_) && !rules_out(job, bound.time))
      bound.time = std::max(bound.time, bounds_.rehearsed(job) + bound.after_passes);
    bound.time *= request_.per_given_batch(job.training.global_batch);
    consider(job, bound);
    return bound.memory.fits(gpu_) || bound.time >= cutoff();
  }

  void consider(const Job& job, const StepBound& bound) {
    const ScreenedLayout screened{job.choice(), bound};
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
