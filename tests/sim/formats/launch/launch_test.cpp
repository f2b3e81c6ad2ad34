

#include "models/training/step_bound.hpp"
#include "sim/formats/launch/readers.hpp"
#include "sim/formats/launch/translation.hpp"
#include "sim/formats/logs/logs.hpp"
#include "tests/support.hpp"

namespace trainsim {
namespace {

LoadedScenario loaded_from(const Tree& tree) { return read_scenario(tree, {}); }

ImportedJob imported(const std::filesystem::path& path, std::optional<std::int64_t> gpus = {},
                     const Sets& changes = {}) {
  return import_job({{*load_arguments(path)}, {}, gpus, Tree::map({}), changes});
}

Job job_in(const std::string& name, std::optional<std::int64_t> gpus = {}, const Sets& changes = {}) {
  return loaded_from(imported(in_project("tests/data/launch/" + name), gpus, changes).scenario)
      .scenario.main()
      .job;
}

TrainingLog log_of(const std::string& text) {
  return read_training_log([&](const LineReader& take) { std::ranges::for_each(split(text, '\n'), take); },
                           "x.log");
}

TEST(Import, FillsInMegatronsOwnDefaults) {
  const Job job = job_in("flags.txt");
  const Model& model = job.model();
  EXPECT_EQ(std::tuple(model.ffn, model.kv_heads, model.learned_positions, model.moe->dense_layers),
            std::tuple(4096, 16, 2048, 2));
  EXPECT_EQ(std::tuple(model.gated_mlp, model.tied_embeddings, model.biases), std::tuple(false, true, true));
  EXPECT_EQ(job.choice().in_words(), "TP2 PP2 VP2 DP4, unsharded, micro-batch 2, {layers: 4} recompute");
  EXPECT_EQ(job.layout.expert_tensor, 2);
  const Software& software = job.training.software;
  EXPECT_EQ(std::tuple(software.gradient_precision, software.sequence_parallel, software.data_overlap),
            std::tuple(GradientPrecision::fp32, false, false));
  EXPECT_THAT(imported(in_project("tests/data/launch/flags.txt")).not_modelled,
              testing::ElementsAre(HasSubstr("flags.txt:7: rampup_batch_size")));
}

Job job_of_files(const std::vector<std::string>& texts, const std::string& given = "{}") {
  JobSources sources{{}, {}, 64, yaml(given)};
  for (const std::string& text : texts) sources.files.push_back(*read_launch_file(text, "x"));
  return loaded_from(import_job(sources).scenario).scenario.main().job;
}

TEST(Import, KeepsAGivenSplitAndGroupsOfExperts) {
  const std::string run =
      "--seq-length 4096 --micro-batch-size 1 --global-batch-size 64 --bf16 --pipeline-model-parallel-size "
      "4 ";
  for (const std::string split :
       {"--decoder-first-pipeline-num-layers 7 --decoder-last-pipeline-num-layers 9",
        "--pipeline-model-parallel-layout 'Et*7|t*8|t*8|t*9L'"})
    EXPECT_THAT(job_of_files({run + split}, "model: llama3-8b").stage_layers,
                testing::ElementsAre(7, 8, 8, 9))
        << split;
  const Job grouped =
      job_of_files({run + "--moe-router-num-groups 4 --moe-router-group-topk 2"}, "model: mixtral-8x7b");
  EXPECT_EQ(std::pair(grouped.model().moe->groups, grouped.model().moe->top_groups), std::pair(4, 2));

  const LoadedScenario split =
      loaded_of(small_job, {"parallelism={pipeline: 2, virtual_stages: 2, stage_layers: [5, 9, 9, 9]}"});
  EXPECT_THAT(as_launch_file(split, Framework::megatron).text,
              HasSubstr("Ettttt|ttttttttt|ttttttttt|tttttttttL"));
}

TEST(Import, ReadsTorchtitansPerOpPolicyAndItsBf16) {
  const Job job =
      job_of_files({"[model]\nname = 'llama3'\nflavor = '8B'\n[training]\ndtype = 'bfloat16'\n"
                    "[activation_checkpoint]\nmode = 'selective'\nselective_ac_option = 'op'\n"});
  EXPECT_TRUE(job.training.recompute.per_op);
  EXPECT_TRUE(job.training.software.is_wholly_narrow());
}

TEST(Import, FlagsThatLeaveTheModelOutKeepIt) {
  const std::string shape =
      "--num-layers 32 --hidden-size 4096 --ffn-hidden-size 14336 --num-attention-heads 32 "
      "--group-query-attention "
      "--num-query-groups 8 --swiglu --disable-bias-linear --untie-embeddings-and-output-weights "
      "--num-experts 8 "
      "--position-embedding-type rope --vocab-size 32000";
  const std::string run =
      "--seq-length 4096 --micro-batch-size 1 --global-batch-size 64 --bf16 --expert-model-parallel-size 8";
  for (const Job& job :
       {job_of_files({shape, run}), job_of_files({run, shape}), job_of_files({run}, "model: mixtral-8x7b")}) {
    EXPECT_THAT(total_parameters(job.model()), within(0.001, 46.7e9));
    EXPECT_EQ(job.layout.expert, 8);
  }
  const Model adjusted =
      job_of_files({run + " --num-layers 16 --moe-router-topk 1"}, "model: mixtral-8x7b").model();
  EXPECT_EQ(std::tuple(adjusted.layers, adjusted.moe->top_k, adjusted.gated_mlp), std::tuple(16, 1, true));
}

TEST(Import, NemosFormatOfFp8DoesNotTurnItOn) {
  const std::string nemo =
      "trainer: {precision: bf16}\nmodel:\n  global_batch_size: 64\n  encoder_seq_length: 4096\n  "
      "fp8_hybrid: true\n";
  for (const auto& [line, precision] :
       {std::pair{"", Precision::bf16}, {"  fp8: false", Precision::bf16}, {"  fp8: true", Precision::fp8}})
    EXPECT_EQ(job_of_files({nemo + line}, "model: llama3-8b").training.precision, precision) << line;
}

TEST(Import, RefusesOtherFrameworksFiles) {
  for (const auto& [text, named] :
       {std::pair{"system:\n  tensor_model_parallel_size: 8\nmodel:\n  num_layers: 80\n", "FlagScale"},
        {"model:\n  dtype: bf16\ntokens:\n  micro_batch_size: 2\n  batch_accumulation_per_replica: 8\n",
         "nanotron"},
        {"step_scheduler:\n  global_batch_size: 128\nmodel:\n  path: x\n", "AutoModel"},
        {"modules:\n  pre_trainer:\n    model: x\n    train_iters: 5\n", "Primus"},
        {"actor_rollout_ref:\n  model:\n    path: x\n", "verl"},
        {R"({"pipe-parallel-size": 2, "zero_optimization": {"stage": 1}})", "GPT-NeoX"},
        {"model:\n  num_layers: 4\nmesh:\n  tp: 4\n", "x:4: tp is in a section"}})
    EXPECT_THAT(refusal([file = text] { read_launch_file(file, "x"); }), HasSubstr(named));
}

TEST(Import, FillsInTorchtitansAndDeepSpeeds) {
  const Job titan = job_in("titan.toml", 32);
  EXPECT_EQ(titan.choice().in_words(), "TP2 DP16, zero3, micro-batch 2, {layers: 50%} recompute");
  EXPECT_EQ(std::tuple(titan.layout.shard_group, titan.training.global_batch, titan.training.precision),
            std::tuple(8, 32, Precision::bf16));
  const Job zero = job_in("deepspeed.json", 8, {"model=llama3-8b", "training.sequence_length=512"});
  EXPECT_EQ(zero.training.global_batch, 2 * 3 * 8);
  EXPECT_TRUE(zero.training.software.data_overlap);
}

TEST(Import, ReadsDeepSpeedsJsonWithComments) {
  const auto read = read_launch_file(
      "// Ours\n{\"train_batch_size\": 48, // In all\n\"bf16\": {\"enabled\": true}}", "x.json");
  const auto keys = translate(read.value(), Tree::map({}), 8).keys;
  EXPECT_EQ(std::ranges::find(keys, "training.global_batch", &Translated::key)->value, "48");
}

TEST(Import, AsksForWhatIsMissingAndRunsNoScript) {
  EXPECT_THAT(refusal([] { job_in("deepspeed.json"); }),
              testing::AllOf(HasSubstr("--gpus"), HasSubstr("--model"), HasSubstr("sequence_length")));
  EXPECT_THAT(refusal([] { job_in("titan.toml", 7); }), HasSubstr("does not divide 7 GPUs"));
  for (const char* script :
       {"#!/bin/sh\ntorchrun x.py --num-layers 2", "TP=2\ntorchrun x.py --seq-length $TP"})
    EXPECT_THAT(refusal([&] { read_launch_file(script, "x.sh"); }), HasSubstr("put `echo`"));
  EXPECT_THAT(refusal([] { translate(*read_launch_file("--num-layers $(reboot)", "x"), Tree::map({})); }),
              HasSubstr("x:1: num_layers"));
}

TEST(Import, ReadsTheArgumentsThatALogLists) {
  std::string log =
      "0: using world size: 64\n0: ------------------------ arguments ------------------------\n";
  for (const auto& [name, value] : {std::pair{"bf16", "True"},
                                    {"ffn_hidden_size", "14336"},
                                    {"global_batch_size", "128"},
                                    {"hidden_size", "4096"},
                                    {"micro_batch_size", "2"},
                                    {"num_attention_heads", "32"},
                                    {"num_layers", "32"},
                                    {"padded_vocab_size", "128256"},
                                    {"pipeline_model_parallel_size", "2"},
                                    {"seq_length", "8192"},
                                    {"tensor_model_parallel_size", "4"},
                                    {"use_distributed_optimizer", "True"},
                                    {"world_size", "64"}})
    log += fmt::format("0:   {:.<40} {}\n", std::string(name) + " ", value);
  const Scratch scratch;
  const Job job =
      loaded_from(
          imported(scratch.write("job.log",
                                 log + "0: -------------------- end of arguments ---------------------\n"))
              .scenario)
          .scenario.main()
          .job;
  EXPECT_EQ(job.choice().in_words(), "TP4 PP2 DP8, zero1, micro-batch 2");
  EXPECT_EQ(std::tuple(job.model().layers, job.model().ffn, job.model().vocab, job.tokens_per_step()),
            std::tuple(32, 14336, 128256, 128 * 8192));
}

TEST(Export, ImportsToTheSameJobOrIsRefused) {
  int exported = 0;
  for_all(150, [&] {
    const auto framework =
        any_among({Framework::megatron, Framework::megatron, Framework::torchtitan, Framework::deepspeed});
    const bool is_flat = framework == Framework::deepspeed;
    const int pipeline = is_flat ? 1 : any_among({1, 2, 4});
    const LoadedScenario loaded = loaded_from(yaml(
        small_job,
        {"model=" + any_word({"llama3-8b", "gpt3-175b", "deepseek-v3",
                              "{base: qwen3-30b-a3b, layers: 9, prediction_layers: 1}"}),
         "training.recompute=" + any_word({"none", "full", "selective", "{layers: 8}", "[norm, activation]"}),
         "training.precision=" + any_word({"bf16", "bf16", "fp8", "fp16"}),
         "training.software=" + any_word({"megatron-2025", "megatron-2026", "fsdp-2024",
                                          "{data_overlap: false, memory_passes: 2}"}),
         "parallelism.sharding=" + any_word({"none", "zero1", "zero2", "zero3"}),
         fmt::format("parallelism={{tensor: {}, context: {}, pipeline: {}, virtual_stages: {}}}",
                     is_flat ? 1 : any_among({1, 2}), is_flat ? 1 : any_among({1, 2}), pipeline,
                     pipeline > 1 ? any_among({1, 2}) : 1)}));
    const Job& job = loaded.scenario.main().job;
    if (const auto obstacle = find_obstacle(framework, job); obstacle && obstacle->is_sure) {
      RC_ASSERT(contains(refusal([&] { as_launch_file(loaded, framework); }), obstacle->key));
      return;
    }
    const Job again =
        loaded_from(
            import_job(
                {{*read_launch_file(as_launch_file(loaded, framework).text, "x")}, {}, 32, Tree::map({})})
                .scenario)
            .scenario.main()
            .job;
    const Platform& platform = *loaded.scenario.platform;
    const auto bound = [&](const Job& each) {
      return bound_step(each, each.blocks(platform.gpu, 8),
                        describe_interconnect(platform.gpu, platform.network, platform.fabric), 8);
    };
    RC_ASSERT(bound(again).time.value() == bound(job).time.value());
    RC_ASSERT(bound(again).memory.tensors().value() == bound(job).memory.tensors().value());
    ++exported;
  });
  EXPECT_GT(exported, 60);
}

TEST(TrainingLog, ReadsEachFrameworksReports) {
  for (const std::string line : {" iteration 2/6 | elapsed time per iteration (ms): 430.0/431.5 |",
                                 "global_step: 2 | train_step_timing in s: 0.43",
                                 "Epoch 0: 2/6 [00:01, train_step_timing in s=0.430]"})
    EXPECT_DOUBLE_EQ(log_of(fmt::format("{0}\n{0}", line)).runs.at(0).step_time.value(), 0.43) << line;
  const TrainingLog titan = log_of(
      "Building 2-D device mesh with ['dp_shard', 'tp'], [16, 8]\nstep: 1 tps: 12\n\x1B[31mstep: 10 "
      "\x1B[34mtps: 8,000");
  EXPECT_DOUBLE_EQ(titan.runs.at(0).step_time.value(), 1 / 8000.0);
  EXPECT_EQ(translate(titan.arguments, Tree::map({})).gpus, 128);
  const TrainingLog bridge =
      log_of("0: _target_: a.ConfigContainer\n0: model:\n0:   num_layers: 7\n0: ------\n");
  EXPECT_EQ(bridge.arguments.values.at("num_layers").text, "7");
}

TEST(TrainingLog, TellsItsRunsApart) {
  for_all(50, [] {
    std::string text;
    const int runs = any_between(1, 4);
    for (int run = 1; run <= runs; ++run) {
      for (int step = 1, last = any_between(5, 20); step <= last; ++step)
        text += fmt::format("[{}] iteration {}/99 | elapsed time per iteration (ms): {} |\n",
                            any_word({"rank0", "default7"}), step, step == 1 ? 9000 : 100 * run);
    }
    const TrainingLog log = log_of(text);
    RC_ASSERT(std::ssize(log.runs) == runs);
    RC_ASSERT(std::abs(log.runs.back().step_time.value() - 0.1 * runs) < 1e-9);
  });
}

}  // namespace
}  // namespace trainsim
