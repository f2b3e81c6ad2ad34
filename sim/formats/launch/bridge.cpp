#include "sim/formats/launch/readers.hpp"
#include "sim/text/text.hpp"

// The YAML of Megatron-Bridge and of NeMo, under the names of Megatron's log.

namespace trainsim {
namespace {

/// A later one wins, unless it leaves the value open.
constexpr std::array read_sections{
    "trainer", "model", "model.transformer", "model.optim",  "optimizer",      "ddp",
    "dist",    "train", "checkpoint",        "comm_overlap", "mixed_precision"};
/// They affect neither speed nor memory.
constexpr const char* harmless_sections =
    "_target_ name defaults hydra run exp_manager restore_from_path env_vars rng rerun_state_machine "
    "validation scheduler dataset "
    "data logger tokenizer ft straggler nvrx_straggler profiling tensor_inspect inprocess_restart peft";

void take(Arguments& arguments, const Tree& value, const std::string& name) {
  static const std::map<std::string, std::string> renamed{
      {"gated_linear_unit", "swiglu"},
      {"num_moe_experts", "num_experts"},
      {"grad_reduce_in_fp32", "accumulate_allreduce_grads_in_fp32"},
      {"sequence_length", "seq_length"},
      {"use_custom_fsdp", "use_megatron_fsdp"},
      // NeMo 1's.
      {"encoder_seq_length", "seq_length"},
      {"bias", "add_bias_linear"},
      {"max_steps", "train_iters"},
      {"num_nodes", "nnodes"},
      {"devices", "nproc_per_node"},
      {"activations_checkpoint_granularity", "recompute_granularity"},
      {"activations_checkpoint_method", "recompute_method"},
      {"activations_checkpoint_num_layers", "recompute_num_layers"},
      {"ub_tp_comm_overlap", "tp_comm_overlap"},
      {"overlap_grad_sync", "overlap_grad_reduce"},
      {"overlap_param_sync", "overlap_param_gather"},
      {"fsdp", "use_torch_fsdp2"},
      {"use_flash_attention", "use_flash_attn"},
      {"override_vocab_size", "vocab_size"}};
  const std::string text = as_words(value);
  const Location place = value.place.at();
  const auto set_if = [&](const char* other, bool is_on) {
    arguments.set(other, is_on ? "True" : "False", place);
  };
  if (name == "share_embeddings_and_output_weights")
    return set_if("untie_embeddings_and_output_weights", lowercase(text) != "true");
  // NeMo names the format whether or not `fp8` turns it on.
  if (is_listed(name, "fp8_hybrid fp8_e4m3 _target_ transformer optim peft transformer_engine mcore_gpt"))
    return;
  if (name == "activation") return set_if("swiglu", text.ends_with("glu"));
  if (name == "name") return set_if("use_distributed_optimizer", contains(text, "distributed"));
  if (name == "grad_sync_dtype") return set_if("accumulate_allreduce_grads_in_fp32", contains(text, "32"));
  if (name == "precision") return set_if(contains(text, "bf16") ? "bf16" : "fp16", contains(text, "16"));
  if (name == "num_query_groups") set_if("group_query_attention", true);
  // Only Megatron's own script needs a flag for the worker.
  if (name == "async_save" && !arguments.values.contains("use_persistent_ckpt_worker"))
    set_if("use_persistent_ckpt_worker", true);
  arguments.set(renamed.contains(name) ? renamed.at(name) : name, text, place);
}

/// A named recipe overrides what the other sections say.
void take_recipe(Arguments& arguments, const Tree& recipe) {
  const std::string name = lowercase(recipe.text);
  const auto set = [&](const char* other, std::string_view text) {
    arguments.set(other, text, recipe.place.at());
  };
  const bool is_fp16 = contains(name, "fp16");
  if (!is_fp16 && !contains(name, "bf16"))
    throw InputError(recipe.place.at("mixed_precision"),
                     "{} is not a recipe of Megatron-Bridge, such as bf16_mixed.", in_quotes(recipe.text));
  const bool has_fp8 = contains(name, "fp8");
  const bool scales_blocks = contains(name, "subchannel") || name.starts_with("nanov2");
  set("fp16", is_fp16 ? "True" : "False");
  set("bf16", is_fp16 ? "False" : "True");
  set("accumulate_allreduce_grads_in_fp32", is_fp16 ? "False" : "True");
  set("fp8", has_fp8 ? "hybrid" : "None");
  set("fp4", contains(name, "fp4") ? "e2m1" : "None");
  if (!has_fp8) return;
  set("fp8_recipe", contains(name, "mxfp8") ? "mxfp8" : scales_blocks ? "blockwise" : "tensorwise");
  set("fp8_param_gather", contains(name, "subchannel") ? "False" : "True");
  set("first_last_layers_bf16", contains(name, "current_scaling") ? "True" : "False");
}

void take_adapters(Arguments& arguments, const Tree& config) {
  constexpr const char* usual_rank = "32";
  const Tree* bridges = config.find("peft");
  const Tree* scheme = bridges != nullptr ? bridges : config.at_path("model.peft.peft_scheme");
  if (scheme == nullptr || lowercase(scheme->text) == "none") return;
  const std::string kind = lowercase(as_words(*scheme));
  const Tree* rank =
      bridges != nullptr ? bridges->find("dim") : config.at_path("model.peft.lora_tuning.adapter_dim");
  const bool is_low_rank =
      contains(kind, "lora") || contains(kind, "dora") || (kind.empty() && rank != nullptr);
  arguments.set(is_low_rank ? "lora_rank" : "peft", rank != nullptr ? rank->text : usual_rank,
                (rank != nullptr ? rank : scheme)->place.at());
}

}  // namespace

std::string as_words(const Tree& value) {
  // A class stands for its name, as in {_target_: torch.bfloat16}.
  if (const Tree* target = value.find("_target_")) return target->text;
  std::string text = value.kind == Tree::Kind::null ? "None" : value.text;
  for (const Tree& item : value.kind == Tree::Kind::list ? value.children : std::vector<Tree>())
    text += (text.empty() ? "" : item.kind == Tree::Kind::list ? "|" : " ") + as_words(item);
  return text;
}

Arguments read_bridge(const Tree& written, const std::string& file) {
  const Tree config = with_references_resolved(written);
  const Tree* target = config.find("_target_");
  const bool is_container = target != nullptr && target->text.ends_with("ConfigContainer");
  const bool is_whole = is_container || config.find("trainer") != nullptr;
  Arguments arguments{Framework::megatron, file,
                      is_whole ? Arguments::Absence::usual : Arguments::Absence::unknown, is_whole};
  arguments.is_yaml = true;
  const auto says = [&](const char* path, const char* word) {
    return config.at_path(path) != nullptr && lowercase(config.at_path(path)->text) == word;
  };
  const bool is_old_nemo = says("model.transformer_engine", "false") && !says("model.mcore_gpt", "true");
  if (is_whole && !is_old_nemo) arguments.set("transformer_impl", "transformer_engine", config.place.at());
  for (const char* path : read_sections) {
    const Tree* section = config.at_path(path);
    for (const Tree& value :
         section != nullptr && section->is_map() ? section->children : std::vector<Tree>()) {
      const std::string name = canonical(value.key);
      const bool is_left_open =
          value.kind == Tree::Kind::null && arguments.values.contains(name) && !is_listed(name, "fp8 fp4");
      if (!is_left_open && (name != "name" || std::string_view(path) == "model.optim"))
        take(arguments, value, name);
    }
  }
  for (const char* path : {"dataset.seq_length", "dataset.sequence_length"}) {
    if (const Tree* length = config.at_path(path)) take(arguments, *length, "seq_length");
  }
  if (const Tree* recipe = config.find("mixed_precision"); recipe != nullptr && recipe->is_scalar())
    take_recipe(arguments, *recipe);
  take_adapters(arguments, config);
  for (const Tree& section : config.children) {
    const std::string name = canonical(section.key);
    const bool is_read = std::ranges::count(read_sections, name) > 0;
    if (section.is_map() && !is_read && !is_listed(name, harmless_sections))
      arguments.values["the section " + name] = {"True", section.place.at(), !is_container};
  }
  return arguments;
}

}  // namespace trainsim
