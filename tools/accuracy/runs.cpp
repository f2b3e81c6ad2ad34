#include "tools/accuracy/runs.hpp"

#include <set>

#include "models/training/step_bound.hpp"
#include "sim/step/step.hpp"
#include "sim/study/layout/fitting.hpp"

namespace trainsim {
namespace {

/// MoE runs scatter far more than dense ones, and should not bend what they share.
constexpr double moe_weight = 0.5;
constexpr double contrast_weight = 3;
constexpr Bytes gibibyte{0x1p30};

StepBound bound_with(const Scenario& scenario, const std::vector<std::size_t>& which,
                     const Parameters& parameters, const Values& values) {
  const Platform& platform = *scenario.platform;
  Job job = scenario.main().job;
  Gpu gpu = platform.gpu;
  NetworkSettings network = platform.network;
  slow_down(job.training.software, network,
            set_values(which, parameters, values, gpu, job.training.software));
  const int domain = platform.fabric.largest_domain();
  // The bound takes only the fastest link of each tier from the fabric, so that is found once.
  static std::map<const Platform*, Interconnect> interconnects;
  const auto [entry, is_new] = interconnects.try_emplace(&platform);
  if (is_new) entry->second = describe_interconnect(platform.gpu, platform.network, platform.fabric);
  Interconnect interconnect = entry->second;
  interconnect.gpu = &gpu;
  interconnect.nic = interconnect.nic * (network.efficiency / platform.network.efficiency);
  interconnect.network = network;
  return bound_step(job, job.blocks(gpu, domain), interconnect, domain);
}

std::vector<Observation> tables_of(std::vector<Observation> observations, const Parameters& parameters,
                                   const Values& at) {
  for (Observation& each : observations) each = tabulated(each, parameters, at);
  return observations;
}

MemoryUse memory_of(const RunCase& run) { return fullest_gpu(run.loaded.scenario.deploy()); }
bool is_said_to_fit(const RunCase& run) { return memory_of(run).fits(run.loaded.scenario.platform->gpu); }

double share_of(const std::vector<bool>& cases) {
  return 1.0 * std::ranges::count(cases, true) / std::ssize(cases);
}

}  // namespace

std::vector<RunCase> read_runs() {
  std::vector<RunCase> runs;
  for (const char* file : {"steps.jsonl", "layouts.jsonl"}) {
    for (const Json& record : read_data(file))
      runs.push_back({record, load_scenario(tree_of(record["scenario"]))});
  }
  return runs;
}

StepCases::StepCases(const std::vector<RunCase>& runs) {
  std::tie(parameters_, built_in_) = read_parameters("training");
  std::ranges::copy_if(runs, std::back_inserter(cases),
                       [](const RunCase& run) { return run.has("step_time_s"); });
  for (const RunCase& run : cases) depends_on_.push_back(parameters_behind(run.loaded.reading, parameters_));
  add_chance();
  regimes = simulate([&](std::size_t) -> const Values& { return built_in_; });
  fitted = predictions(regimes);
}

/// Each source's cluster has a network of its own. Its kernels and its host count as chance too, unless its
/// profile has no other source, and so describes it alone.
void StepCases::add_chance() {
  const auto profile_of = [](const RunCase& run) {
    return run.loaded.scenario.main().job.training.software.name;
  };
  std::map<std::string, std::set<Json>> sources_of;
  for (const RunCase& run : cases) sources_of[profile_of(run)].insert(run.record["publisher"]);
  std::map<std::tuple<Json, std::string, Suspect>, std::size_t> indices;
  for (std::size_t index = 0; const RunCase& run : cases) {
    for (const Suspect suspect : all_of<Suspect>()) {
      const bool is_of_cluster = suspect >= Suspect::network;
      if (!is_of_cluster && sources_of[profile_of(run)].size() == 1) continue;
      const std::string part =
          is_of_cluster ? run.record["scenario"]["platform"]["gpu"].dump() : profile_of(run);
      const auto [entry, is_new] =
          indices.try_emplace({run.record["publisher"], part, suspect}, parameters_.size());
      if (is_new) {
        parameters_.push_back(chance_parameter(suspect));
        built_in_.push_back(0);
      }
      depends_on_[index].push_back(entry->second);
    }
    ++index;
  }
}

std::vector<Regime> StepCases::simulate(const ValuesOf& values_of) const {
  return engine::map_in_workers(std::ssize(cases), engine::available_cores(), [&](int index) {
    Scenario scenario = cases[index].loaded.scenario;
    const auto platform = std::make_shared<Platform>(*scenario.platform);
    Software& software = scenario.main().job.training.software;
    slow_down(software, platform->network,
              set_values(depends_on_[index], parameters_, values_of(index), platform->gpu, software));
    scenario.platform = platform;
    return regime_of(simulate_step(scenario.deploy()));
  });
}

Predictions StepCases::predictions(const std::vector<Regime>& steps) const {
  Predictions all;
  for (std::size_t index = 0; const RunCase& run : cases)
    all.push_back({run.group(), run.record["series"], run.record["id"], steps[index++].step.value(),
                   run.measured()["step_time_s"]});
  return all;
}

/// The search's bound stands in for the simulation, scaled to agree with it at the given parameters.
std::vector<Observation> StepCases::observe(const Predictions& simulated, const Values& at) const {
  std::vector<Observation> observations;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const auto bound = [this, index](const Values& values) {
      return bound_with(cases[index].loaded.scenario, depends_on_[index], parameters_, values).time.value();
    };
    const Prediction& prediction = simulated[index];
    const double scale = prediction.predicted / prediction.measured / bound(at);
    const auto peers =
        static_cast<double>(std::ranges::count(simulated, prediction.series, &Prediction::series));
    observations.push_back({(prediction.group == "moe" ? moe_weight : 1) / std::pow(peers, 0.75),
                            depends_on_[index],
                            [=](const Values& values) { return std::log(scale * bound(values)); }});
  }
  return observations;
}

