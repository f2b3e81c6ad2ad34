#include <boost/algorithm/string/case_conv.hpp>

#include "sim/report/text/report.hpp"
// The reports of the commands that describe, size or check a cluster.

namespace trainsim {
namespace {

std::string switches_of(const BillOfMaterials& parts) {
  return fmt::format("{} leaf, {} spine and {} core, of radix {}", show_whole(parts.leaf_switches),
                     show_whole(parts.spine_switches), show_whole(parts.core_switches), parts.switch_radix);
}

std::string in_bytes(Bytes size) { return fmt::format("{:.0f}", size.value()); }
std::string in_microseconds(Seconds time) { return fmt::format("{:.1f}", time / microsecond); }
std::string in_gigabytes(Bandwidth rate) { return fmt::format("{:.2f}", rate / gigabyte_per_second); }

}  // namespace

Report report_of(const PlatformResult& result) {
  const BillOfMaterials& parts = result.parts;
  const Bill& bill = result.bill;
  Table facts{
      .rows = {{"NVLink domains", show_whole(result.domains)},
               {"NICs", show_whole(result.nics) +
                            (parts.nic_ports > 1 ? fmt::format(", of {} ports", parts.nic_ports) : "")}}};
  if (parts.cables.sum() > 0) {
    facts.rows.insert(
        facts.rows.end(),
        {{"Switches", switches_of(parts)},
         {"Cables", fmt::format("{}: {} to leaves, {} to spines, {} above", show_whole(parts.cables.sum()),
                                show_whole(parts.cables[Tier::nic]), show_whole(parts.cables[Tier::spine]),
                                show_whole(parts.cables[Tier::core]))},
         {"Network price", show(bill.price[BillPart::network])}});
  }
  Table table{{"Item", "count", "each", "price", "power", ""}};
  for (const BillItem& item : bill.items) {
    const bool is_in_node =
        item.unit_price == Dollars() && item.key == "node" && &item != &bill.items.front();
    table.rows.push_back({std::string(item.name), show_whole(item.count), show(item.unit_price),
                          show(item.price()), item.unit_power > Watts() ? show(item.power()) : "",
                          is_in_node                    ? "in the nodes' price"
                          : result.is_placeholder(item) ? "placeholder price"
                                                        : ""});
  }
  table.rows.push_back({"total", "", "", show(bill.price.sum()), show(bill.power.sum()), ""});
  return {
      fmt::format("{} in {}{}{}{}", counted(result.gpus, result.gpu + " GPU"), counted(result.nodes, "node"),
                  parts.tiers == 0 ? "" : fmt::format(", on a {}-tier fabric", parts.tiers),
                  parts.planes > 1 ? fmt::format(" of {} planes", parts.planes) : "",
                  parts.sites > 1 ? fmt::format(" at each of {} sites", parts.sites) : ""),
      {fmt::format("It costs {} to buy{}, and at full load the site draws {}.", show(bill.price.sum()),
                   result.placeholder_prices.empty() ? "" : " (placeholder prices)",
                   show(result.peak_facility))},
      {facts, table}};
}

static std::vector<std::string> basis_of(const SizeResult& size) {
  const SizeQuestion& question = size.question;
  const std::string mfu = show_percent(question.mfu, 0);
  const std::string goodput = show_percent(question.goodput, 0);
  if (!size.run) return {fmt::format("Rules of thumb at {} MFU and {} goodput.", mfu, goodput)};
  std::string range = fmt::format("Nine runs in ten take {} to {} days", show(size.run->finish.p05 / day),
                                  show(size.run->finish.p95 / day));
  if (question.deadline)
    range += fmt::format(", and the odds of meeting the deadline of {} are {}", show(*question.deadline),
                         show_odds(size.run->deadline_probability));
  return {
      range + ".",
      fmt::format(
          "This is from a simulation of the starter scenario, in {} on the software {}. It reaches {} MFU by "
          "6ND against the BF16 peak, and {} goodput. The rest is rules of thumb.",
          boost::to_upper_copy(std::string(name_of(size.run->precision))), size.run->software, mfu, goodput)};
}

Report report_of(const SizeAnswer& size) {
  const SizeQuestion& question = size.question;
  const std::string active =
      size.active_parameters == size.parameters
          ? ""
          : fmt::format(", on the {} active parameters", show_count(size.active_parameters));
  const std::vector<Row> facts{
      {"Compute", fmt::format("{:.2e} FLOPs by 6ND{}; {} GPU-hours", size.flops.value(), active,
                              show_count(size.gpu_time / hour))},
      {"State", fmt::format("{}; a checkpoint is {}, so {} for a 30 s save", show(size.state),
                            show(size.checkpoint), show(size.checkpoint_rate))},
      {"Gradients", fmt::format("at TP{} x PP{}, a {} buffer, {} sent in {}; a step of 16M tokens takes {}",
                                size.tensor, size.pipeline, show(size.gradient_buffer),
                                show(size.gradients_sent), show(size.gradient_time), show(size.step))},
      {"Fabric",
       fmt::format("{} tiers: {}; {} cables, {} transceivers", size.fabric.tiers, switches_of(size.fabric),
                   show_whole(size.fabric.cables.sum()), show_whole(size.fabric.transceivers()))},
      {"Faults", fmt::format("one every {} at Llama 3's rate; Young/Daly gives a save every {}",
                             show(size.job_mtbf), show(size.interval))},
      {"Restart",
       fmt::format("3 minutes in place of 10 gains {:.1f} points of goodput", 100 * size.restart_gain)},
      {"Power", fmt::format("{} of compute, {} for the site; swings of {} within seconds",
                            show(size.it_power), show(size.facility_power), show(size.swing))},
      {"Spares", size.fewest_spares == size.most_spares
                     ? counted(size.most_spares, "node")
                     : fmt::format("{} to {} nodes (2 to 5%)", size.fewest_spares, size.most_spares)}};
  const UsualNode& node = question.gpu.node;
  return {
      fmt::format("{} parameters on {} tokens: {} for {} days", show_count(size.parameters),
                  show_count(question.tokens),
                  hardware_in_words(question.gpu.name, size.gpus, size.racks,
                                    node.nvlink_domain > node.gpus && size.gpus % node.nvlink_domain == 0),
                  show(size.wall_time / day)),
      basis_of(size),
      {{.rows = facts}},
      {"A starter scenario for `trainsim run` (-o writes it):\n\n" + size.starter_yaml}};
}

Report report_of(const CollectiveResult& result) {
  Table table{{"size (B)", "time (us)", "algbw (GB/s)", "busbw (GB/s)", "algorithm", "protocol"}};
  for (const CollectiveRow& row : result.rows)
    table.rows.push_back({in_bytes(row.size), in_microseconds(row.time),
                          in_gigabytes(row.algorithm_bandwidth()), in_gigabytes(row.bus_bandwidth()),
                          row.algorithm, row.protocol});
  const CollectiveRow& first = result.rows.front();
  return {fmt::format("{} over {} {} GPUs in {} nodes", name_of(first.op), show_whole(first.ranks),
                      result.gpu, show_whole(first.nodes)),
          {},
          {table}};
}

Report report_of(const CheckResult& result) {
  Table table{{"collective", "ranks", "size (B)", "measured (us)", "expected (us)", "off by", "busbw (GB/s)",
               "expected", ""}};
  for (const CheckedRow& row : result.rows) {
    const double ratio = row.measured / row.time;
    table.rows.push_back({std::string(name_of(row.op)), std::to_string(row.ranks), in_bytes(row.size),
                          in_microseconds(row.measured), in_microseconds(row.time),
                          fmt::format("{:+.0f}%", 100 * (ratio - 1)),
                          in_gigabytes(row.bus_bandwidth() / ratio), in_gigabytes(row.bus_bandwidth()),
                          !row.passes   ? ""
                          : *row.passes ? "ok"
                                        : "SLOW"});
  }
  const int judged = result.count(true) + result.count(false);
  return {!result.failures.empty() ? "FAIL: " + result.failures.front()
          : result.passes()
              ? fmt::format("PASS: all {} judged sizes are as fast as this platform should be", judged)
              : fmt::format("FAIL: {} of {} judged sizes are slower than this platform should be",
                            result.count(false), judged),
          {fmt::format("Sizes from 16 MiB are judged (256 MiB for sendrecv). Each may be {} slower than "
                       "expected, plus an allowance for start-up.",
                       show_percent(result.tolerance, 0))},
          {table}};
}

Report report_of(const CalibrateResult& result) {
  Report report{"Wrote " + result.output, {}, {{{"Fitted", "before", "after"}}}};
  const auto change = [](const CalibrateResult::Fit& fit) {
    return fmt::format("was {} before and is {} after.", percent(fit.error_before), percent(fit.error_after));
  };
  if (result.tests > 0)
    report.verdict.push_back(fmt::format("Collectives: the mean error over {} {}",
                                         counted(result.tests, "test"), change(result.collectives)));
  for (const CalibrateResult::FittedRun& run : result.runs)
    report.verdict.push_back(
        fmt::format("Step{}: measured {} over {} steady reports, with {} ignored. The error {}",
                    result.runs.size() > 1 ? " of " + run.steps.file : "", show(run.steps.step_time),
                    run.steps.steady, run.steps.ignored, change(run)));
  for (const FittedKey& each : result.fitted)
    report.tables[0].rows.push_back({each.key, each.before, each.after});
  return report;
}

Report report_of(const JobImport& job) {
  const std::string size = fmt::format("{} on {}", job.layout, counted(job.gpus, "GPU"));
  if (!job.output) return {.headline = "The job is " + size, .file = job.scenario};
  return {.headline = fmt::format("Wrote {}: {}", *job.output, size), .notes = {"\n" + job.scenario}};
}

Report report_of(const JobExport& job) {
  const std::string what =
      fmt::format("{} for {}, to run on {}", job.layout, job.target, counted(job.gpus, "GPU"));
  if (job.files.empty()) return {.headline = "These settings are " + what, .file = job.text};
  if (job.files.size() == 1) return {fmt::format("Wrote {}: {}", job.files.front(), what)};
  return {fmt::format("Wrote {} from {}, and their process groups in {}: {}",
                      counted(std::ssize(job.files) - 1, "trace"), job.files.front(), job.files.back(),
                      what)};
}

Report report_of(const Reading& reading) {
  Table table{{"Key", "value", "origin", "from"}};
  for (const Setting& each : reading.settings)
    table.rows.push_back(
        {each.key, each.text, in_words(each.origin), each.source == "default" ? "" : each.source});
  return {"Every resolved value", {}, {table}};
}

Report report_of(const Catalogue& catalogue) {
  Report report{"Built-in names. `trainsim show SCENARIO` prints the values behind them."};
  Table choices;
  for (const auto& [kind, names, descriptions] : catalogue.kinds) {
    if (descriptions.empty()) {
      choices.rows.push_back({std::string(kind), fmt::format("{}", fmt::join(names, ", "))});
      continue;
    }
    Table& table = report.tables.emplace_back(Table{{std::string(kind), ""}});
    for (std::size_t index = 0; index < names.size(); ++index)
      table.rows.push_back({"  " + names[index], descriptions[index]});
  }
  report.tables.push_back(choices);
  return report;
}

}  // namespace trainsim
