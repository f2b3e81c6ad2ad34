

#include "models/limits.hpp"
#include "sim/formats/files/files.hpp"
#include "sim/formats/incidents/incidents.hpp"
#include "sim/formats/scenario/readers.hpp"

namespace trainsim {
namespace {

bool is_built_in(const Section& keys, std::string_view key) {
  return keys.has(key) && keys.tree().find(key)->place.source->origin == Origin::assumed;
}

Cause read_cause(Section keys, const std::string& name) {
  Cause cause{.name = printable(name)};
  Keys rows = cause_keys(cause);
  // Of a built-in table, only the rates are published.
  cause.has_built_in_rate = rows.front().is_measurement = is_built_in(keys, "mtbf");
  keys.read(rows);
  for (const auto& [key, trait] : {std::pair{"notice", &Effect::is_planned},
                                   {"slowdown", &Effect::only_slows},
                                   {"component", &Effect::only_slows},
                                   {"duration", &Effect::stalls}}) {
    if (keys.raw(key) != nullptr && !(cause.effect->*trait))
      keys.fail(key, "applies only with effect: {}. Set that, or remove it.",
                std::ranges::find_if(effects(), trait)->name);
  }
  for (const char* key : {"restart", "rollback", "repair", "detect", "fix"}) {
    if (keys.has(key) && cause.effect->stalls)
      keys.fail(key, "does not apply to a stall, which passes with no restart. Remove it.");
  }
  if (cause.rollback && cause.effect->only_slows)
    keys.fail("rollback", "does not apply to a straggler, which spoils no work. Remove it.");
  keys.read(effect_keys(cause)).finish();
  if (cause.effect->degrades && !cause.is_of_fabric())
    keys.reading().warn(
        Concern::no_effect, keys.path_of("effect"),
        "{}: a job cannot run on without a {}, so degrade is a crash there. It suits per: cable or switch.",
        keys.path_of("effect"), name_of(cause.per));
  return cause;
}

std::vector<Cause> read_causes(Section keys) {
  if (keys.tree().children.size() > limits::causes)
    keys.fail("", "is past the limit of {} causes. Merge those that act alike.", limits::causes);
  std::vector<Cause> causes;
  for (const Tree& entry : keys.tree().children) {
    if (entry.kind != Tree::Kind::null) causes.push_back(read_cause(keys.section(entry.key), entry.key));
  }
  return causes;
}

IncidentList read_incident_list(Section& keys) {
  if (!keys.has("trace_nodes"))
    keys.fail("trace_nodes",
              "is missing, and a list of faults cannot tell how many nodes never failed. Add the fleet's "
              "size, such as \"trace_nodes: 400\".");
  IncidentOptions options;
  keys.read(incident_list_keys(options));
  const int nodes = options.nodes;
  const std::filesystem::path path = path_named_by(*keys.raw("trace"));
  IncidentFile list = read_incidents(read_text(path, limits::list_bytes), printable(path.string()), options);
  IncidentList& incident_list = list.incident_list;
  if (incident_list.nodes > nodes)
    keys.fail("trace_nodes", "is {}, but the trace names {} nodes. Give the whole fleet's size.", nodes,
              incident_list.nodes);
  // Faults with no node are dealt round the fleet; named nodes are spread over it.
  int unnamed = 0;
  for (RecordedFault& fault : incident_list.faults)
    fault.node = fault.node == absent
                     ? unnamed++ % nodes
                     : static_cast<int>(std::int64_t{fault.node} * nodes / incident_list.nodes);
  incident_list.nodes = nodes;
  incident_list.mode = options.mode;
  incident_list.span = options.span.value_or(incident_list.span);
  if (incident_list.span <= incident_list.faults.back().start)
    keys.fail("trace_duration", "ends before the last fault, at {}. Lengthen it.",
              show(incident_list.faults.back().start));

  const auto count = static_cast<double>(incident_list.faults.size());
  Reading& reading = keys.reading();
  reading.notes.push_back(fmt::format("{}: {} on {} in {}: a rate of {} per 1,000 node-days.{}{}",
                                      printable(path.filename().string()), counted(count, "fault"),
                                      counted(nodes, "node"), show(incident_list.span),
                                      show(1000 * count / nodes / (incident_list.span / day)),
                                      list.skipped > 0 ? " " + counted(list.skipped, "record") + " skipped."
                                      : list.remarks.empty() ? " Nothing skipped."
                                                             : " See the warnings.",
                                      list.columns.empty() ? "" : " Columns: " + list.columns + "."));
  for (const std::string& remark : list.remarks)
    reading.warn(Concern::doubtful_input, "failures.trace", "{}", remark);
  return std::move(incident_list);
}

}  // namespace

Failures read_failures(Section& scenario) {
  const auto names_no_faults = [](const Tree& tree) {
    return tree.find("causes") == nullptr && tree.find("job_mtbf") == nullptr &&
           tree.find("trace") == nullptr;
  };
  Section keys =
      open_reusable(scenario, "failures", Presets::failures, "typical", load_yaml_file, names_no_faults)
          .section;
  Failures failures;
  keys.read(failures_keys(failures),
            {{"causes", [&] { failures.causes = read_causes(keys.section("causes")); }}});
  const Tree* given = scenario.raw("failures");
  if (given != nullptr && given->place.is_command_line() && given->find("causes") != nullptr &&
      given->find("base") == nullptr)
    keys.reading().warn({Concern::doubtful_input,
                         "failures.base",
                         "failures has no base, so these are its only causes.",
                         {{"Keep the others", {{"failures.base", "typical"}}}}});
  if (failures.job_mtbf && std::ranges::none_of(failures.causes, interrupts))
    failures.causes.push_back({.name = "crash", .mtbf = year});
  if (keys.raw("trace") != nullptr) {
    if (failures.job_mtbf)
      keys.fail("job_mtbf", "cannot go with a trace, which has its own rate. Use scale to change that.");
    if (failures.weibull_shape != 1 && failures.causes.empty())
      keys.fail("weibull_shape", "does not apply to a trace, which has its own bursts. Remove it.");
    failures.incident_list = read_incident_list(keys);
    if (std::ranges::any_of(failures.causes, interrupts)) {
      keys.reading().warn(Concern::doubtful_input, "failures.base",
                          "the trace's faults come on top of failures.causes. Set failures.base to none to "
                          "have the trace alone.");
    }
  }
  if (failures.stop_mtbf && std::ranges::none_of(failures.causes, &Cause::needs_fix))
    keys.fail("stop_mtbf",
              "needs causes that are stops for bugs and changes. Add \"base: typical\", or remove it.");
  if (failures.lemons.share > 0 && std::ranges::none_of(failures.causes, befalls_lemons))
    keys.reading().warn(Concern::no_effect, "failures.lemons",
                        "failures.lemons has no effect: it applies to unplanned causes of a GPU or a node, "
                        "and not to a trace.");
  IncidentOptions unused;
  for (const Key& key : incident_list_keys(unused)) {
    if (keys.raw(key.name) != nullptr && !failures.incident_list)
      keys.fail(key.name, "applies only to a trace. Add \"trace: FILE\", or remove it.");
  }
  keys.finish();
  return failures;
}

CheckpointPolicy read_checkpoint(Section& scenario) {
  Section keys = scenario.section("checkpoint");
  CheckpointPolicy policy;
  StorePolicy& shared = policy.stores[Store::shared];
  shared.enabled = true;
  keys.read(checkpoint_keys(policy)).finish();
  if (shared.durable_after && policy.mode == SaveMode::sync)
    keys.fail("durable_after",
              "applies only to async saves; a sync save is durable when its stall ends. Remove it.");
  return policy;
}

static Recovery read_recovery(NamedSection named) {
  Section& keys = named.section;
  Recovery recovery;
  recovery.base = named.name;
  Section::Readers readers;
  if (const Tree* spares = keys.tree().find("spares"); spares != nullptr && spares->is_map()) {
    readers["spares"] = [&, spares] {
      Tree map = *spares;
      map.erase("base");
      Section(map, keys.path_of("spares"), keys.reading()).read(spares_keys(recovery.spares)).finish();
    };
  }
  keys.read(recovery_keys(recovery), readers).finish();
  recovery.has_built_in_upkeep = is_built_in(keys, "upkeep");
  for (const char* key : {"replica_groups", "regroup"}) {
    if (keys.has(key) && recovery.policy != ShortagePolicy::heal)
      keys.reading().warn(Concern::no_effect, keys.path_of(key), "{} has no effect without policy: heal.",
                          keys.path_of(key));
  }
  return recovery;
}

std::vector<Recovery> read_recoveries(Section& scenario) {
  const auto open = [](Section& parent, const std::string& base) {
    return open_reusable(parent, "recovery", Presets::recovery, base, load_yaml_file,
                         [](const Tree&) { return true; });
  };
  NamedSection written = open(scenario, "automated");
  Tree own = written.section.tree();
  std::erase_if(own.children, [](const Tree& child) { return child.place.source->origin != Origin::user; });
  own.erase("response");
  own.erase("upkeep");
  Tree holder = Tree::map(own.place);
  holder.set("recovery", own);
  std::vector<Recovery> recoveries{read_recovery(std::move(written))};
  for (const std::string& base : preset_names(Presets::recovery)) {
    Reading unshown;
    Section parent(holder, "", unshown);
    if (base != recoveries.front().base) recoveries.push_back(read_recovery(open(parent, base)));
  }
  return recoveries;
}

}  // namespace trainsim
