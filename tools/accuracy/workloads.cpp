#include "tools/accuracy/workloads.hpp"

#include "sim/keys/catalog.hpp"

namespace trainsim {
namespace {

/// A stage says less than a whole step, and a server's speed less than a real cycle.
constexpr double stage_weight = 0.4;
constexpr double decoding_weight = 0.15;

bool is_decoding(const RunCase& run) { return run.group() == "decoding"; }

/// The estimate stands in for the engines' simulation.
RlStages stages_after(const Deployment& before, const Deployment& after, const CycleResult& cycle) {
  const Gpu& gpu = before.platform->gpu;
  const Blocks blocks = before.blocks();
  RlStages stages = trainer_stages(after.job, blocks, gpu, cycle.trainer);
  stages[RlStage::sync] +=
      cycle.stages[RlStage::sync] - trainer_stages(before.job, blocks, gpu, cycle.trainer)[RlStage::sync];
  stages[RlStage::generate] = estimate_generation(after.job, after.interconnect());
  return stages;
}

}  // namespace

WorkloadCases::WorkloadCases() {
  std::tie(parameters_, built_in_) = read_parameters("other");
  for (const char* file : {"workloads.jsonl", "decoding.jsonl"}) {
    for (const Json& record : read_data(file))
      cases.push_back({record, load_scenario(tree_of(record["scenario"]))});
  }
  const auto whole_steps = static_cast<int>(std::ranges::find_if(cases, is_decoding) - cases.begin());
  std::vector<StepResult> steps =
      engine::map_in_workers(whole_steps, engine::available_cores(),
                             [&](int index) { return simulate_step(cases[index].loaded.scenario.deploy()); });
  steps.resize(cases.size());
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const RunCase& run = cases[index];
    const Deployment deployment = run.loaded.scenario.deploy();
    if (is_decoding(run)) steps[index].time = estimate_generation(deployment.job, deployment.interconnect());
    regimes_.push_back(regime_of(steps[index]));
    fitted.push_back({run.group(), run.record["series"], run.record["id"], steps[index].time.value(),
                      run.measured()[is_decoding(run) ? "generate_s" : "step_time_s"]});
  }
  for (std::size_t index = 0; index < cases.size(); ++index) observe(index, steps[index]);

  std::map<Json, Values> without;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const auto [values, is_new] = without.try_emplace(cases[index].record["part"]);
    if (is_new) values->second = fit_without(values->first);
    Prediction& prediction = left_out.emplace_back(fitted[index]);
    const Observation& own = std::ranges::find(observed_, index, &Observed::index)->observation;
    prediction.predicted = prediction.measured * std::exp(own.error(values->second));
  }
}

void WorkloadCases::observe(std::size_t index, const StepResult& step) {
  const RunCase& run = cases[index];
  const Deployment deployment = run.loaded.scenario.deploy();
  std::vector<std::size_t> used = parameters_behind(run.loaded.reading, parameters_);
  std::erase_if(used, [&](std::size_t each) {
    return find_idleness(fmt::format("training.software.{}", parameters_[each].key.name), deployment, true)
        .has_value();
  });
  const auto add = [&](double weight, double error, const std::function<Seconds(const Deployment&)>& figure) {
    const auto figure_at = [&](const Values& values) {
      Deployment changed = deployment;
      Gpu gpu = deployment.platform->gpu;
      set_values(used, parameters_, values, gpu, changed.job.training.software);
      return figure(changed);
    };
    const Seconds now = figure_at(built_in_);
    const auto peers =
        static_cast<double>(std::ranges::count(fitted, fitted[index].series, &Prediction::series));
    const Observation exact{weight / std::sqrt(peers), used,
                            [&](const Values& values) { return error + std::log(figure_at(values) / now); }};
    observed_.push_back({index, tabulated(exact, parameters_, built_in_)});
  };
  const double error = std::log1p(fitted[index].error());
  if (is_decoding(run))
    return add(decoding_weight, error,
               [](const Deployment& of) { return estimate_generation(of.job, of.interconnect()); });
  if (!step.cycle)
    return add(1, error, [](const Deployment& of) {
      return engine::in_worker([&] { return simulate_step(of).time; });
    });
  const RlStages& simulated = step.cycle->stages;
  const double scale =
      simulated[RlStage::generate] / estimate_generation(deployment.job, deployment.interconnect());
  add(1, error, [&](const Deployment& of) {
    RlStages stages = stages_after(deployment, of, *step.cycle);
    stages[RlStage::generate] *= scale;
    return cycle_of(stages, lag_of(of.job) > 0);
  });
  for (const RlStage stage : all_of<RlStage>()) {
    const std::string figure = fmt::format("{}_s", name_of(stage));
    if (run.has(figure.c_str()))
      add(stage_weight, std::log(simulated[stage].value() / run.measured()[figure].get<double>()),
          [&](const Deployment& of) { return stages_after(deployment, of, *step.cycle)[stage]; });
  }
}

Values WorkloadCases::fit_without(const Json& part) const {
  std::vector<Observation> kept;
  for (const auto& [index, observation] : observed_) {
    if (cases[index].record["part"] != part && !observation.depends_on.empty()) kept.push_back(observation);
  }
  return fit(kept, parameters_, built_in_);
}

void WorkloadCases::refit() const { write_parameters(parameters_, fit_without({})); }

std::vector<MeasuredSeries> WorkloadCases::evidence(const Json& without_part) const {
  std::vector<std::pair<std::string, MeasuredSeries>> runs;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    if (is_decoding(cases[index]) || cases[index].record["part"] == without_part) continue;
    MeasuredSeries one = describe_run(cases[index].loaded.scenario.deploy(), regimes_[index]);
    one.runs.front().error = one.runs.front().unexplained = std::log1p(left_out[index].error());
    runs.emplace_back(fitted[index].series, one);
  }
  return joined(runs);
}

double WorkloadCases::coverage(const std::string& kind) const {
  double held = 0;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    if (cases[index].group() != kind) continue;
    Regime regime = regimes_[index];
    regime.step = Seconds(left_out[index].predicted);
    const KnownError known =
        known_error(cases[index].loaded.scenario.deploy(), regime, evidence(cases[index].record["part"]));
    const Seconds measured(left_out[index].measured);
    held += known.shortest <= measured && measured <= known.longest ? 1 : 0;
  }
  return held / static_cast<double>(in_group(fitted, kind).size());
}

std::vector<MeasuredSeries> joined(const std::vector<std::pair<std::string, MeasuredSeries>>& runs) {
  std::map<std::string, MeasuredSeries> named;
  for (const auto& [name, one] : runs) {
    const auto [entry, is_new] = named.try_emplace(name, one);
    if (is_new) continue;
    MeasuredSeries& series = entry->second;
    series.runs.push_back(one.runs.front());
    for (const auto most :
         {&MeasuredSeries::most_gpus, &MeasuredSeries::most_parameters, &MeasuredSeries::longest_sequence})
      series.*most = std::max(series.*most, one.*most);
    std::ranges::copy_if(one.traits, std::back_inserter(series.traits), [&](const std::string& trait) {
      return std::ranges::count(series.traits, trait) == 0;
    });
  }
  std::vector<MeasuredSeries> all;
  all.reserve(named.size());
  for (auto& entry : named) all.push_back(std::move(entry.second));
  return all;
}

}  // namespace trainsim
