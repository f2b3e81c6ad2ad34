#include <CLI/CLI.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "sim/keys/catalog.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

/// Each ends in an equals sign, or in a dot where a name of the user's own comes next.
static std::string key_words(FileKind kind) {
  std::set<std::string> words;
  for (const auto& [path, facts] : keys_of(kind)) {
    if (contains(path, any_item) || path.ends_with("base")) continue;
    const std::size_t name = path.find(any_name);
    words.insert(name == std::string::npos ? path + "=" : path.substr(0, name));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

/// The keys under a name of the user's own, as in work.pretrain.gpus. The shell fills the name in.
static std::string named_key_words(FileKind kind) {
  std::string words;
  for (const auto& [path, facts] : keys_of(kind)) {
    if (!contains(path, any_item) && std::ranges::count(path, '*') == 1 && split(path, '.')[1] == any_name)
      words += boost::replace_first_copy(path, "*", "${name}") + "= ";
  }
  return words;
}

/// Each command with its long options.
static std::map<std::string, std::vector<std::string>> options_by_command(const CLI::App& program) {
  std::map<std::string, std::vector<std::string>> options;
  for (const CLI::App* command : program.get_subcommands({})) {
    for (const CLI::Option* option : command->get_options()) {
      for (const std::string& name : option->get_lnames()) options[command->get_name()].push_back(name);
    }
  }
  return options;
}

static std::string completion_for_bash(const CLI::App& program) {
  std::string commands;
  std::string cases;
  for (const auto& [command, options] : options_by_command(program)) {
    commands += command + " ";
    cases += fmt::format("      {}) words='--{}' ;;\n", command, fmt::join(options, " --"));
  }
  std::string keys;
  for (const FileKind kind : {FileKind::plan, FileKind::cluster})
    keys += fmt::format("      {}) words='{}'\n        [[ -z $name ]] || words+=\" {}\" ;;\n", name_of(kind),
                        key_words(kind), named_key_words(kind));
  return fmt::format(R"(_trainsim() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD-1]}} words=
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ $before == --set || $before == --vary ]]; then
    local name=${{word#*.}}
    # compgen expands its words, so only a plain name may go into them.
    [[ $name =~ ^([[:alnum:]_-]+)\. ]] && name=${{BASH_REMATCH[1]}} || name=
    case ${{COMP_WORDS[1]}} in
{}      *) words='{}' ;;
    esac
    compopt -o nospace 2>/dev/null
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _trainsim trainsim
)",
                     commands, keys, key_words(FileKind::scenario), cases);
}

static std::string completion_for_fish(const CLI::App& program) {
  std::string script;
  for (const auto& [command, options] : options_by_command(program)) {
    script += fmt::format(
        "complete -c trainsim -n __fish_use_subcommand -f -a {0}\n"
        "complete -c trainsim -n '__fish_seen_subcommand_from {0}' -l {1}\n",
        command, fmt::join(options, " -l "));
  }
  return script;
}

static Action declare_completion(Flags& flags) {
  const auto& shell = flags.files("SHELL", "bash (the default), zsh or fish", 1, false);
  return [&](const StudyOptions& /*options*/) {
    const std::string name = shell.empty() ? "bash" : lowercase(shell[0]);
    if (name == "fish") return Verbatim{completion_for_fish(flags.program())};
    if (name != "bash" && name != "zsh")
      throw InputError("there is no completion for {}. Name bash, zsh or fish.", in_quotes(name));
    return Verbatim{
        (name == "zsh" ? "autoload -U +X compinit bashcompinit && compinit && bashcompinit\n" : "") +
        completion_for_bash(flags.program())};
  };
}

const Command completion_command("completion", "Print a script that makes a shell complete commands and keys",
                                 "bash >> ~/.bashrc", declare_completion);

}  // namespace trainsim
