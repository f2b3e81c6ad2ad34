#include "sim/formats/launch/readers.hpp"

#include <re2/re2.h>
#include <toml++/toml.h>

#include <sstream>

#include "models/limits.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

/// Under the name that Megatron's log gives it.
void set_flag(Arguments& arguments, std::string_view flag, std::string_view value, const Location& place) {
  static const std::map<std::string, std::string> renamed{
      {"fp8_format", "fp8"},
      {"fp4_format", "fp4"},
      {"model_parallel_size", "tensor_model_parallel_size"},
      {"disable_bias_linear", "no_add_bias_linear"},
      {"no_overlap_p2p_communication", "no_overlap_p2p_comm"},
      {"no_position_embedding", "no_add_position_embedding"}};
  std::string name = canonical(flag.substr(2));
  if (renamed.contains(name)) name = renamed.at(name);
  const bool is_negation =
      name.starts_with("no_") && is_listed(lowercase(value.empty() ? "true" : value), "true yes");
  arguments.set(is_negation ? name.substr(3) : name,
                is_negation     ? "False"
                : value.empty() ? "True"
                                : value,
                place);
}

std::string as_words(const Tree& value) {
  // A class stands for its name, as in {_target_: torch.bfloat16}.
  if (const Tree* target = value.find("_target_")) return target->text;
  std::string text = value.kind == Tree::Kind::null ? "None" : value.text;
  for (const Tree& item : value.kind == Tree::Kind::list ? value.children : std::vector<Tree>())
    text += (text.empty() ? "" : item.kind == Tree::Kind::list ? "|" : " ") + as_words(item);
  return text;
}

void flatten(Arguments& arguments, const Tree& map, const std::string& prefix) {
  for (const Tree& child : map.children) {
    if (child.is_map()) flatten(arguments, child, prefix + child.key + ".");
    if (!child.is_map()) arguments.set(prefix + child.key, as_words(child), child.place.at());
  }
}

std::string as_words(const toml::node& value) {
  std::ostringstream text;
  if (const auto* list = value.as_array()) {
    for (const toml::node& item : *list) text << as_words(item) << ' ';
  } else if (const auto* string = value.as_string()) {
    text << string->get();
  } else {
    value.visit([&](const auto& other) { text << other; });
  }
  return text.str();
}

void flatten(Arguments& arguments, const toml::table& table, const std::string& prefix) {
  for (const auto& [key, value] : table) {
    const std::string name = prefix + std::string(key.str());
    if (value.is_table()) flatten(arguments, *value.as_table(), name + ".");
    if (!value.is_table())
      arguments.set(name, as_words(value),
                    Location{arguments.file, static_cast<int>(value.source().begin.line)});
  }
}

const Tree* map_of_flags(const Tree& tree) {
  for (const Tree& child : tree.children) {
    if (child.key.starts_with("--")) return &tree;
  }
  for (const Tree& child : tree.children) {
    if (const Tree* found = map_of_flags(child)) return found;
  }
  return nullptr;
}

}  // namespace

