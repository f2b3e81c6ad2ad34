

#include "sim/formats/files/files.hpp"
#include "sim/report/json/json.hpp"
#include "tools/accuracy/study.hpp"

namespace trainsim {
namespace {

constexpr std::array groups{std::pair{"dense", "Dense"}, std::pair{"moe", "MoE"},
                            std::pair{"sweep", "Swept layouts"}};

std::string signed_percent(double share) { return fmt::format("{:+.1f}%", 100 * share); }

std::string score_row(const std::string& name, const Predictions& predictions) {
  const Score score = score_of(predictions);
  return fmt::format("| {} | {} | {} | {} | {} | {} | {} |\n", name, score.cases, score.series,
                     show_percent(score.mean), show_percent(score.median), show_percent(score.p90),
                     show_percent(score.worst));
}

/// What a user could work out without a simulator.
Predictions by_rule_of_thumb(const StepCases& steps) {
  constexpr double usual_mfu = 0.4;
  Predictions predictions = steps.fitted;
  for (std::size_t index = 0; const RunCase& run : steps.cases) {
    const Job& job = run.loaded.scenario.main().job;
    const FlopRate rate =
        run.loaded.scenario.platform->gpu.peak(job.training.precision) * job.layout.gpus() * usual_mfu;
    predictions[index++].predicted =
        (Flops(6 * job.parameters().active * job.tokens_per_step()) / rate).value();
  }
  return predictions;
}

std::string summary_section(const AccuracyStudy& study) {
  const Predictions memory = peak_memory(study.runs);
  std::string text = "| | Cases | Series | Mean | Median | p90 | Worst |\n|---|--:|--:|--:|--:|--:|--:|\n";
  for (const auto& [group, name] : groups) {
    text +=
        score_row(fmt::format("{}: step time, source left out", name), in_group(study.source_out, group)) +
        score_row("... by 6ND at 40% MFU", in_group(by_rule_of_thumb(study.steps), group)) +
        score_row("... as fitted", in_group(study.steps.fitted, group));
  }
  return text + score_row("Peak tensors, Megatron", in_group(memory, "megatron-2026")) +
         score_row("Peak tensors, transformers", in_group(memory, "transformers-2026")) +
         score_row("Collectives, 64 MiB and over", in_group(study.collectives, "large")) +
         score_row("Collectives, 1 to 64 MiB", in_group(study.collectives, "small"));
}

std::string range_section(const AccuracyStudy& study) {
  std::string text = "| | Median reach, each way | Real steps inside |\n|---|--:|--:|\n";
  for (const auto& [group, name] : groups) {
    const Coverage coverage = study.coverage(group);
    text += fmt::format("| {} | {} | {} |\n", name, show_percent(coverage.reach, 0),
                        show_percent(coverage.holds, 0));
  }
  return text;
}

std::string verdict_section(const AccuracyStudy& study) {
  std::string text = "| | Share |\n|---|--:|\n";
  for (const auto& [name, share] :
       {std::pair{"Layouts that ran out of memory, but are said to fit", study.verdicts.wrongly_fits},
        {"Layouts that ran, but are said not to fit", study.verdicts.wrongly_too_big},
        {"Sweeps in which trainsim's favourite ran out of memory", study.verdicts.favourite_out_of_memory},
        {"What its favourite loses against the best that ran", study.verdicts.favourite_loses},
        {"Runs outside the sweeps that are said not to fit", share_judged_not_to_fit(study.runs)}})
    text += fmt::format("| {} | {} |\n", name, show_percent(share));
  return text;
}

std::string source_section(const AccuracyStudy& study) {
  struct Source {
    Predictions fitted, left_out, by_rule;
  };
  const Predictions by_rule = by_rule_of_thumb(study.steps);
  std::map<std::string, Source> sources;
  for (std::size_t index = 0; const RunCase& run : study.steps.cases) {
    Source& source = sources[fmt::format("{} | {}", run.group(), run.record["publisher"].get<std::string>())];
    source.fitted.push_back(study.steps.fitted[index]);
    source.left_out.push_back(study.source_out[index]);
    source.by_rule.push_back(by_rule[index++]);
  }
  std::string text =
      "| Kind | Source | Cases | Series | Mean, left out | As fitted | By 6ND at 40% MFU "
      "|\n|---|---|--:|--:|--:|--:|--:|\n";
  for (const auto& [name, source] : sources) {
    const Score score = score_of(source.fitted);
    text += fmt::format("| {} | {} | {} | {} | {} | {} |\n", name, score.cases, score.series,
                        show_percent(score_of(source.left_out).mean), show_percent(score.mean),
                        show_percent(score_of(source.by_rule).mean));
  }
  return text;
}

std::string worst_section(const Predictions& fitted) {
  constexpr std::size_t shown = 6;
  std::string text = "| Case | Series | Predicted | Measured | Error |\n|---|---|--:|--:|--:|\n";
  for (const char* group : {"dense", "moe"}) {
    Predictions worst = in_group(fitted, group);
    std::ranges::stable_sort(worst, std::greater(),
                             [](const Prediction& each) { return std::abs(each.error()); });
    for (const Prediction& each : std::span(worst).first(shown)) {
      text += fmt::format("| {} | {} | {} s | {} s | {} |\n", each.name,
                          each.series.substr(each.series.find('/') + 1), show(each.predicted),
                          show(each.measured), signed_percent(each.error()));
    }
  }
  return text;
}

std::string packet_section(const Predictions& packets) {
  std::string text =
      "| | Cases | Mean | Worst | That case | Here | Packets |\n|---|--:|--:|--:|---|--:|--:|\n";
  for (const auto& [group, name] :
       {std::pair{"ecmp", "ECMP"}, {"spraying", "Spraying"}, {"link fault", "A slow or dead cable"}}) {
    const Predictions cases = in_group(packets, group);
    const Score score = score_of(cases);
    const Prediction worst =
        std::ranges::max(cases, {}, [](const Prediction& each) { return std::abs(each.error()); });
    text +=
        fmt::format("| {} | {} | {} | {} | {} | {} | {} |\n", name, score.cases, show_percent(score.mean),
                    signed_percent(worst.error()), worst.name, show(worst.predicted), show(worst.measured));
  }
  return text;
}

/// A scenario is a shipped file, or is written in place.
std::string scenario_section(const std::string& data) {
  std::string text =
      "| Run | Figure | Predicted | Published | Error | Fitted on it |\n|---|---|--:|--:|--:|---|\n";
  for (const Json& entry : read_data(data)) {
    const Json& given = entry["scenario"];
    const auto changes = entry.value("set", std::vector<std::string>());
    const Tree tree = given.is_string() ? load_scenario_tree(given.get<std::string>(), changes)
                                        : with_assignments(tree_of(given), changes);
    const std::string name = entry["run"];
    const Json result =
        Json::parse(as_json(run_study(load_scenario(tree), {.jobs = engine::available_cores()})));
    for (const Json& figure : entry["figures"]) {
      const double predicted =
          result[Json::json_pointer(figure["at"])].get<double>() * figure.value("times", 1.0);
      text += fmt::format(
          "| {} | {} | {} | {} | {} | {} |\n",
          given.is_string() ? fmt::format("[{}](../{})", name, given.get<std::string>()) : name,
          figure["name"].get<std::string>(), show(predicted), show(figure["published"].get<double>()),
          signed_percent(predicted / figure["published"].get<double>() - 1),
          figure["fitted"].get<std::string>());
    }
  }
  return text;
}

std::string parameter_section(const std::string& evidence) {
  const auto [parameters, values] = read_parameters(evidence);
  std::map<std::pair<bool, std::size_t>, std::string> rows;
  for (std::size_t index = 0; const Parameter& parameter : parameters) {
    const Key& key = parameter.key;
    std::string& row = rows[{!parameter.is_of_gpu, parameter.row}];
    const auto [least, most, prior, doubt, like] = key.plausible;
    row += row.empty() ? fmt::format("| `{0}` | {1} to {2}{3} | {4} ± {5}{3} | ", key.name, least, most,
                                     key.unit, prior, doubt)
                       : ", ";
    row += fmt::format("{} {:g}", parameter.file.stem().string(), values[index++]);
  }
  std::string text =
      fmt::format("{} values:\n\n| Key | Bounds | Prior | Values |\n|---|---|---|---|\n", parameters.size());
  for (const auto& row : rows) text += row.second + " |\n";
  return text;
}

std::string workload_section(const WorkloadCases& workloads) {
  std::string text =
      "| Work | Cases | Series | Mean, as fitted | Mean, part left out | Median, part left out | Inside the "
      "range |\n|---|--:|--:|--:|--:|--:|--:|\n";
  for (const auto& [kind, name] : {std::pair{"rl", "Reinforcement learning"},
                                   {"diffusion", "Diffusion"},
                                   {"graph", "R-GAT"},
                                   {"decoding", "Decoding alone"}}) {
    const Score score = score_of(in_group(workloads.left_out, kind));
    text += fmt::format("| {} | {} | {} | {} | {} | {} | {} |\n", name, score.cases, score.series,
                        show_percent(score_of(in_group(workloads.fitted, kind)).mean),
                        show_percent(score.mean), show_percent(score.median),
                        kind == std::string("decoding") ? "-" : show_percent(workloads.coverage(kind), 0));
  }
  return text;
}

std::string kernel_section() {
  std::map<std::string, Predictions> kinds;
  for (const Prediction& each : kernel_times()) kinds[each.group].push_back(each);
  std::string text = "| Kernels | Fitted | Cases | Mean | Median | p90 |\n|---|---|--:|--:|--:|--:|\n";
  for (const auto& [name, predictions] : kinds) {
    const Score score = score_of(predictions);
    text += fmt::format("| {} | {} | {} | {} | {} |\n", name, score.cases, show_percent(score.mean),
                        show_percent(score.median), show_percent(score.p90));
  }
  return text;
}

}  // namespace

std::string accuracy_page(const AccuracyStudy& study) {
  return fmt::format(fmt::runtime(read_text("tools/accuracy/page.md", 1U << 20U)),
                     fmt::arg("summary", summary_section(study)), fmt::arg("ranges", range_section(study)),
                     fmt::arg("verdicts", verdict_section(study)), fmt::arg("sources", source_section(study)),
                     fmt::arg("packets", packet_section(study.packets)),
                     fmt::arg("worst", worst_section(study.steps.fitted)),
                     fmt::arg("memory_parameters", parameter_section("memory")),
                     fmt::arg("scenarios", scenario_section("scenarios.jsonl")),
                     fmt::arg("operations", goodput_tables(study.goodputs)),
                     fmt::arg("save_times", save_tables(study.saves)),
                     fmt::arg("goodput", scenario_section("goodput.jsonl")),
                     fmt::arg("saves", scenario_section("saves.jsonl")),
                     fmt::arg("training_parameters", parameter_section("training")),
                     fmt::arg("kernel_parameters", parameter_section("kernel")),
                     fmt::arg("workloads", workload_section(study.workloads)),
                     fmt::arg("workload_parameters", parameter_section("other")),
                     fmt::arg("kernels", kernel_section()));
}

std::string accuracy_plot(const Predictions& held_out) {
  // Logarithmic axes from 0.1 s to 300 s.
  const auto x = [](double seconds) { return 64 + 440 * std::log(seconds / 0.1) / std::log(3000.0); };
  const auto y = [&](double seconds) { return 524 - x(seconds); };
  std::string svg =
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 524 510" width="524" font-family="sans-serif" font-size="13">)"
      "\n<rect width=\"524\" height=\"510\" fill=\"#fff\"/>\n";
  for (const double tick : {0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0}) {
    svg += fmt::format(
        R"(<path d="M{0:.1f} 20V460M64 {1:.1f}H504" stroke="#e3e6ea"/><text x="{0:.1f}" y="478" text-anchor="middle">{2}</text><text x="56" y="{1:.1f}" dy="4" text-anchor="end">{2}</text>)"
        "\n",
        x(tick), y(tick), tick);
  }
  svg += fmt::format(R"(<path d="M64 {:.1f}L{:.1f} 20H504V{:.1f}L{:.1f} 460H64Z" fill="#d5d9df"/>)"
                     "\n",
                     y(0.11), x(300 / 1.1), y(270), x(0.1 / 0.9));
  for (const Prediction& each : held_out) {
    svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.6" fill="{}" opacity=".8"/>)"
                       "\n",
                       x(each.measured), y(each.predicted), each.group == "moe" ? "#d55e00" : "#0072b2");
  }
  return svg + R"svg(<text x="284" y="500" text-anchor="middle">measured step (s)</text>
<text transform="translate(18 240) rotate(-90)" text-anchor="middle">predicted with its source left out (s)</text>
<text x="80" y="44" fill="#0072b2">dense</text><text x="80" y="62" fill="#d55e00">mixture of experts</text><text x="80" y="80" fill="#555b66">band: 10% each way</text>
</svg>
)svg";
}

}  // namespace trainsim