/// A search needs the differences inside a sweep more than their level, so each layout is also set against
/// the fastest.
std::vector<Observation> StepCases::select(const std::vector<Observation>& observations,
                                           const std::function<bool(const RunCase&)>& is_kept) const {
  std::vector<Observation> kept;
  std::map<std::string, std::vector<std::size_t>> sweeps;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    if (!is_kept(cases[index])) continue;
    kept.push_back(observations[index]);
    if (cases[index].group() == "sweep") sweeps[cases[index].record["sweep"]].push_back(index);
  }
  for (const auto& [name, layouts] : sweeps) {
    const std::size_t fastest =
        std::ranges::min(layouts, {}, [&](std::size_t index) { return fitted[index].measured; });
    for (const std::size_t index : layouts) {
      // A layout that is far slower is no rival.
      const double rivalry = std::pow(fitted[fastest].measured / fitted[index].measured, 4);
      if (index == fastest) continue;
      kept.push_back({contrast_weight * rivalry / std::sqrt(layouts.size()), observations[index].depends_on,
                      [one = observations[index].error, other = observations[fastest].error](
                          const Values& values) { return one(values) - other(values); }});
    }
  }
  return kept;
}

void StepCases::refit() const {
  constexpr int rounds = 4;
  constexpr int rounds_between_simulations = 2;
  Values values = built_in_;
  std::vector<Observation> observations = observe(fitted, values);
  for (int round = 1; round <= rounds; ++round) {
    // A table holds only nearby, so each round goes a part of the way.
    const Values aim =
        fit(select(tables_of(observations, parameters_, values), [](const RunCase&) { return true; }),
            parameters_, values);
    for (std::size_t index = 0; index < values.size(); ++index)
      values[index] = std::lerp(values[index], aim[index], 0.7);
    if (round == rounds_between_simulations)
      observations =
          observe(predictions(simulate([&](std::size_t) -> const Values& { return values; })), values);
  }
  write_parameters(parameters_, values);
}

Predictions StepCases::with_sources_left_out() const {
  const std::vector<Observation> tables = tables_of(observe(fitted, built_in_), parameters_, built_in_);
  std::vector<Json> parts;
  for (const RunCase& run : cases) {
    if (std::ranges::count(parts, run.record["publisher"]) == 0) parts.push_back(run.record["publisher"]);
  }
  const std::vector<Values> without =
      engine::map_in_workers(std::ssize(parts), engine::available_cores(), [&](int part) {
        return fit(select(tables, [&](const RunCase& run) { return run.record["publisher"] != parts[part]; }),
                   parameters_, built_in_);
      });
  return predictions(simulate([&](std::size_t index) -> const Values& {
    return without[std::ranges::find(parts, cases[index].record["publisher"]) - parts.begin()];
  }));
}

