#include "sim/formats/logs/megatron.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <optional>

#include "models/input_error.hpp"
#include "sim/formats/quantities.hpp"
#include "sim/formats/text.hpp"

namespace trainsim {
namespace {

/// An iteration this far from the median held a checkpoint, an evaluation or a stall.
constexpr double spike = 0.05;

struct Iteration {
  Seconds time;
  double batch;
};

std::optional<double> number_after(std::string_view line, std::string_view label) {
  const std::size_t at = line.find(label);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view rest = line.substr(at + label.size());
  try {
    return parse_number(rest.substr(0, rest.find('|')));
  } catch (const BadValue&) {
    const auto words = words_of(rest);
    return words.empty() ? std::nullopt : plain_number(words.front());
  }
}

void read_argument(std::string_view line, TrainingLog& log) {
  const auto words = words_of(line);
  if (words.size() < 3 || !words[words.size() - 2].starts_with("...")) return;
  log.arguments[std::string(words[words.size() - 3])] = words.back();
}

}  // namespace

TrainingLog read_megatron_log(std::string_view text, const std::string& file) {
  TrainingLog log;
  std::vector<Iteration> iterations;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
    const std::string line = lowercase(without_colour_codes(text.substr(0, end)));
    text.remove_prefix(end);
    const auto milliseconds = number_after(line, "elapsed time per iteration (ms):");
    const auto seconds =
        milliseconds ? *milliseconds / 1000 : number_after(line, "elapsed time per iteration (s):");
    if (seconds > 0 && seconds < 1e7)
      iterations.push_back({Seconds(*seconds), number_after(line, "global batch size:").value_or(0)});
    if (contains(line, "...")) read_argument(line, log);
  }
  if (iterations.size() < 2) {
    throw InputError(file +
                     ": has fewer than two lines with \"elapsed time per iteration\". Give a Megatron-LM log "
                     "that runs past its first report.");
  }
  // The first report includes start-up, and a batch that is ramping up makes other steps.
  std::vector<Seconds> times;
  for (std::size_t index = 1; index < iterations.size(); ++index) {
    if (iterations[index].batch == iterations.back().batch) times.push_back(iterations[index].time);
  }
  std::ranges::sort(times);
  const Seconds median = times[(times.size() - 1) / 2];
  std::erase_if(times, [&](Seconds time) { return std::abs(time / median - 1) > spike; });
  log.steady = static_cast<int>(times.size());
  log.ignored = static_cast<int>(iterations.size()) - log.steady;
  log.step_time = std::accumulate(times.begin(), times.end(), Seconds()) / log.steady;
  if (iterations.back().batch > 0)
    log.arguments["global_batch_size"] = fmt::format("{}", iterations.back().batch);
  return log;
}

}  // namespace trainsim
