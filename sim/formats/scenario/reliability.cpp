#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "sim/formats/files.hpp"
#include "sim/formats/incidents/incidents.hpp"
#include "sim/formats/limits.hpp"
#include "sim/formats/scenario/readers.hpp"

namespace trainsim {
namespace {

Parser<Seconds> any_duration() { return between(parse_duration, "0", "100y"); }
Parser<Seconds> mtbf_duration() { return between(parse_duration, "1s", "1e9y"); }

RepairTime parse_repair(std::string_view text) { return {word_or("measured", any_duration())(text)}; }

std::optional<Seconds> parse_interval(std::string_view text) {
  if (canonical(text) == "never") return forever;
  return word_or("auto", between(parse_duration, "1ms", "100y"))(text);
}

std::optional<Seconds> measured_time(Section& keys, std::string_view key) {
  const auto time = keys.optional(key, any_duration());
  keys.mark_measured(key);
  return time;
}

Cause read_cause(Section keys, const std::string& name) {
  Cause cause{.name = printable(name)};
  cause.mtbf = keys.required("mtbf", mtbf_duration(), "2y");
  // Of a built-in table, only the rates are published.
  if (keys.raw("mtbf")->place.source->origin == Origin::assumed) keys.mark_measured("mtbf");
  cause.per = keys.value_or("per", one_of<Scope>, "node");
  cause.effect = keys.value_or("effect", row_of(effects()), "crash");
  cause.repair = keys.optional("repair", parse_repair);
  cause.detect = keys.optional("detect", any_duration());
  if (const Seconds fixed = cause.effect->usual_detection({}); !cause.detect && fixed > Seconds())
    keys.note_default("detect", show(fixed));
  for (const auto& [key, trait] : {std::pair{"notice", &Effect::is_planned},
                                   {"slowdown", &Effect::only_slows},
                                   {"component", &Effect::only_slows}}) {
    if (keys.raw(key) != nullptr && !(cause.effect->*trait))
      keys.fail(key, fmt::format("applies only with effect: {}. Set that, or remove it.",
                                 std::ranges::find_if(effects(), trait)->name));
  }
  if (cause.effect->is_planned) cause.notice = keys.optional("notice", any_duration()).value_or(forever);
  if (cause.effect->only_slows) {
    cause.slowdown = keys.required("slowdown", between(parse_share, "0", "10000%"), "15%");
    cause.component =
        keys.value_or("component", one_of<Component>, cause.per == Scope::leaf ? "link" : "gpu");
  }
  keys.finish();
  return cause;
}

std::vector<Cause> read_causes(Section keys) {
  if (keys.tree().children.size() > limits::causes)
    keys.fail("", fmt::format("is past the limit of {} causes. Merge those that act alike.", limits::causes));
  std::vector<Cause> causes;
  for (const Tree& entry : keys.tree().children) {
    if (entry.kind != Tree::Kind::null) causes.push_back(read_cause(keys.section(entry.key), entry.key));
  }
  return causes;
}

IncidentOptions read_incident_options(Section& keys) {
  IncidentOptions options;
  options.date_order = keys.optional("date_order", one_of<DateOrder>);
  Section columns = keys.section("columns");
  for (const Column column : all_of<Column>())
    options.columns[column] = columns.optional(name_of(column), any_text);
  columns.finish();
  return options;
}

FaultTrace read_trace(Section& keys) {
  keys.required("trace", any_text, "incidents.csv");
  const std::filesystem::path path = path_named_by(*keys.raw("trace"));
  if (!keys.has("trace_nodes"))
    keys.fail("trace_nodes",
              "is missing, and a list of faults cannot tell how many nodes never failed. Add the fleet's "
              "size, such as \"trace_nodes: 400\".");
  const int nodes = keys.required("trace_nodes", whole(1, limits::gpus), "400");
  IncidentList list = read_incidents(read_text(path, limits::list_bytes), printable(path.string()),
                                     read_incident_options(keys));
  FaultTrace& trace = list.trace;
  if (trace.nodes > nodes)
    keys.fail("trace_nodes", fmt::format("is {}, but the trace names {} nodes. Give the whole fleet's size.",
                                         nodes, trace.nodes));
  // Faults with no node are dealt round the fleet; named nodes are spread over it.
  int unnamed = 0;
  for (RecordedFault& fault : trace.faults)
    fault.node = fault.node == absent ? unnamed++ % nodes
                                      : static_cast<int>(std::int64_t{fault.node} * nodes / trace.nodes);
  trace.nodes = nodes;
  trace.mode = keys.value_or("mode", one_of<TraceMode>, "replay");
  if (const auto span = keys.optional("trace_duration", between(parse_duration, "1s", "100y"))) {
    if (*span <= trace.faults.back().start)
      keys.fail("trace_duration", fmt::format("ends before the last fault, at {}. Lengthen it.",
                                              show(trace.faults.back().start)));
    trace.span = *span;
  }
  const auto count = static_cast<double>(trace.faults.size());
  Reading& reading = keys.reading();
  reading.notes.push_back(fmt::format("{}: {} on {} in {}: a rate of {} per 1,000 node-days. {} skipped.{}",
                                      printable(path.filename().string()), counted(count, "fault"),
                                      counted(nodes, "node"), show(trace.span),
                                      show(1000 * count / nodes / (trace.span / day)),
                                      list.skipped == 0 ? "Nothing" : counted(list.skipped, "record"),
                                      list.columns.empty() ? "" : " Columns: " + list.columns + "."));
  reading.warnings.insert(reading.warnings.end(), list.remarks.begin(), list.remarks.end());
  return std::move(trace);
}

TierPolicy read_tier(Section keys, Store store) {
  TierPolicy tier;
  tier.enabled = true;
  tier.interval = keys.value_or("interval", parse_interval, "auto");
  tier.copies = keys.value_or("copies", whole(1, 8), store == Store::memory ? "2" : "1");
  tier.stall = measured_time(keys, "stall");
  tier.load = measured_time(keys, "load");
  keys.finish();
  return tier;
}

Spares read_spares(Section& recovery) {
  const Tree* given = recovery.raw("spares");
  if (given == nullptr || !given->is_map()) return recovery.value_or("spares", parse_spares, "unlimited");
  Tree tree = *given;
  tree.erase("base");
  Section keys(tree, recovery.path_of("spares"), recovery.reading());
  const Spares spares{Spares::Kind::per_domain, 1.0 * keys.required("per_domain", whole(0, 4096), "2")};
  keys.finish();
  return spares;
}

}  // namespace

Spares parse_spares(std::string_view text) {
  if (contains(text, "%")) return {Spares::Kind::share, between(parse_share, "0", "100%")(text)};
  const auto nodes = word_or("unlimited", whole(0, limits::gpus))(text);
  return nodes ? Spares{Spares::Kind::nodes, 1.0 * *nodes} : Spares();
}

Failures read_failures(Section& scenario) {
  const auto names_no_faults = [](const Tree& tree) {
    return tree.find("causes") == nullptr && tree.find("job_mtbf") == nullptr &&
           tree.find("trace") == nullptr;
  };
  Section keys =
      open_reusable(scenario, "failures", Presets::failures, "llama3", load_yaml_file, names_no_faults)
          .section;
  Failures failures;
  failures.causes = read_causes(keys.section("causes"));
  const Tree* given = scenario.raw("failures");
  if (given != nullptr && given->place.is_command_line() && given->find("causes") != nullptr &&
      given->find("base") == nullptr)
    keys.reading().warnings.emplace_back(
        "failures has no base, so these are its only causes. To keep the others, add --set "
        "failures.base=llama3.");
  failures.job_mtbf = keys.optional("job_mtbf", mtbf_duration());
  keys.mark_measured("job_mtbf");
  if (failures.job_mtbf && std::ranges::none_of(failures.causes, is_unplanned))
    failures.causes.push_back({.name = "crash", .mtbf = year});
  failures.scale = keys.value_or("scale", between(parse_number, "0", "10000"), "1");
  failures.weibull_shape = keys.value_or("weibull_shape", between(parse_number, "0.2", "10"), "1");
  failures.midday_slowdown = keys.value_or("midday_slowdown", between(parse_share, "0", "50%"), "0");
  if (keys.raw("trace") != nullptr) {
    if (failures.job_mtbf)
      keys.fail("job_mtbf", "cannot go with a trace, which has its own rate. Use scale to change that.");
    if (failures.weibull_shape != 1 && failures.causes.empty())
      keys.fail("weibull_shape", "does not apply to a trace, which has its own bursts. Remove it.");
    failures.trace = read_trace(keys);
    if (std::ranges::any_of(failures.causes, is_unplanned)) {
      keys.reading().warnings.emplace_back(
          "the trace's faults come on top of failures.causes. Set failures.base to none to have the trace "
          "alone.");
    }
  }
  for (const char* key : {"trace_nodes", "trace_duration", "mode", "columns", "date_order"}) {
    if (keys.raw(key) != nullptr && !failures.trace)
      keys.fail(key, "applies only to a trace. Add \"trace: FILE\", or remove it.");
  }
  keys.finish();
  return failures;
}

CheckpointPolicy read_checkpoint(Section& scenario) {
  Section keys = scenario.section("checkpoint");
  CheckpointPolicy policy;
  TierPolicy& shared = policy.tiers[Store::shared];
  shared.enabled = true;
  shared.interval = keys.value_or("interval", parse_interval, "auto");
  policy.mode = keys.value_or("mode", one_of<SaveMode>, "async");
  // An assumption, between ByteCheckpoint's none and the half speed that PyTorch reports for its thread-based
  // saves.
  policy.background_slowdown = keys.value_or("background_slowdown", between(parse_share, "0", "90%"), "10%");
  shared.stall = measured_time(keys, "stall");
  shared.durable_after = measured_time(keys, "durable_after");
  if (shared.durable_after && policy.mode == SaveMode::sync)
    keys.fail("durable_after",
              "applies only to async saves; a sync save is durable when its stall ends. Remove it.");
  Section tiers = keys.section("tiers");
  for (const Store store : {Store::memory, Store::local}) {
    if (tiers.raw(name_of(store)) != nullptr)
      policy.tiers[store] = read_tier(tiers.section(name_of(store)), store);
  }
  tiers.finish();
  keys.finish();
  return policy;
}

Recovery read_recovery(Section& scenario) {
  Section keys = scenario.section("recovery");
  Recovery recovery;
  // ByteRobust's figure for explicit faults, and PyTorch's default timeout.
  recovery.detect = keys.value_or("detect", any_duration(), "1min");
  recovery.collective_timeout = keys.value_or("collective_timeout", any_duration(), "10min");
  recovery.restart = keys.value_or("restart", word_or("auto", any_duration()), "auto");
  recovery.load = measured_time(keys, "load");
  recovery.spares = read_spares(keys);
  recovery.repair = keys.value_or("repair", parse_repair, "measured");
  recovery.policy = keys.value_or("policy", one_of<ShortagePolicy>, "wait");
  keys.finish();
  return recovery;
}

}  // namespace trainsim
