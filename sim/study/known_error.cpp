#include "sim/study/known_error.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/formats/embedded.hpp"
#include "sim/formats/limits.hpp"

namespace trainsim {
namespace {

constexpr std::size_t fewest_series = 3;

/// Written by tools/accuracy.sh.
std::vector<Json> measured_series() {
  const auto files = preset_files();
  return Json::parse(std::ranges::find(files, "workload/known_error.json", &EmbeddedFile::name)->text);
}

std::vector<Json> having(std::vector<Json> series, const char* key, const std::string& value) {
  std::erase_if(series, [&](const Json& row) { return row[key] != value; });
  return series;
}

double highest(const std::vector<Json>& series, const char* key) {
  double most = 0;
  for (const Json& row : series) most = std::max(most, row[key].get<double>());
  return most;
}

std::vector<std::string> extrapolations(const PreparedRun& run, const std::vector<Json>& all,
                                        const std::vector<Json>& of_kind) {
  const Job& job = run.scenario.job;
  const std::string& gpu = run.scenario.platform->gpu.name;
  std::vector<std::string> reasons;
  if (having(having(all, "gpu", gpu), "software", job.training.software.name).empty())
    reasons.push_back(fmt::format("{} on {}", job.training.software.name, gpu));
  const auto beyond = [&](double value, const char* key, const char* what) {
    if (value > 1.01 * highest(of_kind, key))
      reasons.push_back(fmt::format("over {} {}", show_count(highest(of_kind, key)), what));
  };
  beyond(job.layout.gpus(), "most_gpus", job.model.moe ? "GPUs with experts" : "GPUs");
  beyond(total_parameters(job.model), "most_parameters", "parameters");
  beyond(job.training.sequence_length, "longest_sequence", "tokens a sequence");
  for (const std::string& trait : traits_of(run.scenario)) {
    const auto has_trait = [&](const Json& row) {
      return std::find(row["traits"].begin(), row["traits"].end(), trait) != row["traits"].end();
    };
    if (std::ranges::none_of(all, has_trait)) reasons.push_back(trait);
  }

  return reasons;
}

void warn_of_folding(Json& result, const PreparedRun& run) {
  if (!folding_is_doubtful(run.scenario, *run.step)) return;
  add_warning(result,
              fmt::format("the pipeline waits on congested links. Its copies are simulated as one, which can "
                          "make such a step 10% too long. Check{} with --set simulation.fold=false.",
                          run.scenario.job.layout.gpus() > limits::unfolded_gpus
                              ? fmt::format(" at {} GPUs or fewer", show_whole(limits::unfolded_gpus))
                              : ""));
}

}  // namespace

// The thresholds were set on generated jobs; tools/bench/compare_folding.cpp counts what they miss.
bool folding_is_doubtful(const Scenario& scenario, const StepResult& step) {
  constexpr double congested = 1.05;
  constexpr double telling_share = 0.05;
  const NetworkUse& use = step.network;
  const double demand = std::max(use.tiers[Tier::spine].demand, use.tiers[Tier::core].demand);
  Seconds exposed;
  for (const auto& [role, part] : {std::pair{Role::tensor, StepPart::tensor},
                                   {Role::context, StepPart::context},
                                   {Role::expert, StepPart::expert},
                                   {Role::pipeline, StepPart::pipeline}}) {
    if (use.bytes_by_role[role][Tier::spine] > Bytes()) exposed += step.breakdown[part];
  }
  return scenario.fold && scenario.job.layout.pipeline > 1 && demand > congested &&
         exposed / step.time > telling_share;
}

std::vector<std::string> traits_of(const Scenario& scenario) {
  const Layout& layout = scenario.job.layout;
  std::vector<std::string> traits{fmt::format("the {} schedule", layout.schedule->name)};
  if (layout.context > 1)
    traits.push_back(fmt::format("{} context parallelism", name_of(layout.context_method)));
  if (layout.shard_group > 0) traits.emplace_back("hybrid sharding");
  if (layout.tensor > scenario.platform->fabric.largest_domain())
    traits.emplace_back("tensor parallelism across NVLink domains");
  if (!scenario.platform->stock_xml.empty()) traits.emplace_back("a stock SimGrid platform");
  return traits;
}

void add_known_error(Json& result, const PreparedRun& run) {
  const Scenario& scenario = run.scenario;
  result["accuracy"] = nullptr;
  if (scenario.step_time) return;
  if (scenario.job.model.measured) {
    return add_warning(result,
                       "a model given by time_per_sample has only its gradient traffic simulated. Data "
                       "loading, sampling and activation memory are not, so scaling is optimistic.");
  }
  warn_of_folding(result, run);
  const std::vector<Json> all = measured_series();
  std::string basis = scenario.job.model.moe ? "moe" : "dense";
  const std::vector<Json> of_kind = having(all, "kind", basis);
  std::vector<Json> similar = of_kind;
  for (const auto& [key, value] :
       {std::pair{"gpu", scenario.platform->gpu.name}, {"software", scenario.job.training.software.name}}) {
    if (std::vector<Json> closer = having(similar, key, value); closer.size() >= fewest_series) {
      similar = std::move(closer);
      basis += ", " + value;
    }
  }
  double mean = 0;
  int runs = 0;
  for (const Json& row : similar) {
    mean += row["error"].get<double>() / static_cast<double>(similar.size());
    runs += row["runs"].get<int>();
  }
  result["accuracy"] = {{"mean_error", mean},
                        {"worst_series_error", highest(similar, "error")},
                        {"similar_runs", runs},
                        {"basis", basis}};
  if (const auto reasons = extrapolations(run, all, of_kind); !reasons.empty()) {
    result["accuracy"]["extrapolating"] = reasons;
    add_warning(
        result,
        fmt::format(
            "extrapolating: no measured run has {}. The step time may be further off than the stated error.",
            fmt::join(reasons, ", or ")));
  }
}

}  // namespace trainsim
