#include <fmt/format.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <iostream>

#include "models/input_error.hpp"
#include "sim/formats/files.hpp"
#include "tools/cli/commands.hpp"

namespace trainsim {
namespace {

/// Shows on a terminal only, and only once the work has taken long enough to wonder about.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (is_shown_) std::cerr << "\r\x1B[K";
  }

  void update(std::string_view task, double share) {
    constexpr int width = 30;
    if (isatty(STDERR_FILENO) == 0 ||
        std::chrono::steady_clock::now() - start_ < std::chrono::milliseconds(200))
      return;
    const auto filled = static_cast<std::size_t>(std::clamp(share, 0.0, 1.0) * width);
    std::cerr << fmt::format("\r\x1B[K[{:<{}}] {:3.0f}% {}", std::string(filled, '#'), width,
                             100 * std::min(share, 1.0), task);
    is_shown_ = true;
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool is_shown_ = false;
};

Json run_with_progress(const Command& command, const Arguments& arguments) {
  ProgressBar bar;
  StudyOptions options = study_options(arguments);
  options.on_progress = [&](std::string_view task, double share) { bar.update(task, share); };
  return command.run(arguments, options);
}

void drop_detail(Json& result) {
  result.erase("detail");
  if (!result.contains("results")) return;
  for (Json& each : result["results"]) each.erase("detail");
}

int execute(const Arguments& arguments, spdlog::logger& log) {
  const Command& command = command_named(arguments.command);
  Json result = run_with_progress(command, arguments);
  for (const Json& warning : result["warnings"]) log.warn("{}", printable(text_of(warning)));
  if (arguments.html) {
    std::string typed = "trainsim";
    for (const std::string& word : arguments.words) typed += " " + shell_quoted(word);
    write_output(*arguments.html, as_page(command.report(result), command.charts(result), result, typed));
  }
  drop_detail(result);
  if (!(std::cout << (arguments.json ? to_text(result, 2) + "\n" : as_text(command.report(result)))
                  << std::flush))
    throw std::runtime_error("the result could not be written to standard output.");
  return result.value("pass", true) ? 0 : 1;
}

}  // namespace
}  // namespace trainsim

int main(int count, char** words) {
  spdlog::logger log("trainsim", std::make_shared<spdlog::sinks::stderr_sink_st>());
  log.set_pattern("%l: %v");
  try {
    const auto arguments = trainsim::parse_arguments(count, words);
    return arguments ? trainsim::execute(*arguments, log) : 0;
  } catch (const trainsim::InputError& error) {
    log.error("{}", trainsim::printable(error.what()));
    return 2;
  } catch (const std::exception& error) {
    log.error("{}", trainsim::printable(error.what()));
    return 1;
  }
}
