#include "sim/formats/launch/readers.hpp"
#include "sim/formats/launch/translation.hpp"
#include "tests/studies.hpp"

// What must hold however the features are combined.

namespace trainsim {
namespace {

Sets any_small_job() {
  const bool has_experts = any_among({false, true});
  const int pipeline = any_among({1, 2});
  return {has_experts ? "model={base: qwen3-30b-a3b, layers: 8}" : "model={base: llama3-8b, layers: 8}",
          "training.recompute=" + any_word({"none", "full"}),
          "training.precision=" + any_word({"bf16", "fp8"}),
          "training.software=" + any_word({"megatron-2024", "megatron-2025", "megatron-2026"}),
          fmt::format("parallelism={{tensor: {}, context: {}, pipeline: {}, virtual_stages: {}, expert: {}}}",
                      any_among({1, 2}), any_among({1, 2}), pipeline, any_between(1, pipeline),
                      has_experts ? any_among({4, 16}) : 1)};
}

Seconds simulated_step(const Deployment& deployment) {
  return engine::in_worker([&] { return simulate_step(deployment).time; });
}

TEST(Property, AnExportImportsToTheSameStep) {
  for_all(15, [] {
    const LoadedScenario loaded = loaded_of(small_job, any_small_job());
    const std::string flags = as_launch_file(loaded, {Framework::megatron}).text;
    Deployment again =
        load_scenario(import_job({{*read_launch_file(flags, "flags.txt")}, {}, 32, Tree::map({})}).scenario)
            .scenario.deploy();
    again.platform = loaded.scenario.platform;
    RC_ASSERT(simulated_step(again).value() == simulated_step(loaded.scenario.deploy()).value());
  });
}

TEST(Property, NoBetterPartSlowsTheStep) {
  for_all(40, [] {
    Sets job = any_small_job();
    job.push_back("platform=" + any_blueprint(4));
    const Seconds before = simulated_step(deployed(small_job, job));
    job.push_back(any_word({"platform.nic.bandwidth=1.6Tbps", "platform.gpu.bf16_tflops=1500",
                            "platform.gpu.memory_bandwidth=5TB/s", "platform.gpu.nvlink_bandwidth=900GB/s",
                            "platform.fabric.oversubscription=1", "training.software.launch_overhead=1us"}));
    RC_LOG() << fmt::to_string(fmt::join(job, " "));
    // NCCL's choice of algorithm jumps, which can cost a fraction of a percent.
    RC_ASSERT(simulated_step(deployed(small_job, job)) / before < 1.005);
  });
}

TEST(Property, NoBetterPartLowersTheGoodput) {
  for_all(20, [] {
    Sets job{"model={base: llama3-8b, layers: 8}",
             "platform.nodes=8",
             "simulation.replicas=200",
             "checkpoint.mode=" + any_word({"sync", "async"}),
             fmt::format("failures={{base: {}, scale: 60}}", any_word({"typical", "llama3"})),
             fmt::format("recovery={{restart: 10min, repair: 1d, spares: {}, policy: {}}}",
                         any_word({"0", "1"}), any_word({"wait", "shrink"}))};
    const Json before = run_of(small_job, job);
    job.push_back(
        any_word({"recovery.restart=2min", "recovery.repair=2h", "recovery.spares=4", "recovery.detect=5s",
                  "platform.storage.write_bandwidth=1TB/s", "failures.scale=20"}));
    RC_LOG() << fmt::to_string(fmt::join(job, " "));
    // Both meet the same faults, so what luck is left is small against that of one run.
    RC_ASSERT(at(run_of(small_job, job), "run.goodput.mean") >
              at(before, "run.goodput.mean") - at(before, "run.goodput.stderr") / 2);
  });
}

}  // namespace
}  // namespace trainsim
