#include "sim/formats/scenario/readers.hpp"

namespace trainsim {
namespace {

void show_as(Reading& reading, const std::string& key, const std::string& text) {
  std::erase_if(reading.settings, [&](const Setting& setting) { return setting.key == key; });
  reading.settings.push_back({key, text, Origin::assumed, "default", plain_number(text)});
}

/// Decoding across NVLink domains is slow, and the default share of memory can be all that forces it.
void warn_if_engines_span_domains(Job job, const OpenEngine& open, const Deployment& deployment, int gpus,
                                  Reading& reading) {
  const auto fits_a_domain = [&] {
    return !engine_layouts(job, open, deployment.platform->gpu,
                           std::min(gpus, deployment.platform->fabric.largest_domain()))
                .empty();
  };
  if (fits_a_domain()) return;
  std::get<Reinforcement>(job.workload).engine_memory = roomy_engine_memory;
  if (fits_a_domain())
    reading.warn(
        {Concern::slow,
         "training.rl.generation.memory",
         "with the default share of the GPUs' memory, an engine has to span NVLink domains, which slows it.",
         {more_engine_memory()}});
}

}  // namespace

void read_reinforcement(Section& training, Job& job) {
  if (!job.is_transformer())
    training.fail("rl", "needs a language model. Give one, such as \"model: qwen3-30b-a3b\".");
  for (const char* key : {"sequence_length", "global_batch"}) {
    if (training.has(key))
      training.fail_with_cures(key, "follows from training.rl, which gives the prompts and the responses.",
                               {{"Remove it", {{training.path_of(key), "null"}}}});
  }
  Reinforcement work;
  static_cast<Transformer&>(work) = std::get<Transformer>(job.workload);
  job.layout.engines.tensor = 1;
  Section keys = training.section("rl");
  if (!keys.has("response_tokens")) keys.fail_missing("response_tokens", "{mean: 1000, max: 4096}");
  keys.read(reinforcement_keys(work, job.layout.engines)).finish();
  if (job.training.image_tokens > work.prompt_tokens)
    training.fail("image_tokens",
                  "is more than the {} tokens of a prompt, which holds the images. Raise rl.prompt_tokens.",
                  work.prompt_tokens);
  work.shape(job.training);
  job.workload = std::move(work);
}

void check_split(Section& training, const Scenario& scenario) {
  const Deployment deployment = scenario.deploy();
  const Reinforcement& work = *deployment.job.reinforcement();
  const Section keys = training.section("rl").section("generation");
  const Gpu& gpu = scenario.platform->gpu;
  if (const int own = deployment.job.layout.engines.own_gpus; deployment.usable_gpus() < 1)
    keys.fail("gpus", "{} leaves none of the job's {} to train. Lower it, or write shared.", own,
              counted(own + deployment.usable_gpus(), "GPU"));
  if (work.engine_precision && gpu.peak(*work.engine_precision) == FlopRate())
    keys.fail("precision", "{} has no units for it. Use {}.", gpu.name,
              gpu.peak(Precision::fp8) > FlopRate() ? "fp8 or bf16" : "bf16");
}

void settle_engines(Section& training, Scenario& scenario) {
  Phase& phase = scenario.main();
  Job& job = phase.job;
  EngineLayout& engines = job.layout.engines;
  const Reinforcement& work = *job.reinforcement();
  const Section keys = training.section("rl").section("generation");
  Reading& reading = training.reading();
  const OpenEngine left_out{!keys.has("tensor"), !keys.has("expert")};
  if (phase.open.layout) {
    phase.open.engine = left_out;
    phase.open.split = !keys.has("gpus") && work.lag > 0;
  }
  const bool chooses_split = phase.open.layout && phase.open.split;
  if (work.lag > 0 && !engines.are_apart() && !chooses_split)
    reading.warn(
        Concern::no_effect, "training.rl.lag",
        "training.rl.lag has no effect while the GPUs are shared. Give training.rl.generation.gpus a number, "
        "or let `trainsim search` choose it.");

  const Deployment deployment = scenario.deploy();
  const int gpus =
      phase.open.layout && !engines.are_apart() ? deployment.usable_gpus() : job.layout.generating_gpus();
  Job roomiest = job;
  if (chooses_split) roomiest.layout.engines.own_gpus = gpus;
  if (const auto problem = find_engine_problem(roomiest, left_out, scenario.platform->gpu, gpus))
    refuse(*problem, keys);
  if (!work.engine_memory && left_out.tensor)
    warn_if_engines_span_domains(roomiest, left_out, deployment, gpus, reading);
  if (chooses_split) show_as(reading, keys.path_of("gpus"), "auto");
  if (phase.open.layout) return;

  if (left_out.tensor || left_out.expert)
    engines = fastest_engines(job, left_out, deployment.interconnect())->first;
  if (left_out.tensor) show_as(reading, keys.path_of("tensor"), std::to_string(engines.tensor));
  if (left_out.expert) show_as(reading, keys.path_of("expert"), std::to_string(engines.expert));
  if (const int idle = job.layout.generating_gpus() % engines.size(); idle > 0)
    reading.warn(Concern::slow, keys.path_of("tensor"),
                 "engines of {} GPUs leave {} of the {} that could generate idle.", engines.size(), idle,
                 job.layout.generating_gpus());
  if (training.has("micro_batch")) return;
  job.training.micro_batch = work.packed_sequences(job);
  show_as(reading, "training.micro_batch", std::to_string(job.training.micro_batch));
}

}  // namespace trainsim
