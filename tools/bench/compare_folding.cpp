#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "models/random.hpp"
#include "sim/engine/worker.hpp"
#include "sim/library/load.hpp"
#include "sim/step/shortcuts.hpp"

// Prints the table of tools/accuracy/page.md: folded against unfolded steps, on generated jobs.
namespace trainsim {

/// How far off its unfolded step a job is.
struct Gaps {
  bool is_in_doubt;
  double folded, chosen;
};

namespace {

constexpr int generated_jobs = 1000;

/// Up to 256 GPUs, leaning towards thin fabrics and short steps, where folding matters most.
Deployment generate_job(int index) {
  RandomStream random(mix(0, index));
  const auto number = [&](std::vector<int> choices) { return choices[random.below(std::ssize(choices))]; };
  const auto word = [&](std::vector<const char*> choices) {
    return choices[random.below(std::ssize(choices))];
  };
  int nodes = 0;
  Layout layout;
  do {
    nodes = number({3, 4, 6, 8, 9, 12, 16, 24, 32, 32});
    layout = {.tensor = number({1, 2, 4, 8, 8, 16}),
              .context = number({1, 1, 1, 2}),
              .pipeline = number({1, 2, 3, 4, 4, 8}),
              .expert = number({1, 1, 1, 1, 1, 1, 4, 8})};
    layout.data = nodes * 8 / layout.replica_gpus();
  } while (layout.gpus() != nodes * 8 || layout.stage_gpus() % layout.expert != 0);

  const nlohmann::json job{
      {"platform",
       {{"gpu", "h100-sxm"},
        {"nodes", nodes},
        {"nvlink_domain", number({8, 8, 8, 4})},
        {"nic", {{"per_node", number({8, 8, 8, 4, 1})}}},
        {"fabric",
         {{"topology", word({"rail-optimized", "top-of-rack", "rail-only"})},
          {"routing", word({"adaptive", "ecmp"})},
          {"nodes_per_leaf", number({2, 4, 8})},
          {"oversubscription", number({1, 2, 4})},
          {"gpus_per_pod", number({64, 128, 1024})},
          {"pod_oversubscription", number({1, 3})}}}}},
      {"model",
       {{"base", layout.expert > 1 ? "mixtral-8x7b" : word({"llama3-8b", "llama3-70b"})}, {"layers", 16}}},
      {"training",
       {{"sequence_length", 4096},
        {"global_batch", layout.data * layout.pipeline * number({1, 2, 2, 4})},
        {"software", word({"megatron-2025", "megatron-2025", "meta-2024"})}}},
      {"parallelism",
       {{"tensor", layout.tensor},
        {"context", layout.context},
        {"pipeline", layout.pipeline},
        {"virtual_stages", layout.pipeline > 1 ? number({1, 2}) : 1},
        {"expert", layout.expert},
        {"sharding", word({"none", "zero1", "zero1", "zero2", "zero3"})},
        {"order", word({"tp-cp-dp-pp", "tp-cp-dp-pp", "tp-cp-pp-dp"})},
        {"placement", word({"packed", "packed", "fragmented", "random"})}}}};
  return load_scenario(parse_yaml(job.dump(), Place::in({"generated"}).source)).scenario.deploy();
}

Gaps gaps_of(int index) {
  Deployment deployment = generate_job(index);
  const auto step = [&] { return engine::in_worker([&] { return simulate_step(deployment); }); };
  const StepResult folded = step();
  const StepResult chosen = checked_step(deployment, folded);
  deployment.fold = false;
  const Seconds unfolded = chosen.is_folded ? step().time : chosen.time;
  return {is_in_doubt(folded), std::abs(folded.time / unfolded - 1), std::abs(chosen.time / unfolded - 1)};
}

void compare_folding(int first) {
  const std::vector<Gaps> jobs = engine::map_in_workers(generated_jobs, engine::available_cores(),
                                                        [&](int index) { return gaps_of(first + index); });
  fmt::print(
      "| The step | Jobs | Folded: mean | worst | By default: mean | worst |\n|---|--:|--:|--:|--:|--:|\n");
  for (const bool is_in_doubt : {false, true}) {
    const auto count = static_cast<double>(std::ranges::count(jobs, is_in_doubt, &Gaps::is_in_doubt));
    fmt::print("| {} | {} |", is_in_doubt ? "Congested" : "Not congested", count);
    for (const double Gaps::*gap : {&Gaps::folded, &Gaps::chosen}) {
      double sum = 0;
      double worst = 0;
      for (const Gaps& job : jobs) {
        if (job.is_in_doubt != is_in_doubt) continue;
        sum += job.*gap;
        worst = std::max(worst, job.*gap);
      }
      fmt::print(" {} | {} |", show_percent(sum / count, 2), show_percent(worst));
    }
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace trainsim

/// An argument is the number of the first job, to try others than the manual's.
int main(int count, char** arguments) { trainsim::compare_folding(count > 1 ? std::stoi(arguments[1]) : 0); }
