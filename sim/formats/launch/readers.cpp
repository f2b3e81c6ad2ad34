#include "sim/formats/launch/readers.hpp"

#include <re2/re2.h>
#include <toml++/toml.h>

#include <sstream>

#include "models/limits.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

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

std::optional<std::pair<Framework, Form>> kind_of_launch_file(std::string_view text,
                                                              const std::string& file) {
  struct Mark {
    Framework framework;
    Form form;
    const char* pattern;
    const char* also = "";
  };
  // Each is known by what only it has. The first that matches counts.
  static constexpr std::array marks{
      Mark{Framework::torchtitan, Form::toml,
           R"((?m)^\s*\[\s*(job|model|training|parallelism|activation_checkpoint)\s*\])"},
      Mark{
          Framework::deepspeed, Form::json, R"(^(\s*(//|#).*\n)*\s*\{)",
          R"re("(train_batch_size|train_micro_batch_size_per_gpu|zero_optimization|gradient_accumulation_steps)")re"},
      Mark{Framework::megatron, Form::yaml, R"re((?m)^\s*["']?--[\w-]+["']?\s*:)re"},
      Mark{
          Framework::torchtitan, Form::flags,
          R"(--(training\.(seq|local|global|num.tokens|max.context|steps)|parallelism\.\w|activation.checkpoint\.\w)|--module[ =]\S+\s[\s\\]*--config[ =])"},
      Mark{
          Framework::megatron, Form::flags,
          R"(--(num-layers|hidden-size|seq-length|micro-batch-size|global-batch-size|\w+-model-parallel-size)\b|^\s*#!)"},
      Mark{Framework::megatron, Form::yaml, R"((?m)^\s*(model|train):)",
           R"((?m)(^\s+|[{,]\s*)(\w+_model_parallel_size|\w+_batch_size|num_layers|train_iters):)"},
      Mark{
          Framework::megatron, Form::flags,
          R"((^|[\s+'"])(model|train)\.(transformer\.)?(\w+_parallel_size|\w+_batch_size|num_layers|\w*seq_length)=)"}};
  const std::string lower = lowercase(text);
  refuse_other_frameworks(lower, file);
  for (const Mark& mark : marks) {
    if (RE2::PartialMatch(lower, mark.pattern) && RE2::PartialMatch(lower, mark.also))
      return std::pair(mark.framework, mark.form);
  }
  return std::nullopt;
}

std::optional<Arguments> read_launch_file(std::string_view text, const std::string& file) {
  const auto kind = kind_of_launch_file(text, file);
  if (!kind) return std::nullopt;
  const auto [framework, form] = *kind;
  if (form == Form::toml) return read_titan_toml(text, file);
  if (form == Form::json) {
    // DeepSpeed allows comments, which YAML spells differently.
    std::string commented(text);
    RE2::GlobalReplace(&commented, R"((?m)(^|\s)//)", R"(\1#)");
    return read_deepspeed(parse_yaml(commented, Place::in({file}).source), file);
  }
  if (form == Form::flags) {
    Arguments arguments = read_flags(flags_in(text, file), framework, file);
    while (!text.empty()) arguments.carry(take_line(text));
    return arguments;
  }
  const Tree tree = parse_yaml(text, Place::in({file}).source);
  if (const Tree* flags = map_of_flags(tree)) return read_flag_map(*flags, file);
  const Arguments arguments = read_bridge(tree, file);
  refuse_unread_layout(tree, arguments);
  return arguments;
}

}  // namespace trainsim
