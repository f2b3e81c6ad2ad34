
#include <iostream>

#include "sim/formats/files/files.hpp"
#include "tools/accuracy/study.hpp"

// Run through tools/accuracy.sh, which rebuilds between the steps that change the built-in files.

namespace trainsim {
namespace {

/// What `run` states its error from: one row for each series.
std::string known_error_table(const std::vector<MeasuredSeries>& evidence) {
  const auto rounded = [](Coordinates numbers) {
    for (double& number : numbers) number = std::round(number * 1e3) / 1e3;
    return numbers;
  };
  std::vector<std::string> lines;
  for (const MeasuredSeries& series : evidence) {
    Json row{{"kind", series.kind},
             {"gpu", series.gpu},
             {"software", series.software},
             {"hardware", rounded(series.hardware)},
             {"stack", rounded(series.stack)},
             {"traits", series.traits},
             {"most_gpus", std::llround(series.most_gpus)},
             {"most_parameters", std::llround(series.most_parameters)},
             {"longest_sequence", std::llround(series.longest_sequence)}};
    for (const MeasuredRun& run : series.runs)
      row["runs"].push_back({{"error", rounded({run.error}).front()},

                             {"unexplained", rounded({run.unexplained}).front()},
                             {"regime", rounded(run.regime)}});
    lines.push_back(row.dump());
  }
  return fmt::format("[\n{}\n]\n", fmt::join(lines, ",\n"));
}

void write_report() {
  const AccuracyStudy study;
  std::vector<MeasuredSeries> evidence = study.evidence();
  std::ranges::copy(study.workloads.evidence(), std::back_inserter(evidence));
  write_atomically("models/evidence/known_error.json", known_error_table(evidence));
  write_atomically("docs/accuracy.svg", accuracy_plot(study.source_out));
  write_atomically("docs/accuracy.md", accuracy_page(study));
}

/// Each case's error as fitted and with its source left out, and its wait for the host.
void list_errors() {
  const StepCases steps(read_runs());
  const Predictions source_out = steps.with_sources_left_out();
  for (std::size_t index = 0; const Prediction& each : steps.fitted) {
    fmt::print("{}\t{}\t{}\t{:+.3f}\t{:+.3f}\t{:.2f}\n", each.name, each.group, each.series, each.error(),
               source_out[index].error(), steps.regimes[index].launching);
    ++index;
  }
}

void list_workload_errors() {
  const WorkloadCases workloads;
  for (std::size_t index = 0; const Prediction& each : workloads.fitted)
    fmt::print("{}\t{}\t{}\t{:+.3f}\t{:+.3f}\n", each.name, each.group, each.series, each.error(),
               workloads.left_out[index++].error());
}

bool check() {
  const AccuracyStudy study;
  const Predictions& fitted = study.steps.fitted;
  const Predictions memory = peak_memory(study.runs);
  const std::map<std::string, double> figures{
      {"dense mean", score_of(in_group(fitted, "dense")).mean},
      {"dense p90", score_of(in_group(fitted, "dense")).p90},
      {"dense mean, source left out", score_of(in_group(study.source_out, "dense")).mean},
      {"moe median", score_of(in_group(fitted, "moe")).median},
      {"moe mean, source left out", score_of(in_group(study.source_out, "moe")).mean},
      {"moe median, source left out", score_of(in_group(study.source_out, "moe")).median},
      {"sweep mean", score_of(in_group(fitted, "sweep")).mean},
      {"sweep mean, source left out", score_of(in_group(study.source_out, "sweep")).mean},
      {"dense outside, source left out", 1 - study.coverage("dense").holds},
      {"moe outside, source left out", 1 - study.coverage("moe").holds},
      {"dense reach", study.coverage("dense").reach},
      {"moe reach", study.coverage("moe").reach},
      {"rl mean, part left out", score_of(in_group(study.workloads.left_out, "rl")).mean},
      {"diffusion mean, part left out", score_of(in_group(study.workloads.left_out, "diffusion")).mean},
      {"graph mean, part left out", score_of(in_group(study.workloads.left_out, "graph")).mean},
      {"decoding mean, part left out", score_of(in_group(study.workloads.left_out, "decoding")).mean},
      {"rl outside, part left out", 1 - study.workloads.coverage("rl")},
      {"megatron memory mean", score_of(in_group(memory, "megatron-2026")).mean},
      {"transformers memory mean", score_of(in_group(memory, "transformers-2026")).mean},
      {"judged not to fit", share_judged_not_to_fit(study.runs)},
      {"wrongly said to fit", study.verdicts.wrongly_fits},
      {"wrongly said not to fit", study.verdicts.wrongly_too_big},
      {"favourite out of memory", study.verdicts.favourite_out_of_memory},
      {"favourite's loss", study.verdicts.favourite_loses},
      {"goodput outside the range", 1 - score_of(study.goodputs, &RealGoodput::stated).inside},
      {"goodput median", score_of(study.goodputs, &RealGoodput::stated).median_error},
      {"goodput outside, source left out", 1 - score_of(study.goodputs, &RealGoodput::left_out).inside},
      {"goodput median, source left out", score_of(study.goodputs, &RealGoodput::left_out).median_error},
      {"stall median, source left out", median_factor(study.saves, "stall_s", &RealSave::left_out) - 1},
      {"save median, source left out", median_factor(study.saves, "save_s", &RealSave::left_out) - 1},
      {"load median, source left out", median_factor(study.saves, "load_s", &RealSave::left_out) - 1},
      {"stall median", median_factor(study.saves, "stall_s", &RealSave::stated) - 1},
      {"save median", median_factor(study.saves, "save_s", &RealSave::stated) - 1},
      {"load median", median_factor(study.saves, "load_s", &RealSave::stated) - 1},
      {"ecmp against packets", score_of(in_group(study.packets, "ecmp")).mean},
      {"spraying against packets", score_of(in_group(study.packets, "spraying")).mean},
      {"bad cables against packets", score_of(in_group(study.packets, "link fault")).mean},
      {"large collectives mean", score_of(in_group(study.collectives, "large")).mean},
      {"small collectives mean", score_of(in_group(study.collectives, "small")).mean}};
  bool holds = true;
  for (const Json& ceiling : read_data("ceilings.jsonl")) {
    const double figure = figures.at(ceiling["figure"]);
    const bool is_within = figure <= ceiling["at_most"].get<double>();
    fmt::print("{:32} {:>6}  at most {:>6}  {}\n", ceiling["figure"].get<std::string>(),
               show_percent(figure, 2), show_percent(ceiling["at_most"]), is_within ? "ok" : "WORSE");
    holds = holds && is_within;
  }
  for (const char* evidence : {"kernel", "training", "memory", "other"}) {
    const auto [parameters, values] = read_parameters(evidence);
    for (std::size_t index = 0; const Parameter& parameter : parameters) {
      if (!parameter.is_at_a_bound(values[index++])) continue;
      fmt::print("{}: {} is at its bound\n", parameter.file.string(), parameter.key.name);
      holds = false;
    }
  }
  return holds;
}

}  // namespace

}  // namespace trainsim

int main(int count, char** words) {
  using namespace trainsim;
  const std::map<std::string, void (*)()> tasks{{"fit-kernels", refit_kernels},
                                                {"fit-steps", [] { StepCases(read_runs()).refit(); }},
                                                {"fit-memory", [] { refit_memory(read_runs()); }},
                                                {"fit-workloads", [] { WorkloadCases().refit(); }},
                                                {"errors", list_errors},
                                                {"workload-errors", list_workload_errors},
                                                {"report", write_report}};
  const std::string task = count == 2 ? words[1] : "";
  try {
    if (task == "check") return check() ? 0 : 1;
    if (!tasks.contains(task)) {
      std::cerr << "usage: trainsim-accuracy check | fit-kernels | fit-steps | fit-memory | fit-workloads | "
                   "errors | workload-errors | report\n";
      return 2;
    }
    tasks.at(task)();
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
