#include "tools/accuracy/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/statistics/univariate_statistics.hpp>
#include <fstream>
#include <map>
#include <numeric>

#include "models/hardware/kernels.hpp"
#include "models/training/step_bound.hpp"
#include "sim/engine/worker.hpp"
#include "sim/input/scenario/readers.hpp"
#include "sim/step/step.hpp"
#include "sim/study/collective/collective.hpp"

namespace trainsim {
namespace {

/// MoE runs scatter far more than dense ones, and should not bend what they share.
constexpr double moe_weight = 0.5;

Tree tree_of(const Json& json) { return parse_yaml(json.dump(), Place::in({"measurement"}).source); }

/// The parameters whose file is where the reading took that key from.
std::vector<std::size_t> parameters_behind(const Reading& reading, const Parameters& parameters) {
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const auto is_it = [&](const Setting& setting) {
      return setting.preset == parameters[index].file.stem() &&
             split(setting.key, '.').back() == parameters[index].key.name;
    };
    if (std::ranges::any_of(reading.settings, is_it)) found.push_back(index);
  }
  return found;
}

void set_values(const std::vector<std::size_t>& which, const Parameters& parameters, const Values& values,
                Gpu& gpu, Software& software) {
  const std::array keys{software_keys(software), gpu_keys(gpu)};
  for (const std::size_t index : which)
    keys.at(parameters[index].is_of_gpu ? 1 : 0)[parameters[index].row].set(values[index]);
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
  using boost::math::statistics::mean;
  std::vector<double> means;
  means.reserve(errors.size());
  for (const auto& series : errors) means.push_back(mean(series.second));
  std::ranges::sort(means);
  const std::size_t count = means.size();
  return {predictions.size(),
          count,
          mean(means),
          (means[(count - 1) / 2] + means[count / 2]) / 2,
          means[std::max(9 * (count - 1) / 10, count / 2)],
          means.back()};
}

StepCases::StepCases() {
  std::tie(parameters_, built_in_) = read_parameters("training");
  for (const Json& record : read_data("steps.jsonl")) {
    cases_.push_back({record, load_scenario(tree_of(record["scenario"]))});
    depends_on_.push_back(parameters_behind(cases_.back().loaded.reading, parameters_));
  }
}

Predictions StepCases::simulate(const std::function<const Values&(std::size_t)>& values_of) const {
  const std::vector<Seconds> times =
      engine::map_in_workers(std::ssize(cases_), engine::available_cores(), [&](int index) {
        Scenario scenario = cases_[index].loaded.scenario;
        const auto platform = std::make_shared<Platform>(*scenario.platform);
        set_values(depends_on_[index], parameters_, values_of(index), platform->gpu,
                   scenario.job.training.software);
        scenario.platform = platform;
        return simulate_step(scenario).time;
      });
  Predictions predictions;
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    const Json& record = cases_[index].record;
    predictions.push_back({record["kind"], record["series"], record["id"], times[index].value(),
                           record["measured"]["step_time_s"]});
  }
  return predictions;
}

Predictions StepCases::step_times() const {
  return simulate([&](std::size_t) -> const Values& { return built_in_; });
}

/// The search's bound stands in for the simulation, scaled to agree with it at the given parameters.
std::vector<Observation> StepCases::observe(const Predictions& simulated, const Values& at) const {
  std::vector<Observation> observations;
  for (std::size_t index = 0; index < cases_.size(); ++index) {
    const auto bound = [this, index](const Values& values) {
      const Scenario& scenario = cases_[index].loaded.scenario;
      Job job = scenario.job;
      Gpu gpu = scenario.platform->gpu;
      set_values(depends_on_[index], parameters_, values, gpu, job.training.software);
      return bound_of(job, gpu, *scenario.platform).time.value();
    };
    const Prediction& prediction = simulated[index];
    const double scale = prediction.predicted / prediction.measured / bound(at);
    const auto peers =
        static_cast<double>(std::ranges::count(simulated, prediction.series, &Prediction::series));
    observations.push_back({(prediction.group == "moe" ? moe_weight : 1) / std::sqrt(peers),
                            depends_on_[index],
                            [=](const Values& values) { return std::log(scale * bound(values)); }});
  }
  return observations;
}

void StepCases::refit() const {
  Values values = built_in_;
  for (int round = 0; round < 2; ++round)
    values = fit(observe(simulate([&](std::size_t) -> const Values& { return values; }), values), parameters_,
                 values);
  write_parameters(parameters_, values);
}

Predictions StepCases::held_out_step_times(const Predictions& as_fitted) const {
  std::vector<Observation> tangents = observe(as_fitted, built_in_);
  for (Observation& each : tangents) each = linearised(each, parameters_, built_in_);
  std::map<std::string, Values> without;
  for (const Prediction& left_out : as_fitted) {
    if (without.contains(left_out.series)) continue;
    std::vector<Observation> rest = tangents;
    for (std::size_t index = 0; index < rest.size(); ++index)
      rest[index].weight *= as_fitted[index].series == left_out.series ? 0 : 1;
    without[left_out.series] = fit(rest, parameters_, built_in_);
  }
  return simulate([&](std::size_t index) -> const Values& { return without.at(as_fitted[index].series); });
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

void refit_kernels() {
  const auto [parameters, built_in_values] = read_parameters("kernel");
  std::vector<Observation> observations;
  for (const Json& row : read_data("kernels.jsonl")) {
    if (row["kind"] != "benchmark") continue;
    Reading reading;
    const Gpu built_in = gpu_named(row["gpu"], reading);
    const std::vector<std::size_t> behind = parameters_behind(reading, parameters);
    observations.push_back({1, behind, [=, &all = parameters](const Values& values) {
                              Gpu gpu = built_in;
                              Software unused;
                              set_values(behind, all, values, gpu, unused);
                              return std::log(kernel_time(row, gpu) / microsecond /
                                              row["time_us"].get<double>());
                            }});
  }
  write_parameters(parameters, fit(observations, parameters, built_in_values));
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
    const auto rows = collective_study(platform, reading, setup, sizes).rows;
    for (std::size_t index = 0; index < sizes.size(); ++index) {
      predictions.push_back({sizes[index] >= 64 * mebibyte ? "large" : "small", record["series"],
                             show(sizes[index]), rows[index].time.value(),
                             record["measured"][index]["time_s"]});
    }
  }
  return predictions;
}

}  // namespace trainsim
