#include "sim/formats/launch/table.hpp"
#include "sim/text/text.hpp"

// torchtitan since 0.2: a job is a function of its registry, and overrides on the command line.

namespace trainsim {
namespace {

/// What a function of the registry sets, where that is not the default.
struct Registered {
  const char* module;
  const char* config;
  const char* flavour;
  const char* settings;
};

constexpr std::array registry{
    Registered{"llama3", "llama3_8b", "8B", "context=8192 tokens=8192 steps=1000"},
    Registered{"llama3", "llama3_8b_mxfp8", "8B",
               "context=8192 tokens=8192 steps=1000 compile=True converters=mx"},
    Registered{"llama3", "llama3_70b", "70B", "context=8192 tokens=65536 steps=1000 tensor=8 policy=full"},
    Registered{"llama3", "llama3_405b", "405B",
               "context=8192 tokens=16384 steps=3000 tensor=8 policy=full compile=True async=True "
               "converters=float8"},
    Registered{"qwen3", "qwen3_14b", "14B", "context=4096 tokens=16384 steps=3000 policy=full"},
    Registered{"qwen3", "qwen3_32b", "32B", "context=4096 tokens=8192 steps=3000 policy=full"},
    Registered{"qwen3", "qwen3_30b_a3b", "30B-A3B", "context=4096 tokens=8192 steps=3000 policy=full"},
    Registered{"deepseek_v3", "deepseek_v3_671b", "671B",
               "context=4096 tokens=16384 expert=2 schedule=Interleaved1F1B no_graphs=True compile=True "
               "components=loss"},
    Registered{"deepseek_v3", "deepseek_v3_671b_float8", "671B",
               "context=4096 tokens=16384 expert=2 schedule=Interleaved1F1B no_graphs=True compile=True "
               "components=loss "
               "converters=float8,grouped_mm"}};

constexpr const char* context_length = "training.max_context_length";
constexpr const char* micro_batch_tokens = "training.num_tokens_per_microbatch_per_dp_rank";
constexpr const char* step_tokens = "training.num_tokens_per_train_step";
constexpr const char* recompute_policy = "activation_checkpoint.policy";
constexpr const char* async_tensor = "compile.enable_async_tensor_parallel";

const std::map<std::string_view, const char*> registered_names{
    {"context", context_length},
    {"tokens", micro_batch_tokens},
    {"steps", "training.steps"},
    {"tensor", "parallelism.tensor_parallel_degree"},
    {"expert", "parallelism.expert_parallel_degree"},
    {"schedule", "parallelism.pipeline_parallel_schedule"},
    {"policy", recompute_policy},
    {"compile", "compile.enable"},
    {"components", "compile.components"},
    {"async", async_tensor},
    {"no_graphs", "training.disable_cuda_graphs"},
    {"converters", "model.converters"}};

void add_registered(Arguments& arguments) {
  Said said(arguments);
  const std::string config = *said.word("config");
  const auto* const found =
      std::ranges::find_if(registry, [&](const Registered& each) { return config == each.config; });
  if (found == registry.end()) {
    // It is Python of the user's own, so whatever is not overridden is unknown.
    arguments.absence = Arguments::Absence::unknown;
    return;
  }
  const Location place = arguments.values.at("config").place;
  arguments.values.try_emplace("model.name", Arguments::Value{found->module, place});
  arguments.values.try_emplace("model.flavor", Arguments::Value{found->flavour, place});
  const std::string settings = fmt::format("{} policy=selective no_graphs=False", found->settings);
  for (const std::string_view setting : words_of(settings)) {
    const std::vector<std::string_view> parts = split(setting, '=');
    arguments.values.try_emplace(registered_names.at(parts.front()),
                                 Arguments::Value{std::string(parts.back()), place});
  }
}

/// Batches were in sequences, and a pipeline's local batch was all of its micro-batches.
void count_in_sequences(Arguments& arguments) {
  Said said(arguments);
  const std::optional<std::int64_t> length = said.count("training.seq_len");
  if (length <= 0) return;
  const auto sequences_in = [&](const char* name) {
    if (*said.count(name) % *length != 0)
      said.fail(name, fmt::format("is not a whole number of sequences of {} tokens, which trainsim needs.",
                                  *length));
    return static_cast<double>(*said.count(name)) / static_cast<double>(*length);
  };
  const auto replace = [&](const char* name, const char* old_name, double number) {
    arguments.set(old_name, fmt::format("{:.0f}", number), arguments.values.at(name).place);
  };
  if (said.count(step_tokens) > 0)
    replace(step_tokens, "training.global_batch_size", sequences_in(step_tokens));
  if (said.count(micro_batch_tokens) > 0) {
    const bool has_pipeline = said.count("parallelism.pipeline_parallel_degree") > 1;
    const auto in_a_round =
        static_cast<double>(has_pipeline ? said.count("parallelism.num_pp_microbatches").value_or(1) : 1);
    replace(micro_batch_tokens, "parallelism.pipeline_parallel_microbatch_size",
            sequences_in(micro_batch_tokens));
    replace(micro_batch_tokens, "training.local_batch_size", sequences_in(micro_batch_tokens) * in_a_round);
    if (!has_pipeline) arguments.values.erase("parallelism.pipeline_parallel_microbatch_size");
  }
  for (const char* name : {step_tokens, micro_batch_tokens, "parallelism.num_pp_microbatches"})
    arguments.values.erase(name);
}

}  // namespace

Arguments under_the_names_of_toml(Arguments titans) {
  if (Said(titans).word("config")) add_registered(titans);
  // Releases between the two took the registry's jobs with the old names.
  if (titans.values.contains("training.local_batch_size")) titans.values.erase(micro_batch_tokens);
  for (const auto& [name, old_name] : {std::pair{context_length, "training.seq_len"},
                                       {async_tensor, "parallelism.enable_async_tensor_parallel"},
                                       {recompute_policy, "activation_checkpoint.mode"}}) {
    const auto given = titans.values.extract(name);
    if (given.empty() || titans.values.contains(old_name)) continue;
    titans.values[old_name] = given.mapped();
    if (std::string_view(name) != recompute_policy) continue;
    titans.values.try_emplace("activation_checkpoint.selective_ac_option",
                              Arguments::Value{"op", given.mapped().place});
    if (given.mapped().text != "selective") titans.values.erase("activation_checkpoint.selective_ac_option");
  }
  count_in_sequences(titans);
  return titans;
}

std::vector<Written::Entry> under_current_names(const Written& titans) {
  const auto text_of = [&](std::string_view name) {
    const auto found = std::ranges::find(titans.values, name, &Written::Entry::first);
    return found == titans.values.end() ? "" : std::get<std::string>(found->second);
  };
  const Job& job = titans.job;
  const Training& training = job.training;
  const bool wants_fp8 = training.precision == Precision::fp8;
  const Registered* base = nullptr;
  for (const Registered& each : registry) {
    const bool is_its_model = text_of("model.name") == each.module && text_of("model.flavor") == each.flavour;
    if (is_its_model && (base == nullptr || contains(each.settings, "converters") == wants_fp8)) base = &each;
  }
  std::vector<Written::Entry> values;
  if (base != nullptr)
    values = {{"module", std::string(base->module)}, {"config", std::string(base->config)}};
  const std::int64_t length = training.sequence_length;
  values.emplace_back(context_length, length);
  values.emplace_back(micro_batch_tokens, training.micro_batch * length);
  values.emplace_back(step_tokens, training.global_batch * length);
  if (job.layout.pipeline > 1)
    values.emplace_back("parallelism.num_pp_microbatches", std::int64_t{job.micro_batches()});
  for (const auto& entry : titans.values) {
    const std::string& name = entry.first;
    const bool is_gone =
        name.starts_with("model.") || name.starts_with("quantize.") ||
        name.starts_with("activation_checkpoint.") ||
        is_listed(name,
                  "training.seq_len training.local_batch_size training.global_batch_size compile.enable "
                  "parallelism.pipeline_parallel_microbatch_size parallelism.expert_tensor_parallel_degree "
                  "parallelism.context_parallel_rotate_method parallelism.expert_parallel_comm_backend "
                  "parallelism.enable_async_tensor_parallel");
    if (!is_gone) values.push_back(entry);
  }
  // The registry's own value of each of these may be either.
  const Software& software = titans.software;
  values.emplace_back("compile.enable", software.compiled);
  if (software.compiled) values.emplace_back("compile.components", std::string("model,loss"));
  values.emplace_back(async_tensor, software.compiled && software.tensor_overlap && job.layout.tensor > 1);
  values.emplace_back("training.disable_cuda_graphs",
                      !software.captures_step() || job.layout.pipeline * job.layout.expert > 1);
  if (job.layout.tensor > 1 && !software.sequence_parallel)
    values.emplace_back("parallelism.enable_sequence_parallel", false);
  values.emplace_back(recompute_policy, text_of("activation_checkpoint.mode"));
  return values;
}

}  // namespace trainsim
