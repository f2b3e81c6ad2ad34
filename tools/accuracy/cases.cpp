#include "tools/accuracy/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <numeric>

#include "models/hardware/kernels.hpp"
#include "models/workload/step_bound.hpp"
#include "sim/engine/worker.hpp"
#include "sim/formats/scenario/readers.hpp"
#include "sim/step/step.hpp"
#include "sim/study/collective.hpp"

namespace trainsim {
namespace {

/// MoE runs scatter far more than dense ones, and should not bend what they share.
constexpr double moe_weight = 0.5;

Tree tree_of(const Json& json) {
  return parse_yaml(json.dump(), std::make_shared<const Source>(Source{"measurement"}));
}

/// The parameters whose file is where the reading took that key from.
std::vector<std::size_t> parameters_behind(const Reading& reading, const Parameters& parameters) {
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const auto is_it = [&](const Setting& setting) {
      return setting.key.ends_with(fmt::format(".{}", parameters[index].meaning->key)) &&
             setting.source.starts_with(fmt::format("built-in {}:", parameters[index].preset()));
    };
    if (std::ranges::any_of(reading.settings, is_it)) found.push_back(index);
  }
  return found;
}

void set_values(const std::vector<std::size_t>& which, const Parameters& parameters, Gpu& gpu,
                Software& software) {
  for (const std::size_t index : which)
    parameters[index].meaning->set(gpu, software, parameters[index].value);
}

StepBound bound_of(const Job& job, const Gpu& gpu, const Platform& platform) {
  const int domain = platform.fabric.largest_domain();
  return bound_step(job, cost_blocks(job, gpu, domain),
                    cut_into_chunks(job.model, job.pipeline_shape().chunks()),
                    describe_interconnect(gpu, platform.network, platform.fabric), domain);
}

StepBound bound_of(const Scenario& scenario) {
  return bound_of(scenario.job, scenario.platform->gpu, *scenario.platform);
}

Gpu gpu_named(const Json& name, Reading& reading) {
  Section holder(tree_of({{"gpu", name}}), "", reading);
  return read_gpu(holder);
}

Seconds kernel_time(const Json& row, const Gpu& gpu) {
  const bool is_fp8 = row["precision"] == "fp8";
  const double clock = row["kind"] != "sustained" ? 1
                       : is_fp8                   ? gpu.sustained_clock_fp8
                                                  : gpu.sustained_clock;
  if (row["op"] != "attention")
    return gemm_time(
        gpu, {row["m"], row["n"], row["k"], row["batch"], is_fp8 ? Precision::fp8 : Precision::bf16}, clock);
  const double length = row["seq"];
  const Attention shape{row["batch"].get<double>() * row["heads"].get<double>(),
                        length,
                        row["causal"] == 1 ? length / 2 : length,
                        length,
                        row["head_dim"],
                        row["head_dim"]};
  const double efficiency =
      row["portable"] == true ? gpu.portable_attention_efficiency : gpu.attention_efficiency;
  return (row["direction"] != "bwd" ? attention_forward_time(gpu, shape, efficiency) : Seconds()) +
         (row["direction"] != "fwd" ? attention_backward_time(gpu, shape, efficiency) : Seconds());
}

}  // namespace

std::vector<Json> read_data(const std::string& name) {
  std::ifstream file("tools/accuracy/data/" + name);
  if (!file)
    throw std::runtime_error("run this from the project's root: tools/accuracy/data/" + name +
                             " is not here");
  std::vector<Json> records;
  for (std::string line; std::getline(file, line);) records.push_back(Json::parse(line));
  return records;
}

Predictions in_group(Predictions predictions, const std::string& group) {
  std::erase_if(predictions, [&](const Prediction& each) { return each.group != group; });
  return predictions;
}

Score score_of(const Predictions& predictions) {
  std::map<std::string, std::vector<double>> errors;
  for (const Prediction& each : predictions) errors[each.series].push_back(std::abs(each.error()));
  const auto mean_of = [](const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  };
  std::vector<double> means;
  means.reserve(errors.size());
  for (const auto& series : errors) means.push_back(mean_of(series.second));
  std::ranges::sort(means);
  const std::size_t count = means.size();
  return {predictions.size(),
          count,
          mean_of(means),
          (means[(count - 1) / 2] + means[count / 2]) / 2,
          means[std::max(9 * (count - 1) / 10, count / 2)],
          means.back()};
}

StepCases::StepCases() : built_in_(read_parameters("training")) {
  for (const Json& record : read_data("steps.jsonl")) {
    cases_.push_back({record, load_scenario(tree_of(record["scenario"]))});
    depends_on_.push_back(parameters_behind(cases_.back().loaded.reading, built_in_));
  }
}

Scenario StepCases::scenario_with(std::size_t index, const Parameters& parameters) const {
  Scenario scenario = cases_[index].loaded.scenario;
  Platform platform = *scenario.platform;
  set_values(depends_on_[index], parameters, platform.gpu, scenario.job.training.software);
  scenario.platform = std::make_shared<const Platform>(std::move(platform));
  return scenario;
}

Predictions StepCases::simulate(const std::function<const Parameters&(std::size_t)>& parameters_of) const {
  const std::vector<Seconds> times = engine::map_in_workers(
      static_cast<int>(cases_.size()), engine::available_cores(),
      [&](int index) { return simulate_step(scenario_with(index, parameters_of(index))).time; });
  Predictions predictions;
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    const Json& record = cases_[index].record;
    predictions.push_back({record["kind"], record["series"], record["id"], times[index].value(),
                           record["measured"]["step_time_s"]});
  }
  return predictions;
}