/// Megatron's flags, with or without the command that starts them.
static Arguments read_flags(std::string_view text, const std::string& file) {
  static const RE2 token(R"re(\s*((?:'[^']*'|"[^"]*"|\\\S|[^\s'"\\])+|\\))re");
  static const RE2 quoting(R"re('([^']*)'|"([^"]*)"|\\(.?))re");
  const std::string whole(text);
  if (RE2::PartialMatch(whole, R"(^\s*#!)") ||
      (RE2::PartialMatch(whole, R"((?m)^\s*(export\s+|local\s+)?\w+\+?=)") &&
       RE2::PartialMatch(whole, R"((?m)^[^#\n]*(\$|`|=\())")))
    throw InputError(
        "{}: is a shell script, which trainsim never runs or interprets. Import the job's log, which lists "
        "its arguments; or put `echo` "
        "before the script's launch command, run it, and save the flags that it prints.",
        file);
  Arguments arguments{Framework::megatron, file};
  std::string flag;
  std::string value;
  Location place;
  const auto finish_flag = [&] {
    if (!flag.empty()) set_flag(arguments, flag, trim(value), place);
  };
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    arguments.carry(line);
    re2::StringPiece rest(line.data(), line.size());
    std::string written;
    while (RE2::Consume(&rest, token, &written) && !written.starts_with('#')) {
      const std::string word = replaced(written, quoting, R"(\1\2\3)");
      if (!word.starts_with("--")) {
        value += " " + word;
        continue;
      }
      finish_flag();
      const std::size_t equals = std::min(word.find('='), word.size());
      std::tie(flag, value, place) = std::tuple(
          word.substr(0, equals), word.substr(std::min(equals + 1, word.size())), Location{file, number});
    }
    if (!written.starts_with('#') && !trim({rest.data(), rest.size()}).empty())
      throw InputError(Location{file, number}, "a quote is not closed on this line. Close it, or remove it.");
  }
  finish_flag();
  return arguments;
}

static Arguments read_flag_map(const Tree& flags, const std::string& file) {
  Arguments arguments{Framework::megatron, file};
  for (const Tree& flag : flags.children) {
    if (flag.key.starts_with("--") && lowercase(flag.text) != "false")
      set_flag(arguments, flag.key, flag.kind == Tree::Kind::null ? "" : as_words(flag), flag.place.at());
  }
  return arguments;
}

Arguments read_bridge(const Tree& config, const std::string& file) {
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
  const Tree* target = config.find("_target_");
  const bool is_whole =
      (target != nullptr && target->text.ends_with("ConfigContainer")) || config.find("trainer") != nullptr;
  Arguments arguments{Framework::megatron, file,
                      is_whole ? Arguments::Absence::usual : Arguments::Absence::unknown, is_whole};
  const auto take = [&](const Tree& value, const std::string& name) {
    const std::string text = as_words(value);
    const Location place = value.place.at();
    const auto set_if = [&](const char* other, bool is_on) {
      arguments.set(other, is_on ? "True" : "False", place);
    };
    if (name == "share_embeddings_and_output_weights")
      return set_if("untie_embeddings_and_output_weights", lowercase(text) != "true");
    // NeMo names the format whether or not `fp8` turns it on.
    if (is_listed(name, "fp8_hybrid fp8_e4m3")) return;
    if (name == "activation") return set_if("swiglu", text.ends_with("glu"));
    if (name == "name") return set_if("use_distributed_optimizer", contains(text, "distributed"));
    if (name == "grad_sync_dtype") return set_if("accumulate_allreduce_grads_in_fp32", contains(text, "32"));
    if (name == "precision") return set_if(contains(text, "bf16") ? "bf16" : "fp16", contains(text, "16"));
    if (name == "num_query_groups") set_if("group_query_attention", true);
    arguments.set(renamed.contains(name) ? renamed.at(name) : name, text, place);
  };
  // A later section wins, unless it leaves the value open.
  for (const char* path : {"trainer", "model", "model.optim", "optimizer", "ddp", "dist", "train",
                           "checkpoint", "comm_overlap", "mixed_precision"}) {
    const Tree* section = config.at_path(path);
    for (const Tree& value :
         section != nullptr && section->is_map() ? section->children : std::vector<Tree>()) {
      const std::string name = canonical(value.key);
      const bool is_left_open =
          value.kind == Tree::Kind::null && arguments.values.contains(name) && !is_listed(name, "fp8 fp4");
      if (!is_left_open && (name != "name" || std::string_view(path) == "model.optim")) take(value, name);
    }
  }
  for (const char* path : {"dataset.seq_length", "dataset.sequence_length"}) {
    if (const Tree* length = config.at_path(path)) take(*length, "seq_length");
  }
  if (const Tree* recipe = config.find("mixed_precision"); recipe != nullptr && recipe->is_scalar()) {
    const std::string name = lowercase(recipe->text);
    const auto set = [&](const char* other, std::string_view text) {
      arguments.set(other, text, recipe->place.at());
    };
    set(name.starts_with("fp16") ? "fp16" : "bf16", "True");
    set(name.starts_with("fp16") ? "bf16" : "fp16", "False");
    set("fp8", contains(name, "fp8") ? "hybrid" : "None");
    set("fp4", contains(name, "fp4") ? "e2m1" : "None");
    set("fp8_recipe", contains(name, "mxfp8")        ? "mxfp8"
                      : contains(name, "subchannel") ? "blockwise"
                                                     : "tensorwise");
  }
  return arguments;
}

static Arguments read_titan_toml(std::string_view text, const std::string& file) {
  Arguments arguments{Framework::torchtitan, file};
  // The parser descends once for each dot of a key.
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_line(rest);
    arguments.carry(line);
    if (const std::string_view key = line.substr(0, line.find_first_of("=#"));
        std::ranges::count(key, '.') > limits::nesting)
      throw InputError("{}: nesting is past the limit of {} levels. Check the key {}.", file, limits::nesting,
                       in_quotes(key));
  }
  try {
    flatten(arguments, toml::parse(text), "");
  } catch (const toml::parse_error& error) {
    throw InputError(Location{file, static_cast<int>(error.source().begin.line)},
                     "this is not valid TOML ({}). Check the quotes and brackets.",
                     printable(error.description()));
  }
  return arguments;
}

static Arguments read_deepspeed(const Tree& config, const std::string& file) {
  Arguments arguments{Framework::deepspeed, file};
  Tree own = config;
  own.erase("trainsim");
  flatten(arguments, own, "");
  if (const Tree* carried = config.find("trainsim")) {
    for (const Tree& assignment : carried->children) arguments.carried.push_back(assignment.text);
  }
  return arguments;
}

std::optional<Arguments> read_launch_file(std::string_view text, const std::string& file) {
  const std::string lower = lowercase(text);
  const auto has = [&](const char* pattern) { return RE2::PartialMatch(lower, pattern); };
  const auto as_tree = [&] { return parse_yaml(text, Place::in({file}).source); };
  refuse_other_frameworks(lower, file);
  if (has(R"((?m)^\s*\[\s*(job|model|training|parallelism|activation_checkpoint)\s*\])"))
    return read_titan_toml(text, file);
  if (has(R"(^(\s*(//|#).*\n)*\s*\{)") &&
      has(R"re("(train_batch_size|train_micro_batch_size_per_gpu|zero_optimization|gradient_accumulation_steps)")re")) {
    // DeepSpeed allows comments, which YAML spells differently.
    std::string commented(text);
    RE2::GlobalReplace(&commented, R"((?m)(^|\s)//)", R"(\1#)");
    return read_deepspeed(parse_yaml(commented, Place::in({file}).source), file);
  }
  if (has(R"re((?m)^\s*["']?--[\w-]+["']?\s*:)re")) {
    const Tree tree = as_tree();
    if (const Tree* flags = map_of_flags(tree)) return read_flag_map(*flags, file);
  }
  if (has(R"(--(num-layers|hidden-size|seq-length|micro-batch-size|global-batch-size|\w+-model-parallel-size)\b)") ||
      has(R"(^\s*#!)"))
    return read_flags(text, file);
  if (has(R"((?m)^\s*(model|train):)") &&
      has(R"((?m)^\s+(\w+_model_parallel_size|\w+_batch_size|num_layers|train_iters):)")) {
    const Tree tree = as_tree();
    const Arguments arguments = read_bridge(tree, file);
    refuse_unread_layout(tree, arguments);
    return arguments;
  }
  return std::nullopt;
}

}  // namespace trainsim
