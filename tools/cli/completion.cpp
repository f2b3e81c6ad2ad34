#include <CLI/CLI.hpp>

#include "sim/keys/catalog.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

static std::vector<std::string> key_paths() {
  std::vector<std::string> paths;
  for (const auto& [path, facts] : key_facts()) {
    if (!contains(path, any_item) && !contains(path, any_name) && !path.ends_with("base"))
      paths.push_back(path);
  }
  return paths;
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
  return fmt::format(R"(_trainsim() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD-1]}} words=
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ $before == --set || $before == --vary ]]; then
    words='{}='
    compopt -o nospace 2>/dev/null
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _trainsim trainsim
)",
                     commands, fmt::join(key_paths(), "= "), cases);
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
