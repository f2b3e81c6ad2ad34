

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

const std::string plain_flags = "--seq-length 4096 --micro-batch-size 1 --global-batch-size 64 --bf16 ";

TEST(Import, RefusesWhatWouldBeReadAsAnotherJob) {
  const auto refused = [](const std::string& text) {
    return refusal([&] { job_of_files({text}, "model: llama3-8b"); });
  };
  for (const char* dashes : {"–-", "—", "-"})
    EXPECT_THAT(refused(plain_flags + dashes + "tensor-model-parallel-size 4"), HasSubstr("two hyphens"));
  EXPECT_THAT(refused(plain_flags + "\npython convert.py --seq-length 1024"),
              HasSubstr("x:2: a second command"));
  EXPECT_THAT(refused("torchrun pretrain_bert.py " + plain_flags), HasSubstr("an encoder"));
  EXPECT_EQ(refused("srun --nodes 8 \\\n torchrun train.py " + plain_flags), "(accepted)");
}

TEST(Import, PutsOverridesOnTopOfTheFileThatTheyName) {
  const std::string overrides = "--job.config_file l8.toml --training.seq_len 4096";
  const std::string toml = "[training]\nseq_len = 8192\nlocal_batch_size = 2\n";
  for (const auto& files : {std::vector{overrides, toml}, {toml, overrides}}) {
    const Training training = job_of_files(files, "model: llama3-8b").training;
    EXPECT_EQ(std::pair(training.sequence_length, training.micro_batch), std::pair(4096, 2));
  }
}

TEST(Import, KeepsTheLaunchersNodes) {
  const Arguments flags =
      *read_launch_file("torchrun --nnodes 16 --nproc_per_node 4 t.py " + plain_flags, "x");
  const LoadedScenario loaded = loaded_from(import_job({{flags}, {}, {}, yaml("model: llama3-8b")}).scenario);
  EXPECT_EQ(loaded.scenario.platform->fabric.node_count(), 16);
}

