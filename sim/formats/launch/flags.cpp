#include <re2/re2.h>

#include "sim/formats/launch/readers.hpp"
#include "sim/text/text.hpp"

// Settings on a command line.

namespace trainsim {
namespace {

/// Under the name that Megatron's log gives it.
void set_flag(Arguments& arguments, std::string_view flag, std::string_view value, const Location& place) {
  static const std::map<std::string, std::string> renamed{
      {"fp8_format", "fp8"},
      {"fp4_format", "fp4"},
      {"num_nodes", "nnodes"},
      {"num_gpus", "nproc_per_node"},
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

struct Word {
  std::string text;  ///< Without its quotes.
  int line;
  std::size_t begin, end;
};

std::vector<Word> shell_words(std::string_view text, const std::string& file) {
  static const RE2 token(R"re(\s*((?:'[^']*'|"[^"]*"|\\\S|[^\s'"\\])+|\\))re");
  static const RE2 quoting(R"re('([^']*)'|"([^"]*)"|\\(.?))re");
  std::vector<Word> words;
  std::string_view lines = text;
  for (int number = 1; !lines.empty(); ++number) {
    const std::string_view line = take_line(lines);
    re2::StringPiece rest(line.data(), line.size());
    std::string written;
    while (RE2::Consume(&rest, token, &written) && !written.starts_with('#')) {
      const auto end = static_cast<std::size_t>(rest.data() - text.data());
      if (written != "\\")
        words.push_back({replaced(written, quoting, R"(\1\2\3)"), number, end - written.size(), end});
    }
    if (!written.starts_with('#') && !trim({rest.data(), rest.size()}).empty())
      throw InputError(Location{file, number}, "a quote is not closed on this line. Close it, or remove it.");
  }
  return words;
}

void refuse_a_script(const std::string& text, const std::string& file) {
  if (RE2::PartialMatch(text, R"(^\s*#!)") ||
      (RE2::PartialMatch(text, R"((?m)^\s*(export\s+|local\s+)?\w+\+?=)") &&
       RE2::PartialMatch(text, R"((?m)^[^#\n]*(\$|`|=\())")))
    throw InputError(
        "{}: is a shell script, which trainsim never runs or interprets. Import the job's log, which lists "
        "its "
        "arguments; or put `echo` before the script's launch command, run it, and save the flags that it "
        "prints.",
        file);
}

/// What would otherwise be read as another job than the one that ran.
void refuse_a_stray_word(const Word& word, std::string_view text, bool follows_flags,
                         const std::string& file) {
  static const RE2 damaged_flag(R"((?:-?[–—−]-?\w[\w.-]*|-[a-z]{3,}[._-][\w.-]+)(?:=.*)?)");
  static const RE2 launcher(R"((?:.*/)?(?:torchrun|python[\d.]*|deepspeed|srun|mpirun))");
  static const RE2 encoder(R"((?:.*/)?pretrain_(bert|t5)\.py)");
  const Location place{file, word.line};
  if (RE2::FullMatch(word.text, damaged_flag))
    throw InputError(place, "{} looks like a flag whose dashes were damaged. Start it with two hyphens.",
                     in_quotes(word.text));
  if (RE2::FullMatch(word.text, encoder))
    throw InputError(
        place, "{} trains an encoder, which is not modelled. Time it, and give it as a measured workload.",
        in_quotes(word.text));
  if (!follows_flags || !RE2::FullMatch(word.text, launcher)) return;
  const std::size_t before = text.find_last_not_of(" \t\r\n", word.begin - 1);
  const bool starts_line = contains(text.substr(before, word.begin - before), "\n") && text[before] != '\\';
  if (starts_line || contains("&;", text.substr(before, 1)))
    throw InputError(place, "a second command starts here. Keep only the one that launches the job.");
}

/// torchtitan's are under a table, and are negated by a "no-" before their last name.
void set_titan_flag(Arguments& arguments, const Flag& flag) {
  static const RE2 negation(R"(\.no_)");
  const std::string name = canonical(flag.name.substr(flag.name.starts_with("--") ? 2 : 0));
  const Location place{arguments.file, flag.line};
  if (name.starts_with("activation_checkpoint:"))
    return arguments.set("activation_checkpoint.policy", name.substr(name.find(':') + 1), place);
  const std::string plain = replaced(name, negation, ".");
  arguments.set(plain, plain != name ? "False" : flag.value.empty() ? "True" : flag.value, place);
}

}  // namespace

std::vector<Flag> flags_in(std::string_view text, const std::string& file) {
  static const RE2 stands_alone(
      R"(activation[-_]checkpoint:[\w-]+|\+{0,2}[a-z_]\w*(\.\w+)+=.*|\+{0,2}mixed_precision=.*)");
  static const RE2 shell_operator(R"(^\d?[<>&;])");
  refuse_a_script(std::string(text), file);
  std::vector<Flag> flags;
  bool takes_values = false;
  for (const Word& word : shell_words(text, file)) {
    const std::string written(text.substr(word.begin, word.end - word.begin));
    // What follows a pipe is another program's.
    if (written.starts_with('|') && !flags.empty()) break;
    refuse_a_stray_word(word, text, !flags.empty(), file);
    if (RE2::PartialMatch(written, shell_operator)) {
      takes_values = false;
    } else if (word.text.starts_with("--") || RE2::FullMatch(word.text, stands_alone)) {
      const std::size_t equals = std::min(word.text.find('='), word.text.size());
      flags.push_back({word.text.substr(0, equals), word.text.substr(std::min(equals + 1, word.text.size())),
                       word.line, word.begin, word.end});
      takes_values = word.text.starts_with("--");
    } else if (takes_values && !word.text.ends_with(".py")) {
      flags.back().value += (flags.back().value.empty() ? "" : " ") + word.text;
      flags.back().end = word.end;
    } else {
      takes_values = false;
    }
  }
  return flags;
}

Arguments read_flags(std::span<const Flag> flags, Framework framework, const std::string& file) {
  Arguments arguments{framework, file};
  Tree overrides = Tree::map(Place::in({file}));
  for (const Flag& flag : flags) {
    if (framework == Framework::torchtitan) {
      set_titan_flag(arguments, flag);
    } else if (flag.name.starts_with("--")) {
      set_flag(arguments, flag.name, flag.value, {file, flag.line});
    } else {
      overrides.set(flag.name.substr(flag.name.find_first_not_of('+')),
                    Tree::scalar(flag.value, {overrides.place.source, flag.line}));
    }
  }
  // The rest is in that file.
  if (arguments.values.contains("job.config_file")) arguments.absence = Arguments::Absence::unknown;
  if (overrides.children.empty()) return arguments;
  // Hydra's overrides change a configuration that is elsewhere.
  Arguments changed = read_bridge(overrides, file);
  changed.absence = Arguments::Absence::unknown;
  changed.is_dump = false;
  changed.values.merge(arguments.values);
  return changed;
}

Arguments read_flag_map(const Tree& flags, const std::string& file) {
  Arguments arguments{Framework::megatron, file};
  for (const Tree& flag : flags.children) {
    if (flag.key.starts_with("--") && lowercase(flag.text) != "false")
      set_flag(arguments, flag.key, flag.kind == Tree::Kind::null ? "" : as_words(flag), flag.place.at());
  }
  return arguments;
}

}  // namespace trainsim