/// A run that crashed should be over the GPU's memory by a margin, and one that ran under it. Readings count
/// for less, since a cache that is not pressed takes more than it needs.
void refit_memory(const std::vector<RunCase>& runs) {
  constexpr double margin = 1.03;

  constexpr double reading_weight = 0.1;
  const auto [parameters, built_in] = read_parameters("memory");
  std::vector<Observation> observations;
  for (const RunCase& run : runs) {
    const std::vector<std::size_t> behind = parameters_behind(run.loaded.reading, parameters);
    if (behind.empty()) continue;
    const auto reserved = [&, behind, &all = parameters](const Values& values) {
      return bound_with(run.loaded.scenario, behind, all, values).memory.reserved();
    };
    const bool crashed = run.has("oom");
    observations.push_back(
        {1, behind, [=, &run](const Values& values) {
           const double excess = std::log(reserved(values) / run.loaded.scenario.platform->gpu.memory);
           return crashed ? std::min(0.0, excess - std::log(margin)) : std::max(0.0, excess);
         }});
    if (!run.has("peak_reserved_gib")) continue;
    const Bytes reading = gibibyte * run.measured()["peak_reserved_gib"].get<double>() +
                          (run.has("reserved_has_context") ? Bytes() : context_memory);
    observations.push_back(
        {reading_weight, behind, [=](const Values& values) { return std::log(reserved(values) / reading); }});
  }
  write_parameters(parameters, fit(observations, parameters, built_in));
}

Predictions peak_memory(const std::vector<RunCase>& runs) {
  Predictions predictions;
  for (const RunCase& run : runs) {
    if (run.has("peak_memory_gib"))
      predictions.push_back({run.loaded.scenario.main().job.training.software.name, run.record["series"],
                             run.record["id"], memory_of(run).tensors() / gibibyte,
                             run.measured()["peak_memory_gib"]});
  }
  return predictions;
}

Verdicts judge_sweeps(const std::vector<RunCase>& runs) {
  struct Tried {
    bool is_refused;
    Seconds predicted;
    Seconds measured;
  };
  std::vector<const RunCase*> swept;
  for (const RunCase& run : runs) {
    if (run.group() == "sweep") swept.push_back(&run);
  }
  const std::vector<Seconds> times = engine::map_in_workers(
      std::ssize(swept), engine::available_cores(),
      [&](int index) { return simulate_step(swept[index]->loaded.scenario.deploy()).time; });
  std::map<std::string, std::vector<Tried>> sweeps;
  std::array<std::vector<bool>, 2> is_wrong;
  for (std::size_t index = 0; const RunCase* run : swept) {
    const bool fits = is_said_to_fit(*run);
    sweeps[run->record["sweep"]].push_back(
        {!fits, times[index++], Seconds(run->measured().value("step_time_s", forever.value()))});
    is_wrong.at(run->has("oom") ? 1 : 0).push_back(fits == run->has("oom"));
  }
  std::vector<bool> crashes;
  std::vector<double> losses;
  for (auto& [name, tried] : sweeps) {
    std::ranges::stable_sort(tried, {},
                             [](const Tried& each) { return std::pair(each.is_refused, each.predicted); });
    const bool crashed = tried.front().measured == forever;
    if (std::erase_if(tried, [](const Tried& each) { return each.measured == forever; }) > 0 &&
        !tried.empty())
      crashes.push_back(crashed);
    if (tried.size() >= 3)
      losses.push_back(tried.front().measured / std::ranges::min(tried, {}, &Tried::measured).measured - 1);
  }
  return {share_of(is_wrong[0]), share_of(is_wrong[1]), share_of(crashes),
          std::reduce(losses.begin(), losses.end()) / std::ssize(losses)};
}

double share_judged_not_to_fit(const std::vector<RunCase>& runs) {
  std::vector<bool> is_refused;
  for (const RunCase& run : runs) {
    if (run.group() != "sweep") is_refused.push_back(!is_said_to_fit(run));
  }
  return share_of(is_refused);
}

}  // namespace trainsim
