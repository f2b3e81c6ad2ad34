#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <iostream>

#include "sim/report/json/json.hpp"
#include "sim/report/page/page.hpp"
#include "sim/report/text/report.hpp"
#include "sim/text/changes.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {
namespace {

/// Lines of JSON; or a bar on a terminal, once the work has taken long enough to wonder about.
class ProgressBar {
 public:
  explicit ProgressBar(bool is_json) : is_json_(is_json) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (is_shown_) std::cerr << "\r\x1B[K";
  }

  void update(std::string_view task, double share) {
    constexpr int width = 30;
    const auto now = std::chrono::steady_clock::now();
    if (now < next_ || (!is_json_ && isatty(STDERR_FILENO) == 0)) return;
    next_ = now + std::chrono::milliseconds(50);
    if (is_json_) {
      std::cerr << progress_as_json(task, share, known_) + "\n";
      return;
    }
    const auto filled = static_cast<std::size_t>(std::clamp(share, 0.0, 1.0) * width);
    std::cerr << fmt::format("\r\x1B[K[{:<{}}] {:3.0f}% {}", std::string(filled, '#'), width,
                             100 * std::min(share, 1.0), task);
    is_shown_ = true;
  }

  /// Every later line repeats them, since a reader may skip lines.
  void tell(const FirstFigures& figures) {
    known_ = figures;
    if (is_json_) std::cerr << progress_as_json("replaying faults", 0, known_) + "\n";
  }

 private:
  bool is_json_;
  std::optional<FirstFigures> known_;
  std::chrono::steady_clock::time_point next_ =
      std::chrono::steady_clock::now() + std::chrono::milliseconds(is_json_ ? 0 : 200);
  bool is_shown_ = false;
};

/// CLI11 only says that a word was not expected.
void check_spelling(CLI::App& app, const std::vector<std::string>& words) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (words.front().starts_with('-')) return;
  if (std::ranges::count(names, words.front()) == 0)
    throw InputError(in_quotes(words.front()) + " is not a command. " + suggest(words.front(), names));
  names.clear();
  for (const CLI::Option* option : app.get_subcommand(words.front())->get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  for (const std::string& word : words) {
    if (word == "--") return;
    const std::string flag = word.substr(0, word.find('='));
    if (flag.starts_with("--") && std::ranges::count(names, flag) == 0)
      throw InputError(words.front() + " has no option " + printable(flag) + ". " + suggest(flag, names));
  }
}

/// Each is checked again when it is written; this fails before the work.
void check_outputs(const Flags& flags) {
  std::set<std::filesystem::path> named;
  for (const Flags::Text* output : flags.outputs) {
    if (!*output) continue;
    check_output(**output);
    if (std::error_code ignored;
        !named.insert(in_full(**output)).second && !std::filesystem::is_other(**output, ignored))
      throw InputError(**output + ": is named for two outputs. Give each its own file.");
  }
}

void print_whole(const std::string& text) {
  if (!(std::cout << text << std::flush))
    throw std::runtime_error("the result could not be written to standard output.");
}

void print_report(const Report& report) {
  if (report.file) std::cerr << as_text(report);
  print_whole(report.file ? *report.file : as_text(report));
}

int execute(const Flags& flags, const Action& action, const std::vector<std::string>& words,
            spdlog::logger& log) {
  check_outputs(flags);
  std::set<std::string> told;
  const auto tell = [&](const Warning& warning) {
    if (told.insert(warning.text).second) log.warn("{}", printable(message_of(warning)));
  };
  std::optional<ProgressBar> bar(std::in_place, flags.progress);
  Answer answer = action({flags.jobs.value_or(engine::available_cores()), flags.html.has_value(),
                          [&](std::string_view task, double share) { bar->update(task, share); },
                          [&](const Warning& warning) {
                            bar.emplace(flags.progress);
                            tell(warning);
                          },
                          [&](const FirstFigures& figures) { bar->tell(figures); }});
  bar.reset();
  if (const auto* verbatim = std::get_if<Verbatim>(&answer)) {
    print_whole(verbatim->text);
    return 0;
  }
  auto& result = std::get<Result>(answer);
  std::visit(
      [](Remarks& remarks) { std::ranges::move(take_encoding_notes(), std::back_inserter(remarks.notes)); },
      result);
  std::ranges::for_each(remarks_of(result).warnings, tell);
  std::string typed = "trainsim";
  for (const std::string& word : words) typed += " " + shell_quoted(word);
  if (flags.html) write_output(*flags.html, as_page(result, typed));
  if (flags.json) {
    print_whole(as_json(result) + "\n");
  } else {
    print_report(flags.details ? in_detail(whole_report(result)) : whole_report(result));
  }
  const auto* check = std::get_if<CheckResult>(&result);
  return check != nullptr && !check->passes() ? 1 : 0;
}

int parse_and_execute(const std::vector<std::string>& words, spdlog::logger& log) {
  CLI::App app("trainsim simulates a training run on a GPU cluster. Start with `trainsim run`.", "trainsim");
  app.set_version_flag("--version", "trainsim " TRAINSIM_VERSION);
  app.require_subcommand(1);
  app.footer(
      "`trainsim COMMAND --help` lists a command's options.\nExit status: 0 done, 2 the input is wrong, 1 "
      "anything else.");
  std::map<std::string, Flags> flags;
  std::map<std::string, Action> actions;
  for (const auto& [name, command] : Command::all()) {
    CLI::App& usage = *app.add_subcommand(name, command->summary)
                           ->footer(fmt::format("Example:\n  trainsim {} {}", name, command->example));
    actions[name] = command->declare(flags.try_emplace(name, usage).first->second);
  }
  if (words.empty())
    throw InputError("name a command, such as `trainsim run SCENARIO`. `trainsim --help` lists them.");
  check_spelling(app, words);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError("{}. See `trainsim {}--help`.", error.what(),
                     app.get_subcommands().empty() ? "" : words.front() + " ");
  }
  const std::string name = app.get_subcommands().front()->get_name();
  return execute(flags.at(name), actions.at(name), words, log);
}

}  // namespace
}  // namespace trainsim

int main(int count, char** words) {
  spdlog::logger log("trainsim", std::make_shared<spdlog::sinks::stderr_sink_st>());
  log.set_pattern("%l: %v");
  try {
    return trainsim::parse_and_execute({words + 1, words + count}, log);
  } catch (const std::exception& error) {
    log.error("{}", trainsim::printable(error.what()));
    for (const std::string& note : trainsim::take_encoding_notes()) log.info("{}", note);
    const auto* of_input = dynamic_cast<const trainsim::InputError*>(&error);
    for (const trainsim::Cure& cure : of_input != nullptr ? of_input->cures : trainsim::Cures())
      log.info("{}", trainsim::printable(in_words(cure)));
    if (std::count(words + 1, words + count, std::string_view("--json")) > 0)
      std::cout << trainsim::error_as_json(error) << "\n";
    return of_input != nullptr ? 2 : 1;
  }
}
