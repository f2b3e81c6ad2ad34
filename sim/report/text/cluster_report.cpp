
#include "sim/report/text/report.hpp"
#include "sim/text/csv.hpp"

namespace trainsim {
namespace {

/// A mean over the trials.
std::string show_mean(double count) {
  return count >= 100 || count == std::round(count) ? show_whole(count) : fmt::format("{:.1f}", count);
}

Table overview(const ClusterOutcome& outcome) {
  const auto range = [&](const auto& spread, auto shown_as) {
    return shown_as(spread.mean) +
           (spread.p05 == spread.p95
                ? ""
                : fmt::format(" (90%: {} to {})", shown_as(std::min(spread.p05, spread.mean)),
                              shown_as(std::max(spread.p95, spread.mean))));
  };
  const auto share = [](double value) { return show_percent(value); };
  const auto time = [](Seconds value) { return show(value); };
  return {{},
          {{"Jobs", fmt::format("{} arrive and {} complete; {} preemptions, {} faults",
                                show_mean(outcome.all.jobs), show_mean(outcome.all.completed),
                                show_mean(outcome.all.preemptions), show_mean(outcome.faults))},
           {"Allocation", range(outcome.allocation, share)},
           {"Goodput", range(outcome.goodput, share)},
           {"GPU time", largest_shares(outcome.gpu_time)},
           {"Mean wait", range(outcome.wait, time)},
           {"Waiting for", largest_shares(outcome.all.waits)},
           {"Submit to end", outcome.completion ? range(*outcome.completion, time) : "-"}}};
}

/// With several variants, each row says whose it is. Columns that are empty throughout are left out.
Table gathered(const ClusterResult& result, Row header,
               const std::function<std::vector<Row>(const ClusterOutcome&)>& rows_of) {
  Table table{std::move(header)};
  const bool is_several = result.variants.size() > 1;
  if (is_several) table.header.insert(table.header.begin() + 1, "variant");
  std::vector<std::pair<std::size_t, Row>> rows;
  for (const ClusterOutcome& outcome : result.variants) {
    for (std::size_t place = 0; Row & row : rows_of(outcome)) {
      if (is_several) row.insert(row.begin() + 1, outcome.name);
      rows.emplace_back(place++, std::move(row));
    }
  }
  std::ranges::stable_sort(rows, {}, &std::pair<std::size_t, Row>::first);
  for (auto& [place, row] : rows) table.rows.push_back(std::move(row));
  return without_blank_columns(table);
}

std::vector<Row> entry_rows(const ClusterOutcome& outcome) {
  std::vector<Row> rows;
  for (const EntryFigures& each : outcome.entries) {
    const auto causes = all_of<WaitCause>();
    const WaitCause most = std::ranges::max(causes, {}, [&](WaitCause cause) { return each.waits[cause]; });
    rows.push_back({outcome.cluster->entries[rows.size()].name, show_mean(each.jobs),
                    show_mean(each.completed), each.jobs > 0 ? show(each.mean_wait()) : "-",
                    shown(each.recorded_wait),
                    each.waits[most] > Seconds() ? std::string(name_of(most)) : "-",
                    each.preemptions > 0 ? show_mean(each.preemptions) : "-", shown(each.step()),
                    shown(each.step_alone()), shown(each.packed_step), percent(each.goodput())});
  }
  return rows;
}

std::vector<Row> queue_rows(const ClusterOutcome& outcome) {
  const auto gpus = [](double count) { return count == scheduling::unlimited ? "-" : show_mean(count); };
  std::vector<Row> rows;
  for (const JobTally& each : outcome.queues) {
    const scheduling::Queue& queue = outcome.cluster->queues[rows.size()];
    rows.push_back({queue.name, gpus(queue.quota), gpus(queue.limit),
                    show_mean(outcome.span > Seconds() ? each.held / outcome.span : 0),
                    show(each.mean_wait()), show_mean(each.preemptions)});
  }
  return rows;
}

std::vector<Row> size_rows(const ClusterOutcome& outcome) {
  std::vector<Row> rows;
  for (const WaitsBySize& size : outcome.by_size)
    rows.push_back({sizes_of(size), show_whole(size.jobs), show(size.simulated.mean),
                    show(size.simulated.p50), show(size.simulated.p95),
                    size.recorded ? show(size.recorded->mean) : "-",
                    size.recorded ? show(size.recorded->p95) : "-"});
  return rows;
}

std::string against_first(const ClusterOutcome& outcome, const ClusterOutcome& first) {
  const auto doubt = [](double mean, double error) {
    return std::abs(mean) < 2 * error ? " (within the noise)" : "";
  };
  const Spread<double>& gain = outcome.goodput_gain;
  const Spread<Seconds>& added = outcome.wait_added;
  return fmt::format("Against {}, {} has {:+.1f} points of goodput{}, and a mean wait {} {}{}.", first.name,
                     outcome.name, std::round(1000 * gain.mean) / 10 + 0.0,
                     doubt(gain.mean, gain.standard_error), show(Seconds(std::abs(added.mean.value()))),
                     added.mean > Seconds() ? "longer" : "shorter",
                     doubt(added.mean.value(), added.standard_error.value()));
}

}  // namespace

std::string sizes_of(const WaitsBySize& waits) {
  const auto gpus = [](double count) { return count < 1 ? show(count) : show_whole(count); };
  return gpus(waits.fewest_gpus) +
         (waits.most_gpus > waits.fewest_gpus ? " to " + gpus(waits.most_gpus) : "");
}

Report report_of(const ClusterResult& result) {
  const ClusterOutcome& first = result.variants.front();
  Report report{fmt::format("{}: {} {} GPUs under {} for {}, {}", first.cluster->name, show_whole(first.gpus),
                            first.cluster->platform->gpu.name, first.cluster->policy.name, show(first.span),
                            counted(first.trials, "trial"))};
  if (result.variants.size() == 1) {
    report.tables.push_back(overview(first));
  } else {
    report.headline = fmt::format("{}: {} variants on the same arrivals and faults, {}", first.cluster->name,
                                  result.variants.size(), counted(first.trials, "trial"));
    Table& table = report.tables.emplace_back(
        Table{{"variant", "length", "allocation", "goodput", "mean wait", "submit to end", "preemptions"}});
    Table uses;
    for (const ClusterOutcome& each : result.variants) {
      if (&each != &first) report.verdict.push_back(against_first(each, first));
      table.rows.push_back({each.name, show(each.span), show_percent(each.allocation.mean),
                            show_percent(each.goodput.mean), show(each.wait.mean),
                            each.completion ? show(each.completion->mean) : "-",
                            show_mean(each.all.preemptions)});
      uses.rows.push_back({each.name, largest_shares(each.gpu_time)});
    }
    report.tables.push_back(uses);
  }
  report.tables.push_back(gathered(result,
                                   {"job", "count", "complete", "mean wait", "recorded", "mostly for",
                                    "preempted", "step", "alone", "packed", "goodput"},
                                   entry_rows));
  if (first.queues.size() > 1)
    report.tables.push_back(
        gathered(result, {"queue", "quota", "limit", "mean GPUs", "mean wait", "preemptions"}, queue_rows));
  if (first.by_size.size() > 1 || (!first.by_size.empty() && first.by_size[0].recorded))
    report.tables.push_back(gathered(
        result, {"GPUs", "jobs", "mean wait", "median", "p95", "recorded mean", "recorded p95"}, size_rows));
  return report;
}

std::string attempts_as_csv(const ClusterResult& result) {
  const bool is_several = result.variants.size() > 1;
  std::string text =
      fmt::format("job,attempt,submit_s,start_s,end_s,outcome,nodes{}\n", is_several ? ",variant" : "");
  for (const ClusterOutcome& outcome : result.variants) {
    const auto seconds = [&](Seconds time) {
      return fmt::format("{:.15g}", std::round((outcome.cluster->origin + time).value() * 1000) / 1000);
    };
    for (const Attempt& each : outcome.attempts) {
      Row row{outcome.job_of(each),
              std::to_string(each.number),
              seconds(each.submit),
              seconds(each.start),
              seconds(each.end),
              std::string(name_of(each.ending)),
              fmt::format("{}", fmt::join(each.nodes, " "))};
      if (is_several) row.push_back(outcome.name);
      text += csv_line(row);
    }
  }
  return text;
}

}  // namespace trainsim
