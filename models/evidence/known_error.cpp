#include "models/evidence/known_error.hpp"

#include "models/show.hpp"

namespace trainsim {
namespace {

using Series = std::vector<MeasuredSeries>;

Series having(Series series, std::string MeasuredSeries::*field, const std::string& value) {
  std::erase_if(series, [&](const MeasuredSeries& each) { return each.*field != value; });
  return series;
}

double highest(const Series& series, double MeasuredSeries::*field) {
  return std::ranges::max(series, {}, field).*field;
}

std::vector<std::string> extrapolations(const Scenario& scenario, const Series& all, const Series& of_kind) {
  const Job& job = scenario.job;
  const std::string& gpu = scenario.platform->gpu.name;
  std::vector<std::string> reasons;
  if (having(having(all, &MeasuredSeries::gpu, gpu), &MeasuredSeries::software, job.training.software.name)
          .empty())
    reasons.push_back(fmt::format("{} on {}", job.training.software.name, gpu));
  const auto beyond = [&](double value, double MeasuredSeries::*field, const char* what) {
    if (value > 1.01 * highest(of_kind, field))
      reasons.push_back(fmt::format("over {} {}", show_count(highest(of_kind, field)), what));
  };
  beyond(job.layout.gpus(), &MeasuredSeries::most_gpus, job.model.moe ? "GPUs with experts" : "GPUs");
  beyond(total_parameters(job.model), &MeasuredSeries::most_parameters, "parameters");
  beyond(job.training.sequence_length, &MeasuredSeries::longest_sequence, "tokens a sequence");
  for (const std::string& trait : traits_of(scenario)) {
    const auto has_it = [&](const MeasuredSeries& each) {
      return std::ranges::count(each.traits, trait) > 0;
    };
    if (std::ranges::none_of(all, has_it)) reasons.push_back(trait);
  }
  return reasons;
}

}  // namespace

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

KnownError known_error(const Scenario& scenario) {
  constexpr std::size_t fewest_series = 3;
  const Series all(scenario.evidence.begin(), scenario.evidence.end());
  KnownError known;
  known.basis = scenario.job.model.moe ? "moe" : "dense";
  Series similar = having(all, &MeasuredSeries::kind, known.basis);
  known.extrapolating = extrapolations(scenario, all, similar);
  for (const auto& [field, value] : {std::pair{&MeasuredSeries::gpu, scenario.platform->gpu.name},
                                     {&MeasuredSeries::software, scenario.job.training.software.name}}) {
    if (Series closer = having(similar, field, value); closer.size() >= fewest_series) {
      similar = std::move(closer);
      known.basis += ", " + value;
    }
  }
  for (const MeasuredSeries& each : similar) {
    known.mean += each.error / static_cast<double>(similar.size());
    known.similar_runs += each.runs;
  }
  known.worst_series = highest(similar, &MeasuredSeries::error);
  return known;
}

}  // namespace trainsim
