#include "tools/accuracy/cases.hpp"

#include <boost/math/statistics/univariate_statistics.hpp>
#include <fstream>

#include "models/hardware/kernels.hpp"
#include "sim/formats/scenario/readers.hpp"
#include "sim/study/collective/collective.hpp"

namespace trainsim {
namespace {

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

Tree tree_of(const Json& json) { return parse_yaml(json.dump(), Place::in({"measurement"}).source); }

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

Predictions kernel_times() {
  Predictions predictions;
  for (const Json& row : read_data("kernels.jsonl")) {
    Reading reading;
    const std::string name = std::to_string(predictions.size());
    predictions.push_back({fmt::format("{}, {} | {}", row["op"] == "attention" ? "attention" : "GEMM",
                                       row["kind"].get<std::string>(), row.contains("fitted") ? "yes" : "no"),
                           name, name, kernel_time(row, gpu_named(row["gpu"], reading)) / microsecond,
                           row["time_us"]});
  }
  return predictions;
}

void refit_kernels() {
  const auto [parameters, built_in_values] = read_parameters("kernel");
  std::vector<Observation> observations;
  for (const Json& row : read_data("kernels.jsonl")) {
    if (!row.contains("fitted")) continue;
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

Predictions congested_slowdowns() {
  constexpr int draws = 60;
  Predictions predictions;
  for (const Json& record : read_data("packets.jsonl")) {
    const auto time_on = [&](const Json& blueprint, int seed) {
      Reading reading;
      BenchmarkSetup setup;
      setup.op = one_of<Op>(record["op"].get<std::string>());
      setup.algorithm = setup.op == Op::alltoall ? nullptr : row_of(algorithms())("ring");
      setup.placement = one_of<Placement>(record["placement"].get<std::string>());
      setup.seed = seed;
      // So large that NCCL's start-up, which the packets lack, does not count.
      return collective_study(read_platform(tree_of(blueprint), reading, {}), {}, setup, {512 * gigabyte})
          .rows[0]
          .time;
    };
    Json one_switch = record["platform"];
    one_switch["fabric"] = {{"topology", "top-of-rack"},
                            {"transport", one_switch["fabric"]["transport"]},
                            {"nodes_per_leaf", one_switch["nodes"]}};
    Seconds mean;
    for (int seed = 1; seed <= draws; ++seed) mean += time_on(record["platform"], seed) / draws;
    predictions.push_back(
        {record["series"], record["id"], record["id"], mean / time_on(one_switch, 1), record["slowdown"]});
  }
  return predictions;
}

}  // namespace trainsim