Predictions StepCases::step_times() const {
  return simulate([&](std::size_t) -> const Parameters& { return built_in_; });
}

/// The search's bound stands in for the simulation, scaled to agree with it at the given parameters.
std::vector<Observation> StepCases::observe(const Predictions& simulated,
                                            const Parameters& parameters) const {
  std::vector<Observation> observations;
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    const auto bound = [this, index](const Parameters& values) {
      const Scenario& scenario = cases_[index].loaded.scenario;
      Job job = scenario.job;
      Gpu gpu = scenario.platform->gpu;
      set_values(depends_on_[index], values, gpu, job.training.software);
      return bound_of(job, gpu, *scenario.platform).time.value();
    };
    const Prediction& prediction = simulated[index];
    const double scale = prediction.predicted / prediction.measured / bound(parameters);
    const auto peers =
        static_cast<double>(std::ranges::count(simulated, prediction.series, &Prediction::series));
    observations.push_back({(prediction.group == "moe" ? moe_weight : 1) / std::sqrt(peers),
                            depends_on_[index],
                            [=](const Parameters& values) { return std::log(scale * bound(values)); }});
  }
  return observations;
}

Parameters StepCases::refit() const {
  constexpr int rounds = 2;
  Parameters parameters = built_in_;
  for (int round = 0; round < rounds; ++round)
    parameters =
        fit(observe(simulate([&](std::size_t) -> const Parameters& { return parameters; }), parameters),
            parameters);
  return parameters;
}

Predictions StepCases::held_out_step_times(const Predictions& as_fitted) const {
  const std::vector<Observation> observations = observe(as_fitted, built_in_);
  const Linearisation around_fit(observations, built_in_);
  std::map<std::string, Parameters> without;
  for (const Prediction& prediction : as_fitted) {
    std::vector<bool> left_out;
    for (const Prediction& other : as_fitted) left_out.push_back(other.series == prediction.series);
    if (!without.contains(prediction.series)) without[prediction.series] = around_fit.solve(left_out);
  }
  return simulate(
      [&](std::size_t index) -> const Parameters& { return without.at(as_fitted[index].series); });
}

Predictions StepCases::peak_memory() const {
  Predictions predictions;
  for (const StepCase& each : cases_) {
    const Json& record = each.record;
    if (!record["measured"].contains("peak_memory_gib")) continue;
    predictions.push_back({"memory", record["series"], record["id"],
                           bound_of(each.loaded.scenario).peak_memory / Bytes(0x1p30),
                           record["measured"]["peak_memory_gib"]});
  }
  return predictions;
}

int StepCases::not_fitting() const {
  return static_cast<int>(std::ranges::count_if(cases_, [](const StepCase& each) {
    return !fits(bound_of(each.loaded.scenario).peak_memory, each.loaded.scenario.platform->gpu);
  }));
}

Predictions kernel_times() {
  Predictions predictions;
  for (const Json& row : read_data("kernels.jsonl")) {
    Reading reading;
    const std::string name = std::to_string(predictions.size());
    predictions.push_back({fmt::format("{}, {}", row["op"] == "attention" ? "attention" : "GEMM",
                                       row["kind"].get<std::string>()),
                           name, name, kernel_time(row, gpu_named(row["gpu"], reading)) / microsecond,
                           row["time_us"]});
  }
  return predictions;
}

Parameters refit_kernels() {
  const Parameters parameters = read_parameters("kernel");
  std::vector<Observation> observations;
  for (const Json& row : read_data("kernels.jsonl")) {
    if (row["kind"] != "benchmark") continue;
    Reading reading;
    const Gpu built_in = gpu_named(row["gpu"], reading);
    const std::vector<std::size_t> behind = parameters_behind(reading, parameters);
    observations.push_back({1, behind, [=](const Parameters& values) {
                              Gpu gpu = built_in;
                              Software unused;
                              set_values(behind, values, gpu, unused);
                              return std::log(kernel_time(row, gpu) / microsecond /
                                              row["time_us"].get<double>());
                            }});
  }
  return fit(observations, parameters);
}

Predictions collective_times() {
  Predictions predictions;
  for (const Json& record : read_data("collectives.jsonl")) {
    Reading reading;
    const Platform platform = read_platform(tree_of(record["platform"]), reading, {});
    BenchmarkSetup setup;
    setup.op = one_of<Op>(record["op"].get<std::string>());
    setup.gpus_per_node = record["gpus_per_node"].get<int>();
    if (record.contains("algorithm"))
      setup.algorithm = row_of(algorithms())(record["algorithm"].get<std::string>());
    std::vector<Bytes> sizes;
    for (const Json& point : record["measured"]) sizes.emplace_back(point["bytes"].get<double>());
    const Json rows = collective_study(platform, reading, setup, sizes)["results"];
    for (std::size_t index = 0; index < sizes.size(); ++index) {
      predictions.push_back({sizes[index] >= 64 * mebibyte ? "large" : "small", record["series"],
                             show(sizes[index]), rows[index]["time_s"], record["measured"][index]["time_s"]});
    }
  }
  return predictions;
}

}  // namespace trainsim