TEST(Export, PutsNewFlagsBeforeAPipe) {
  const std::string base = "torchrun t.py " + plain_flags + "--save /ck 2>&1 | tee --append log\n";
  const LoadedScenario wanted = loaded_of(small_job, {"parallelism.tensor=4", "parallelism.data=null"});
  const std::string text = as_launch_file(wanted, {Framework::megatron, {}, {{base, "x"}}}).text;
  EXPECT_LT(text.find("--tensor-model-parallel-size 4"), text.find(" 2>&1 | tee --append log\n"));
  EXPECT_THAT(text, HasSubstr(" 2>&1 | tee --append log\n"));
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
  EXPECT_THAT(as_launch_file(split, {Framework::megatron}).text,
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

TEST(Import, ReadsHybridLayers) {
  const std::string run =
      " --vocab-size 32000 --seq-length 8192 --micro-batch-size 1 --global-batch-size 64 --bf16";
  const Model hybrid =
      job_of_files({"--num-layers 4 --hybrid-layer-pattern M*ME --hidden-size 1024 --num-attention-heads 8 "
                    "--num-experts 4 --position-embedding-type none --max-position-embeddings 8192" +
                    run})
          .model();
  EXPECT_TRUE(hybrid.has(Sublayer::experts));
  EXPECT_FALSE(hybrid.has(Sublayer::mlp));
  EXPECT_EQ(hybrid.learned_positions, 0);
}

TEST(Import, FollowsNemosReferencesAndOverrides) {
  const std::string nemo =
      "trainer: {precision: bf16}\nmodel:\n  global_batch_size: 64\n  micro_batch_size: 1\n  "
      "encoder_seq_length: 2048\n"
      "  num_layers: 4\n  hidden_size: 1024\n  ffn_hidden_size: ${multiply:3, ${.hidden_size}}\n"
      "  num_attention_heads: 8\n  max_position_embeddings: ${model.encoder_seq_length}\n  "
      "override_vocab_size: 32000\n";
  const Job job = job_of_files({nemo, "model.tensor_model_parallel_size=4 ++model.global_batch_size=128"});
  EXPECT_EQ(std::tuple(job.model().ffn, job.model().learned_positions, job.layout.tensor,
                       job.training.global_batch),
            std::tuple(3072, 2048, 4, 128));
}

TEST(Import, ReadsBridgesNestedModelItsRecipeAndItsAdapters) {
  const Job job =
      job_of_files({"_target_: a.ConfigContainer\nmodel:\n  seq_length: 4096\n  transformer: "
                    "{tensor_model_parallel_size: 4}\n"
                    "train: {global_batch_size: 64, micro_batch_size: 1}\nddp: {grad_reduce_in_fp32: false}\n"
                    "mixed_precision: bf16_mixed\npeft: {_target_: a.LoRA, dim: 16}\n"},
                   "model: llama3-8b");
  EXPECT_EQ(std::tuple(job.layout.tensor, job.training.lora_rank, job.training.software.gradient_precision),
            std::tuple(4, 16, GradientPrecision::fp32));
  EXPECT_THAT(total_parameters(job.model()), within(0.001, 8.03e9));
}

TEST(Import, ReadsTorchtitansOverridesOfEitherRelease) {
  const Job old = job_of_files({"[model]\nname = 'llama3'\nflavor = '8B'\n",
                                "--training.seq_len 32768 --parallelism.context_parallel_degree=4"});
  EXPECT_EQ(std::pair(old.training.sequence_length, old.layout.context), std::pair(32768, 4));
  const Job current =
      job_of_files({"--module llama3 --config llama3_70b --parallelism.tensor-parallel-degree 4"});
  EXPECT_EQ(current.choice().in_words(), "TP4 DP16, zero3, micro-batch 8, full recompute");
}

TEST(Import, RefusesWhatALogContradicts) {
  const auto checked = [](const std::string& model, std::optional<std::int64_t> gpus) {
    const TrainingLog log = log_of(
        "[titan] Building device mesh with parallelism: pp=1, dp_replicate=1, dp_shard=16, cp=1, tp=2, ep=1\n"
        "[titan] Model own size: 8,030,261,248 total parameters\n"
        "[titan] Trainer is initialized with local batch size 2, global batch size 32, sequence length "
        "8192\n");
    return refusal([&] {
      ImportedJob job = import_job({{log.arguments}, {}, gpus, yaml("model: " + model)});
      check_against_log(job, loaded_from(job.scenario).scenario);
    });
  };
  EXPECT_EQ(checked("llama3-8b", {}), "(accepted)");
  EXPECT_THAT(checked("llama3-70b", {}), HasSubstr("says that the model has 8.03B parameters"));
  EXPECT_THAT(checked("llama3-8b", 64), HasSubstr("32"));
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
    const LaunchTarget target{framework, any_among({Release::current, Release::toml})};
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
    if (const auto obstacle = find_obstacle(framework, job, {}, target.release);
        obstacle && obstacle->is_sure) {
      RC_ASSERT(contains(refusal([&] { as_launch_file(loaded, target); }), obstacle->key));
      return;
    }
    const Job again =
        loaded_from(
            import_job({{*read_launch_file(as_launch_file(loaded, target).text, "x")}, {}, 32, Tree::map({})})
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

// Each was refused by Megatron's own checks of its arguments, or by an assertion in its source.
TEST(Export, RefusesWhatMegatronWould) {
  const std::string experts = "model=qwen3-30b-a3b";
  const std::string overlap = "training.software.expert_overlap=true";
  for (const auto& [changes, key] : std::vector<std::pair<Sets, std::string>>{
           {{"training.optimizer=muon", "parallelism.sharding=zero3"}, "parallelism.sharding"},
           {{"training.offload=[activations]", "parallelism.pipeline=2"}, "parallelism.pipeline"},
           {{"training.offload=[activations]", "training.recompute=selective"}, "training.recompute"},
           {{"model={base: llama3-8b, learned_positions: 2048}"}, "training.sequence_length"},
           {{"training.software.cuda_graphs=layers", "training.recompute=full"}, "training.recompute"},
           {{experts, "parallelism.expert=8", "training.expert_routing=padded"},
            "training.software.dispatcher"},
           {{experts, "parallelism={expert: 8, pipeline: 2}", overlap}, "parallelism.virtual_stages"},
           {{experts, "parallelism.expert=8", overlap, "training.recompute=full"}, "training.recompute"},
           {{experts, "training.software.sequence_parallel=false"}, "parallelism.tensor"}})
    EXPECT_THAT(
        refusal([&, sets = changes] { as_launch_file(loaded_of(small_job, sets), {Framework::megatron}); }),
        HasSubstr(key + ": megatron"))
        << changes.back();
}

TEST(Export, WritesWhatMegatronNeedsBesideASetting) {
  const auto exported = [](const Sets& changes) {
    return as_launch_file(loaded_of(small_job, changes), {Framework::megatron});
  };
  EXPECT_THAT(exported({}).environment, testing::ElementsAre("CUDA_DEVICE_MAX_CONNECTIONS=1"));
  EXPECT_THAT(exported({"parallelism.tensor=1"}).environment, testing::IsEmpty());
  EXPECT_THAT(exported({"training.software=megatron-2026"}).text,
              HasSubstr("--no-check-for-nan-in-loss-and-grad"));
  EXPECT_THAT(exported({"training.software.sequence_parallel=false"}).text,
              testing::Not(HasSubstr("--tp-comm-overlap")));
  const LaunchFile graphs = exported({"training.software.cuda_graphs=layers"});
  EXPECT_THAT(graphs.text, HasSubstr("--cuda-graph-modules attn mlp\n"));
  EXPECT_THAT(graphs.warnings, testing::IsEmpty());
}

TEST(Export, ChangesOnlyWhatDiffersInTheUsersOwnFile) {
  struct Case {
    Framework framework;
    Release release;
    std::string base, kept, gone, change;
  };
  for (const Case& each : std::vector<Case>{
           {Framework::megatron, Release::current,
            "torchrun x.py --seq-length 4096 --micro-batch-size 1 --global-batch-size 64 --bf16 \\\n"
            "  --recompute-granularity full --recompute-method uniform --recompute-num-layers 1 --data-path "
            "'my set'\n",
            "--data-path 'my set'", "--recompute-num-layers", "training.recompute=selective"},
           {Framework::torchtitan, Release::toml,
            "[model]\nname = 'llama3'\nflavor = '8B'\n[optimizer]\nlr = 0.5\n[activation_checkpoint]\nmode = "
            "'full'\n",
            "lr = 0.5", "full", "training.recompute=none"},
           {Framework::torchtitan, Release::current,
            "--module llama3 --config llama3_8b --optimizer.lr 0.5 activation-checkpoint:full\n",
            "--optimizer.lr 0.5", ":full", "training.recompute=none"},
           {Framework::deepspeed, Release::current,
            R"({"train_batch_size": 64, "train_micro_batch_size_per_gpu": 1, "gradient_clipping": 0.5,
                "bf16": {"enabled": true}, "zero_optimization": {"stage": 2}})",
            R"("gradient_clipping": 0.5)", R"("stage": 2)", "parallelism.sharding=zero3"}}) {
    const Tree given = yaml("{model: llama3-8b, training: {sequence_length: 4096}}");
    const LoadedScenario wanted = loaded_from(with_assignments(
        import_job({{*read_launch_file(each.base, "x")}, {}, 64, given}).scenario, {each.change}));
    const std::string text = as_launch_file(wanted, {each.framework, each.release, {{each.base, "x"}}}).text;
    EXPECT_THAT(text, testing::AllOf(HasSubstr(each.kept), testing::Not(HasSubstr(each.gone))));
    EXPECT_EQ(job_of_files({text}, "model: llama3-8b").choice().in_words(),
              wanted.scenario.main().job.choice().in_words());
  }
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
