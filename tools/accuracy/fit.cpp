#include "tools/accuracy/fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include "sim/formats/files.hpp"
#include "sim/formats/limits.hpp"
#include "sim/formats/quantities.hpp"
#include "sim/formats/text.hpp"

namespace trainsim {
namespace {

/// Errors well beyond this count by their size, not their square, so that an odd run cannot steer the fit.
constexpr double typical_error = 0.025;

constexpr std::array<Meaning, 18> meanings{{
    {"gemm_efficiency", "", 0.5, 0.95, 0.8, 0.2,
     [](Gpu& gpu, Software&, double value) { gpu.gemm_efficiency = value; }},
    {"gemm_ramp", "", 0, 600, 150, 200, [](Gpu& gpu, Software&, double value) { gpu.gemm_ramp = value; }},
    {"attention_efficiency", "", 0.3, 0.8, 0.6, 0.2,
     [](Gpu& gpu, Software&, double value) { gpu.attention_efficiency = value; }},
    {"portable_attention_efficiency", "", 0.1, 0.8, 0.5, 0.3,
     [](Gpu& gpu, Software&, double value) { gpu.portable_attention_efficiency = value; }},
    {"kernel_latency", "us", 1, 10, 3, 3,
     [](Gpu& gpu, Software&, double value) { gpu.kernel_latency = value * microsecond; }},
    {"sustained_clock", "", 0.6, 1, 0.88, 0.15,
     [](Gpu& gpu, Software&, double value) { gpu.sustained_clock = value; }},
    {"sustained_clock_fp8", "", 0.6, 1, 0.85, 0.15,
     [](Gpu& gpu, Software&, double value) { gpu.sustained_clock_fp8 = value; }},
    {"speed_spread", "", 0, 0.04, 0.012, 0.01,
     [](Gpu& gpu, Software&, double value) { gpu.speed_spread = value; }},
    // The rest belong to software profiles.
    {"gemm_efficiency", "", 0.75, 1.1, 1, 0.05,
     [](Gpu&, Software& software, double value) { software.gemm_efficiency = value; }},
    {"attention_efficiency", "", 0.4, 1.15, 0.9, 0.2,
     [](Gpu&, Software& software, double value) { software.attention_efficiency = value; }},
    {"memory_passes", "", 0.5, 4, 1.3, 0.35,
     [](Gpu&, Software& software, double value) { software.memory_passes = value; }},
    {"routing_passes", "", 0.5, 8, 2, 2,
     [](Gpu&, Software& software, double value) { software.routing_passes = value; }},
    {"collective_efficiency", "", 0.5, 1, 0.9, 0.1,
     [](Gpu&, Software& software, double value) { software.collective_efficiency = value; }},
    {"overlap_share", "", 0.3, 1, 0.75, 0.2,
     [](Gpu&, Software& software, double value) { software.overlap_share = value; }},
    {"overlap_slowdown", "", 0.02, 0.6, 0.15, 0.15,
     [](Gpu&, Software& software, double value) { software.overlap_slowdown = value; }},
    {"launch_overhead", "us", 5, 200, 40, 50,
     [](Gpu&, Software& software, double value) { software.launch_overhead = value * microsecond; }},
    {"routing_overhead", "us", 0, 3000, 300, 600,
     [](Gpu&, Software& software, double value) { software.routing_overhead = value * microsecond; }},
    {"step_overhead", "ms", 0, 100, 10, 5,
     [](Gpu&, Software& software, double value) { software.step_overhead = Seconds(value / 1000); }},
}};
constexpr std::size_t gpu_meanings = 8;

void read_file(const std::filesystem::path& file, std::span<const Meaning> known, const std::string& evidence,
               Parameters& parameters) {
  const std::string text = read_text(file, limits::yaml_bytes);
  bool is_fitted = false;
  for (const std::string_view line : split(text, '\n')) {
    if (line.empty() || line.starts_with('#')) {
      is_fitted = line.starts_with("# Fitted to " + evidence);
    } else if (is_fitted) {
      const auto parts = split(line, ':');
      const auto meaning =
          std::ranges::find_if(known, [&](const Meaning& each) { return each.key == parts.front(); });
      if (meaning == known.end())
        throw std::runtime_error(
            fmt::format("{}: {} has no bounds in tools/accuracy/fit.cpp", file.string(), parts.front()));
      parameters.push_back({&*meaning, file, std::stod(std::string(parts.back()))});
    }
  }
}

}  // namespace

Parameters read_parameters(const std::string& evidence) {
  Parameters parameters;
  for (const auto& [folder, known] :
       {std::pair{"models/hardware/gpus", std::span<const Meaning>(meanings).first(gpu_meanings)},
        {"models/workload/software", std::span<const Meaning>(meanings).subspan(gpu_meanings)}}) {
    for (const auto& file : std::set<std::filesystem::path>(std::filesystem::directory_iterator(folder), {}))
      read_file(file, known, evidence, parameters);
  }
  return parameters;
}

void write_parameters(const Parameters& parameters) {
  for (const Parameter& parameter : parameters) {
    std::string text = read_text(parameter.file, limits::yaml_bytes);
    const std::size_t start = text.find(fmt::format("\n{}:", parameter.meaning->key)) + 1;
    text.replace(start, text.find('\n', start) - start,
                 fmt::format("{}: {:g}{}", parameter.meaning->key,
                             std::stod(fmt::format("{:.3g}", parameter.value)), parameter.meaning->unit));
    write_atomically(parameter.file, text);
  }
}

Linearisation::Linearisation(const std::vector<Observation>& observations, Parameters at)
    : observations_(observations), at_(std::move(at)), slopes_(at_.size()) {
  Parameters nudged = at_;
  for (const Observation& observation : observations) {
    errors_.push_back(observation.error(at_));
    for (const std::size_t index : observation.depends_on) {
      const double step = at_[index].meaning->doubt / 20;
      nudged[index].value += step;
      slopes_[index].push_back({errors_.size() - 1, (observation.error(nudged) - errors_.back()) / step});
      nudged[index].value = at_[index].value;
    }
  }
}

Parameters Linearisation::solve(const std::vector<bool>& left_out) const {
  constexpr int sweeps = 1000;
  Parameters solved = at_;
  std::vector<double> errors = errors_;
  // Coordinate descent on reweighted least squares, which makes bounds a matter of clamping.
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (std::size_t index = 0; index < solved.size(); ++index) {
      const Meaning& meaning = *solved[index].meaning;
      double& value = solved[index].value;
      double curvature = std::pow(typical_error / meaning.doubt, 2);
      double gradient = curvature * (value - meaning.prior);
      for (const Slope& slope : slopes_[index]) {
        if (!left_out.empty() && left_out[slope.observation]) continue;
        const double relative = errors[slope.observation] / typical_error;
        const double weight = observations_[slope.observation].weight / std::sqrt(1 + relative * relative);
        gradient += weight * slope.value * errors[slope.observation];
        curvature += weight * slope.value * slope.value;
      }
      const double change = std::clamp(value - gradient / curvature, meaning.least, meaning.most) - value;
      value += change;
      for (const Slope& slope : slopes_[index]) errors[slope.observation] += slope.value * change;
    }
  }
  return solved;
}

Parameters fit(const std::vector<Observation>& observations, Parameters start) {
  constexpr int rounds = 8;
  constexpr double damping = 0.6;
  for (int round = 0; round < rounds; ++round) {
    const Parameters solved = Linearisation(observations, start).solve();
    for (std::size_t index = 0; index < start.size(); ++index)
      start[index].value = std::lerp(start[index].value, solved[index].value, damping);
  }
  return start;
}

}  // namespace trainsim
