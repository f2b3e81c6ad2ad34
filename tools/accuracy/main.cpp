#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <map>

#include "models/evidence/known_error.hpp"
#include "sim/output/files.hpp"
#include "tools/accuracy/cases.hpp"

// Run through tools/accuracy.sh, which rebuilds between the steps that change the built-in files.
namespace trainsim {
namespace {

/// What `run` states as the model's error: one row for each series.
std::string known_error_table(const StepCases& steps, const Predictions& held_out) {
  std::map<std::string, Json> rows;
  for (std::size_t index = 0; index < held_out.size(); ++index) {
    const Scenario& scenario = steps.cases()[index].loaded.scenario;
    const Job& job = scenario.job;
    Predictions series = held_out;
    std::erase_if(series, [&](const Prediction& each) { return each.series != held_out[index].series; });
    const Json first{{"kind", held_out[index].group},
                     {"gpu", scenario.platform->gpu.name},
                     {"software", job.training.software.name},
                     {"runs", series.size()},
                     {"error", std::round(score_of(series).mean * 1e4) / 1e4},
                     {"traits", Json::array()}};
    Json& row = rows.try_emplace(held_out[index].series, first).first->second;
    for (const auto& [key, value] : {std::pair{"most_gpus", 1.0 * job.layout.gpus()},
                                     {"most_parameters", total_parameters(job.model)},
                                     {"longest_sequence", job.training.sequence_length}}) {
      row[key] = std::llround(std::max(row.value(key, 0.0), value));
    }
    for (const std::string& trait : traits_of(scenario)) {
      if (std::find(row["traits"].begin(), row["traits"].end(), trait) == row["traits"].end())
        row["traits"].push_back(trait);
    }
  }
  std::vector<std::string> lines;
  lines.reserve(rows.size());
  for (const auto& row : rows) lines.push_back(row.second.dump());
  return fmt::format("[\n{}\n]\n", fmt::join(lines, ",\n"));
}

void write_report() {
  const StepCases steps;
  const Predictions fitted = steps.step_times();
  const Predictions held_out = steps.held_out_step_times(fitted);
  write_atomically("models/evidence/known_error.json", known_error_table(steps, held_out));
  write_atomically("docs/accuracy.svg", accuracy_plot(held_out));
  write_atomically("docs/accuracy.md", accuracy_page(steps, fitted, held_out));
}

bool check() {
  const StepCases steps;
  const Predictions fitted = steps.step_times();
  const Predictions held_out = steps.held_out_step_times(fitted);
  const Predictions collectives = collective_times();
  const std::map<std::string, double> figures{
      {"dense mean", score_of(in_group(fitted, "dense")).mean},
      {"dense p90", score_of(in_group(fitted, "dense")).p90},
      {"dense mean, left out", score_of(in_group(held_out, "dense")).mean},
      {"moe median", score_of(in_group(fitted, "moe")).median},
      {"memory mean", score_of(steps.peak_memory()).mean},
      {"judged not to fit", steps.not_fitting() / static_cast<double>(fitted.size())},
      {"large collectives mean", score_of(in_group(collectives, "large")).mean},
      {"small collectives mean", score_of(in_group(collectives, "small")).mean}};
  bool holds = true;
  for (const Json& ceiling : read_data("ceilings.jsonl")) {
    const double figure = figures.at(ceiling["figure"]);
    const bool is_within = figure <= ceiling["at_most"].get<double>();
    std::cout << fmt::format("{:24} {:>6}  at most {:>6}  {}\n", ceiling["figure"].get<std::string>(),
                             show_percent(figure, 2), show_percent(ceiling["at_most"]),
                             is_within ? "ok" : "WORSE");
    holds = holds && is_within;
  }
  return holds;
}

}  // namespace
}  // namespace trainsim

int main(int count, char** words) {
  const std::string task = count == 2 ? words[1] : "";
  try {
    if (task == "check") return trainsim::check() ? 0 : 1;
    if (task == "fit-kernels") {
      trainsim::refit_kernels();
    } else if (task == "fit-steps") {
      trainsim::StepCases().refit();
    } else if (task == "report") {
      trainsim::write_report();
    } else {
      std::cerr << "usage: trainsim-accuracy check | fit-kernels | fit-steps | report\n";
      return 2;
    }
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
