#include "sim/study/layout_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <tuple>

#include "models/input_error.hpp"
#include "sim/engine/worker.hpp"
#include "sim/step/step.hpp"

namespace trainsim {
namespace {

constexpr int widest_tensor = 64;
constexpr int widest_context = 64;
constexpr int largest_micro_batch = 64;
constexpr std::size_t shortlist = 2000;
// Finalists run in waves of a fixed size, and the budget is counted in estimated work rather than read off a
// clock, so that the answer does not depend on --jobs or on the machine.
constexpr int wave = 8;
constexpr double simulation_budget = 14;
// The bound assumes the tightest packing and fewest calls, but NCCL's choices are not strictly monotonic.
constexpr double bound_margin = 0.995;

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
      screen_variants();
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
    for (const int tensor : along(Axis::tensor, divisors_of(model.heads, widest_tensor))) {
      for (const int context :
           along(Axis::context, divisors_of(given_.training.sequence_length, widest_context))) {
        for (const int pipeline :
             along(Axis::pipeline, up_to(std::min(model.layers + 2, room_ / (tensor * context))))) {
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
    const double clock =
        training.precision == Precision::fp8 ? gpu_.sustained_clock_fp8 : gpu_.sustained_clock;
    const FlopRate rate =
        std::max(gpu_.peak(training.precision) * clock, gpu_.bf16_flops * gpu_.sustained_clock) *
        gpu_.gemm_efficiency * training.software.gemm_efficiency;
    return matrices_per_token_ * job_.tokens_per_step() / (rate * job_.layout.gpus());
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
      for (const int expert :
           choices(freedom_.expert,
                   divisors_of(job_.model.moe ? job_.model.moe->experts : 1, layout.stage_gpus()),
                   given_.layout.expert)) {
        for (const Recompute recompute :
             choices(freedom_.recompute, {Recompute::none, Recompute::selective, Recompute::full},
                     given_.training.recompute)) {
          for (const Sharding sharding : choices(freedom_.sharding, shardings, given_.layout.sharding)) {
            std::tie(training.micro_batch, training.recompute, layout.expert, layout.sharding) =
                std::tie(micro_batch, recompute, expert, sharding);
            screen_interleavings();
          }
        }
      }
    }
  }

  const BlockCosts& costs() {
    const Layout& layout = job_.layout;
    const auto [entry, is_new] = costs_.try_emplace(
        {layout.tensor, layout.context, layout.expert, job_.training.micro_batch,
         static_cast<int>(job_.training.recompute), layout.sharding == Sharding::zero3 ? 1 : 0});
    if (is_new) entry->second = cost_blocks(job_, gpu_, domain_);
    return entry->second;
  }

  const std::vector<std::vector<BlockKind>>& chunks(int count) {
    const auto [entry, is_new] = chunks_.try_emplace(count);
    if (is_new) entry->second = cut_into_chunks(job_.model, count);
    return entry->second;
  }

  /// The mean stage's kernels, with no traffic and no bubble.
  Seconds mean_stage_work() {
    const BlockCosts& block_costs = costs();
    Seconds work;
    for (const BlockKind kind : chunks(1).front()) {
      const auto& passes = block_costs[kind].passes;
      work +=
          passes[Pass::forward].compute + passes[Pass::backward].compute + passes[Pass::backward].recompute;
    }
    return work * job_.micro_batches() / job_.layout.pipeline;
  }

  void screen_interleavings() {
    Layout& layout = job_.layout;
    const int most = layout.pipeline == 1 ? 1 : (job_.model.layers + 2) / layout.pipeline;
    for (const int virtual_stages :
         choices(freedom_.virtual_stages, up_to(most), given_.layout.virtual_stages)) {
      layout.virtual_stages = virtual_stages;
      if (find_layout_problem(job_) || mean_stage_work() >= cutoff()) return;
      consider({layout, job_.training.micro_batch, job_.training.recompute,
                bound_step(job_, costs(), chunks(layout.pipeline * virtual_stages), interconnect_, domain_)});
    }
  }

  void consider(const Candidate& candidate) {
    ++result_.screened;
    if (!result_.leanest || candidate.bound.peak_memory < result_.leanest->bound.peak_memory)
      result_.leanest = candidate;
    if (!fits(candidate.bound.peak_memory, gpu_) || candidate.bound.time >= cutoff()) return;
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
  std::map<std::array<int, 6>, BlockCosts> costs_;
  std::map<int, std::vector<std::vector<BlockKind>>> chunks_;
  Screening result_;
};

/// Roughly the processor seconds that a step takes to simulate.
double simulation_effort(const Scenario& scenario) {
  const Job& job = scenario.job;
  const NetworkSettings& network = scenario.platform->network;
  const double paths = network.routing == Routing::ecmp ? 1 + network.paths_per_flow / 4.0 : 1;
  const double passes = 1.0 * job.micro_batches() * (job.model.layers + 4.0 * job.pipeline_shape().chunks());
  return 0.01 + 3e-6 * job.layout.gpus() * paths +
         4e-6 * passes * paths * (job.layout.sharding == Sharding::zero3 || job.model.moe ? 3 : 1);
}

Bytes peak_memory(const Scenario& scenario, const Job& job) {
  const BlockCosts costs =
      cost_blocks(job, scenario.platform->gpu, scenario.platform->fabric.largest_domain());
  Bytes peak;
  for (const Stage& stage :
       describe_stages(job, costs, cut_into_chunks(job.model, job.pipeline_shape().chunks())))
    peak = std::max(peak, memory_use(job, costs, stage).total());
  return peak;
}

}  // namespace

Scenario Candidate::applied_to(Scenario scenario) const {
  scenario.job.layout = layout;
  scenario.job.training.micro_batch = micro_batch;
  scenario.job.training.recompute = recompute;
  scenario.freedom.layout = false;
  return scenario;
}

Screening screen_layouts(const Scenario& scenario, std::size_t keep) {
  return Screener(scenario, keep).run();
}

SearchOutcome search_layouts(const Scenario& scenario, int top, const StudyOptions& options) {
  options.report("screening layouts", 0);
  SearchOutcome outcome{.screening = screen_layouts(scenario, shortlist), .fastest = {}};
  if (!outcome.screening.leanest) {
    throw InputError(
        fmt::format("{}: parallelism: no layout suits this model, batch and platform with the keys that are "
                    "given. Leave more of them out.",
                    scenario.name));
  }
  Scenario folded = scenario;
  folded.fold = true;
  const std::vector<Candidate>& fitting = outcome.screening.fitting;
  std::vector<Candidate>& fastest = outcome.fastest;
  const auto is_ruled_out = [&](int next) {
    return std::ssize(fastest) >= top && fitting[next].bound.time * bound_margin >= fastest.back().simulated;
  };
  int& next = outcome.simulated;
  double effort = 0;
  while (next < std::ssize(fitting) && !is_ruled_out(next) && (effort < simulation_budget || next < top)) {
    options.report("simulating finalists", effort / simulation_budget);
    const int count = std::min(wave, static_cast<int>(fitting.size()) - next);
    for (const Seconds time : engine::map_in_workers(count, options.jobs, [&](int index) {
           return simulate_step(fitting[next + index].applied_to(folded)).time;
         })) {
      fastest.push_back(fitting[next++]);
      fastest.back().simulated = time;
      effort += simulation_effort(fastest.back().applied_to(folded));
    }
    std::ranges::stable_sort(fastest, {}, &Candidate::simulated);
    fastest.resize(std::min<std::size_t>(fastest.size(), top));
  }
  outcome.is_proven = next < std::ssize(fitting) ? is_ruled_out(next) : fitting.size() < shortlist;
  return outcome;
}

std::string describe_layout(const Job& job) {
  const Layout& layout = job.layout;
  std::string text;
  for (const auto& [label, degree] : {std::pair{"TP", layout.tensor},
                                      {"CP", layout.context},
                                      {"PP", layout.pipeline},
                                      {"VP", layout.virtual_stages},
                                      {"EP", layout.expert}}) {
    if (degree > 1) text += fmt::format("{}{} ", label, degree);
  }
  text += fmt::format("DP{}, {}", layout.data,
                      layout.sharding == Sharding::none ? "unsharded" : name_of(layout.sharding));
  if (job.training.micro_batch > 1) text += fmt::format(", micro-batch {}", job.training.micro_batch);
  if (job.training.recompute != Recompute::none)
    text += fmt::format(", {} recompute", name_of(job.training.recompute));
  return text;
}

std::string suggest_what_fits(const Scenario& scenario) {
  using Change = std::pair<const char*, void (*)(Job&)>;
  const std::array<Change, 5> changes{{
      {"training.micro_batch=1", [](Job& job) { job.training.micro_batch = 1; }},
      {"parallelism.sharding=zero1",
       [](Job& job) { job.layout.sharding = std::max(job.layout.sharding, Sharding::zero1); }},
      {"training.recompute=selective",
       [](Job& job) { job.training.recompute = std::max(job.training.recompute, Recompute::selective); }},
      {"parallelism.sharding=zero3", [](Job& job) { job.layout.sharding = Sharding::zero3; }},
      {"training.recompute=full", [](Job& job) { job.training.recompute = Recompute::full; }},
  }};
  for (const auto& [assignment, change] : changes) {
    Job job = scenario.job;
    change(job);
    const Bytes peak = peak_memory(scenario, job);
    if (!find_layout_problem(job) && fits(peak, scenario.platform->gpu))
      return fmt::format("It would fit with --set {} ({}).", assignment, show(peak));
  }
  Scenario open = scenario;
  open.freedom = {.recompute = !scenario.job.model.measured};
  const Screening screening = screen_layouts(open, 1);
  if (!screening.fitting.empty()) {
    return fmt::format("It would fit as {}; `trainsim search` finds the fastest.",
                       describe_layout(screening.fitting.front().applied_to(scenario).job));
  }
  const Bytes least =
      screening.leanest ? screening.leanest->bound.peak_memory : peak_memory(scenario, scenario.job);
  return fmt::format(
      "No layout fits, even with full recompute and zero3: the leanest needs {} a GPU. Use about {} times "
      "the GPUs.",
      show(least), std::ceil((least + reserved_memory) / scenario.platform->gpu.memory));
}

}  // namespace trainsim
