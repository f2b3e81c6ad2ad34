#include "models/workload/generation/cycle.hpp"

namespace trainsim {
namespace {

constexpr int widest_engine = 1024;

/// By the trainer's own rules for heads and experts.
std::optional<JobProblem> find_misfit(const Job& job, const EngineLayout& engines) {
  Execution as_trainer;
  as_trainer.layout.tensor = engines.tensor;
  if (auto problem = job.work().check_layout(as_trainer)) return problem;
  const int experts = job.work().cuts().experts;
  if (experts == 0 && engines.expert > 1)
    return JobProblem{"", "expert", "the model has no experts. Remove it."};
  if (auto problem = unless_divides("expert", engines.expert, std::max(experts, 1), "the experts"))
    return problem;
  if (engines.size() % engines.tensor == 0 && engines.size() % engines.expert == 0) return std::nullopt;
  return JobProblem{"", "expert", "and tensor must divide one another. Change one of them."};
}

std::vector<int> degrees_up_to(int most, bool is_open, int given) {
  if (!is_open) return {given};
  std::vector<int> degrees;
  for (int degree = 1; degree <= std::min(most, widest_engine); degree *= 2) degrees.push_back(degree);
  return degrees;
}

}  // namespace

std::vector<EngineLayout> engine_layouts(const Job& job, const OpenEngine& open, const Gpu& gpu, int gpus) {
  const EngineLayout& given = job.layout.engines;
  std::vector<EngineLayout> layouts;
  for (const int tensor : degrees_up_to(gpus, open.tensor, given.tensor)) {
    // Whoever gives only `tensor` means engines of that many GPUs.
    for (const int expert : degrees_up_to(open.tensor ? gpus : tensor, open.expert, given.expert)) {
      const EngineLayout layout{given.own_gpus, tensor, expert};
      if (layout.size() <= gpus && !find_misfit(job, layout) &&
          engine_memory(job, layout, gpu).holds_the_longest())
        layouts.push_back(layout);
    }
  }
  std::ranges::stable_sort(layouts, {},
                           [](const EngineLayout& each) { return std::pair(each.size(), each.expert); });
  return layouts;
}

/// Nothing checks data-parallel attention or wide engines in a real cycle, so a larger engine has to be
/// clearly faster. Sizes are tried until they have stopped gaining.
std::optional<std::pair<EngineLayout, Seconds>> fastest_engines(Job job, const OpenEngine& open,
                                                                const Interconnect& interconnect) {
  constexpr double clearly = 1.03;
  constexpr int sizes_without_gain = 4;
  std::optional<std::pair<EngineLayout, Seconds>> fastest;
  for (const EngineLayout& layout :
       engine_layouts(job, open, *interconnect.gpu, job.layout.generating_gpus())) {
    if (fastest && layout.size() > fastest->first.size() * sizes_without_gain) break;
    job.layout.engines = layout;
    const Seconds time = estimate_generation(job, interconnect);
    if (!fastest || time * clearly < fastest->second) fastest = {layout, time};
  }
  return fastest;
}

std::optional<JobProblem> find_engine_problem(const Job& job, const OpenEngine& open, const Gpu& gpu,
                                              int gpus) {
  if (!engine_layouts(job, open, gpu, gpus).empty()) return std::nullopt;
  const EngineLayout& given = job.layout.engines;
  if (auto problem = find_misfit(job, given)) return problem;
  if (given.size() > gpus)
    return JobProblem{
        "", given.expert > given.tensor ? "expert" : "tensor",
        fmt::format("an engine of {} GPUs is more than the {} that generate. Lower it, or add GPUs.",
                    given.size(), gpus)};
  const EngineMemory memory = engine_memory(job, given, gpu);
  std::string text = fmt::format("a sequence of {} tokens does not fit in an engine",
                                 show_whole(job.reinforcement()->longest_sequence()));
  text += open.tensor
              ? fmt::format(" of up to {}.", counted(gpus, "GPU"))
              : fmt::format(
                    ": of the {} that it may use on a GPU, the weights take {}, and the sequence needs {}.",
                    show(memory.budget), show(memory.weights), show(memory.for_the_longest));
  const std::vector<EngineLayout> holding = engine_layouts(job, {true, true}, gpu, widest_engine);
  if (holding.empty())
    return JobProblem{"", "memory",
                      text + " No layout holds it. Raise memory, or lower response_tokens.max."};
  const EngineLayout& least = holding.front();
  JobProblem problem{"", "tensor",
                     fmt::format("{} The least layout that holds it is {}, on {}.", text, least.in_words(),
                                 counted(least.size(), "GPU"))};
  if (least.size() > gpus) {
    problem.message += " Add GPUs, or raise memory.";
  } else {
    problem.cures = {{"Use that layout",
                      {{"training.rl.generation.tensor", std::to_string(least.tensor)},
                       {"training.rl.generation.expert", std::to_string(least.expert)}}}};
  }
  Job roomier = job;
  std::get<Reinforcement>(roomier.workload).engine_memory = roomy_engine_memory;
  if (!engine_layouts(roomier, open, gpu, gpus).empty()) problem.cures.push_back(more_engine_memory());
  return problem;
}

}  // namespace trainsim
