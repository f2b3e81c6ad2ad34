#include "tools/cli/command.hpp"

#include <CLI/CLI.hpp>

namespace trainsim {

Flags::Flags(CLI::App& command) : command_(command) {
  command.add_flag("--json", json, "Print the result, or the error, as JSON");
  command.add_flag("--progress", progress, "Report progress as lines of JSON on standard error");
}

const CLI::App& Flags::program() const { return *command_.get_parent(); }

void Flags::add(const char* flag, const char* type, const char* help, bool is_required,
                const std::function<void(const std::string&)>& take) {
  const auto checked = [=](const std::string& given) {
    try {
      take(given);
    } catch (const BadValue& error) {
      throw InputError("{}: {}", split(flag, ',').back(), error.what());
    }
  };
  command_.add_option_function<std::string>(flag, checked, help)->type_name(type)->required(is_required);
}

const Flags::Texts& Flags::files(const char* name, const char* help, int most, bool is_required) {
  auto& given = hold<Texts>();
  command_.add_option(name, given, help)
      ->required(is_required)
      ->expected(1, most)
      ->allow_extra_args(most > 1)
      ->type_name("");
  return given;
}

const Flags::Texts& Flags::list(const char* flag, const char* type, const char* help, bool is_required) {
  auto& given = hold<Texts>();
  command_.add_option(flag, given, help)->type_name(type)->allow_extra_args(false)->required(is_required);
  return given;
}

const bool& Flags::toggle(const char* flag, const char* help) {
  auto& given = hold<bool>();
  command_.add_flag(flag, given, help);
  return given;
}

const Flags::Text& Flags::text(const char* flag, const char* type, const char* help, bool is_required) {
  return value(
      flag, type, help, [](const std::string& given) { return given; }, is_required);
}

const Flags::Text& Flags::output(const char* flag, const char* type, const char* help, bool is_required) {
  return *outputs.emplace_back(&text(flag, type, help, is_required));
}

Flags::Input Flags::input(const char* name, const char* help, int most) {
  const Texts& named = files(name, help, most);
  command_.get_option(name)->transform(
      [](const std::string& given) { return file_or_example(given).string(); });
  return {named, list("--set", "KEY=VALUE", "Override a key, such as recovery.restart=3min")};
}

const Flags::Texts& Flags::vary(bool is_required) {
  return list("--vary", "KEY=A,B", "Try each value; several make a grid", is_required);
}

void Flags::offer_details() {
  command_.add_flag("--details", details,
                    "Also print spares, checkpoints, power, and the tables of time and links");
}

void Flags::study() {
  add("--html", "FILE", "Also write a self-contained report", false,
      [&](const std::string& given) { html = given; });
  outputs.push_back(&html);
  add("-j,--jobs", "N", "Cores to use (default: all); results do not depend on it", false,
      [&](const std::string& given) { jobs = whole(1, 4096)(given); });
}

std::map<std::string, const Command*>& Command::all() {
  static std::map<std::string, const Command*> commands;
  return commands;
}

std::filesystem::path in_full(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
}

}  // namespace trainsim
