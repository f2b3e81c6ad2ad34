#include <algorithm>
#include <numeric>
#include <optional>

#include "models/input_error.hpp"
#include "sim/input/logs/logs.hpp"
#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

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
  const std::string name(words[words.size() - 3]);
  log.words[name] = printable(words.back());
  if (const auto number = plain_number(words.back())) log.numbers[name] = *number;
}

}  // namespace

TrainingLog read_megatron_log(std::string_view text, const std::string& file) {
  TrainingLog log;
  log.file = file;
  std::vector<Iteration> iterations;
  while (!text.empty()) {
    const std::string line = lowercase(without_colour_codes(take_line(text)));
    const auto milliseconds = number_after(line, "elapsed time per iteration (ms):");
    const auto seconds =
        milliseconds ? *milliseconds / 1000 : number_after(line, "elapsed time per iteration (s):");
    if (seconds > 0 && seconds < 1e7)
      iterations.push_back({Seconds(*seconds), number_after(line, "global batch size:").value_or(0)});
    if (contains(line, "...")) read_argument(line, log);
  }
  if (iterations.size() < 2)
    throw InputError(file +
                     ": has fewer than two lines with \"elapsed time per iteration\". Give a Megatron-LM log "
                     "that runs past its first report.");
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
  if (iterations.back().batch > 0) log.numbers["global_batch_size"] = iterations.back().batch;
  return log;
}

}  // namespace trainsim
