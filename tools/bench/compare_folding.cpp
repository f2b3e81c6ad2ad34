#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "models/random.hpp"
#include "sim/engine/worker.hpp"
#include "sim/library/load.hpp"
#include "sim/step/step.hpp"

// Prints the table of tools/accuracy/page.md: folded against unfolded steps, on generated jobs.
namespace trainsim {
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

struct Gap {
  double size;
  bool is_warned_of;
};

void print_row(const std::string& kind, double bound, const std::vector<Gap>& gaps) {
  const auto count = static_cast<double>(gaps.size());
  double mean = 0;
  double within = 0;
  double warned = 0;
  double worst = 0;
  double worst_unwarned = 0;
  for (const Gap& gap : gaps) {
    mean += gap.size / count;
    within += gap.size <= bound ? 1 / count : 0;
    warned += gap.is_warned_of ? 1 / count : 0;
    worst = std::max(worst, gap.size);
    worst_unwarned = std::max(worst_unwarned, gap.is_warned_of ? 0 : gap.size);
  }
  fmt::print("| {} | {} | {} | {} within {} | {} | {} | {} |\n", kind, gaps.size(), show_percent(mean, 2),
             show_percent(within), show_percent(bound), show_percent(worst), show_percent(warned, 0),
             show_percent(worst_unwarned));
}

void compare_folding() {
  const auto steps = [&](bool fold) {
    return engine::map_in_workers(generated_jobs, engine::available_cores(), [&](int index) {
      Deployment deployment = generate_job(index);
      deployment.fold = fold;
      return simulate_step(deployment);
    });
  };
  const std::vector<StepResult> folded = steps(true);
  const std::vector<StepResult> unfolded = steps(false);
  std::map<std::pair<bool, Routing>, std::vector<Gap>> gaps;
  for (int index = 0; index < generated_jobs; ++index) {
    const Deployment deployment = generate_job(index);
    gaps[{deployment.job.layout.placement != Placement::packed, deployment.platform->network.routing}]
        .push_back({std::abs(folded[index].time / unfolded[index].time - 1),
                    folding_is_doubtful(deployment, folded[index])});
  }
  fmt::print(
      "| Placement, routing | Jobs | Mean gap | Close | Worst | Warned of | Worst without a warning |\n");
  fmt::print("|---|--:|--:|---|--:|--:|--:|\n");
  for (const auto& [kind, of_kind] : gaps) {
    const auto& [is_scattered, routing] = kind;
    print_row(fmt::format("{}, {}", is_scattered ? "Scattered" : "Packed", name_of(routing)),
              is_scattered ? 0.04 : 0.005, of_kind);
  }
}

}  // namespace
}  // namespace trainsim

int main() { trainsim::compare_folding(); }
