
#include "models/limits.hpp"
#include "sim/keys/tables.hpp"

namespace trainsim {
namespace {

Seconds parse_mtbf(std::string_view text) { return between(parse_duration, "1s", "1e9y")(text); }
RepairTime parse_repair(std::string_view text) { return {word_or<Seconds>("measured", any_duration)(text)}; }

std::optional<Interval> parse_cadence(std::string_view text) {
  return canonical(text) == "never" ? Interval{forever} : word_or<Interval>("auto", parse_interval)(text);
}

Key measured_time(std::string_view name, std::optional<Seconds>& member, std::string_view help) {
  return Key(name, member, any_duration, unset("modelled"), help).measured();
}

Keys store_keys(StorePolicy& wanted, const char* copies) {
  wanted.enabled = true;
  return {{"interval", wanted.interval, offering(parse_cadence, {"auto", "never"}), "auto", "As above"},
          {"copies", wanted.copies, whole(1, 8), copies, "Nodes that hold each shard"},
          measured_time("stall", wanted.stall, "How long a save blocks"),
          measured_time("load", wanted.load, "How long a restore takes")};
}

}  // namespace

Delay parse_delay(std::string_view text) {
  if (!text.starts_with('{')) return {any_duration(text)};
  std::map<std::string, Seconds> given;
  for (const std::string_view item : split(text.substr(1, text.size() - 2), ',')) {
    if (const auto sides = split(item, ':'); sides.size() == 2)
      given[canonical(trim(sides[0]))] = any_duration(trim(sides[1]));
  }
  if (given.size() != 2 || !given.contains("median") || !given.contains("p95"))
    throw BadValue("a spread has two keys. Write one such as {median: 10min, p95: 6h}.");
  constexpr double longest_tail = 1000;
  const Seconds median = given["median"];
  if (given["p95"] < median || given["p95"] > longest_tail * median)
    throw BadValue("p95 must be from 1 to {} times the median. Change one of them.",
                   show_whole(longest_tail));
  return Delay::with_p95(median, given["p95"]);
}

Spares parse_spares(std::string_view text) {
  if (contains(text, "%")) return {Spares::Kind::share, between(parse_share, "0", "100%")(text)};
  const auto nodes = word_or("unlimited", whole(0, limits::gpus))(text);
  return nodes ? Spares{Spares::Kind::nodes, 1.0 * *nodes} : Spares();
}

std::optional<Delay> parse_restart(std::string_view text) {
  return word_or<Delay>("auto", parse_delay)(text);
}

Interval parse_interval(std::string_view text) {
  const std::size_t unit = lowercase(text).find("step");
  if (unit != std::string::npos && is_listed(lowercase(trim(text.substr(unit))), "step steps"))
    return {Seconds(), between(parse_count, "1", "1e12")(trim(text.substr(0, unit)))};
  try {
    return {between(parse_duration, "1ms", "100y")(text)};
  } catch (const BadValue& error) {
    throw BadValue(error.what() + std::string(" Or write 250 steps."));
  }
}

Keys checkpoint_keys(CheckpointPolicy& policy) {
  StorePolicy& shared = policy.stores[Store::shared];
  const auto tiers = [&] {
    return Keys{
        {"memory", unset(), "Host memory", [&] { return store_keys(policy.stores[Store::memory], "2"); }},
        {"local", unset(), "The nodes' disks", [&] { return store_keys(policy.stores[Store::local], "1"); }}};
  };
  return {
      {"interval", shared.interval, offering(parse_cadence, {"auto", "never"}), "auto",
       "Training time between saves, or `250 steps`. `auto` is the optimum for Poisson faults; or `never`"},
      {"mode", policy.mode, one_of<SaveMode>, "async", "A `sync` save blocks until it is durable"},
      {"background_slowdown", policy.background_slowdown, between(parse_share, "0", "90%"), "10%",
       "Speed lost during an async save. Assumed, between ByteCheckpoint's none and PyTorch's half"},
      rate_key("copy_rate", policy.copy_rate, "1.8GB/s",
               "How fast software copies one GPU's state to host memory, as in three published measurements"),
      rate_key("write_rate", policy.write_rate, "0.094GB/s",
               "How fast the software of one rank serialises its shard for shared storage. Derived from the "
               "[share of a store's rating](../models/failures.md#checkpoints) that one cluster reached"),
      rate_key("read_rate", policy.read_rate, "0.375GB/s",
               "How fast the software of one rank unpacks its shard from shared storage. Derived from the "
               "same cluster"),
      {"coordination", policy.coordination, word_or<Seconds>("auto", any_duration), "auto",
       "Planning and metadata, in each save and load on shared storage. `auto` [grows with the "
       "ranks](../models/failures.md#checkpoints)"},
      measured_time("stall", shared.stall, "How long a save blocks"),
      measured_time("durable_after", shared.durable_after, "From its start until it counts"),
      {"tiers", "", "Copies nearer than shared storage", tiers},
  };
}

Keys failures_keys(Failures& failures) {
  return {
      Key("causes", unset(), "A map of [causes](#causes), by any name").shaping({Pin::mtbf}),
      Key("job_mtbf", failures.job_mtbf, parse_mtbf, unset(),
          "Alone: Poisson crashes that each take one node. With causes or a base: the time between the "
          "faults that restart the job, to which their rates are scaled")
          .measured(),
      Key("stop_mtbf", failures.stop_mtbf, parse_mtbf, unset(),
          "The time between stops for bugs and changes, to which their rates are scaled. In `typical` it is "
          "2.7 days")
          .measured(),
      {"scale", failures.scale, between(parse_number, "0", "10000"), "1", "Multiplies every rate"},
      {"stop_scale", failures.stop_scale, between(parse_number, "0", "10000"), "1",
       "Multiplies the rate of stops for bugs and changes, on top of `scale`"},
      {"spread", failures.has_spread, parse_flag, "true",
       "Whether each trial draws an [operator](../models/failures.md#operators) for the rates and times that "
       "you did not give. `llama3`, `llama3-fabric` and `none` turn it off"},
      {"weibull_shape", failures.weibull_shape, between(parse_number, "0.2", "10"), "1",
       "Below 1, unplanned faults come in bursts at the same mean rate. A real fleet had 0.62"},
      {"midday_slowdown", failures.midday_slowdown, between(parse_share, "0", "50%"), "0",
       "Speed lost at noon, on a daily cosine. The run starts at midnight"},
      {"lemons", unset(), "Nodes that fail far more often. The total stays the same",
       [&] {
         return Keys{{"share", failures.lemons.share, between(parse_share, "0", "100%"), required("5%"),
                      "Of the nodes"},
                     {"weight", failures.lemons.weight, between(parse_number, "1", "10000"), required("20"),
                      "How many times as often"}};
       }},
  };
}

Keys cause_keys(Cause& cause) {
  return {
      {"mtbf", cause.mtbf, parse_mtbf, required("2y"), "Mean time between faults of one `per`"},
      {"per", cause.per, one_of<Scope>, "node",
       "`gpu`, `node`, `domain`, `rack`, `leaf`, `pod` or `job`: what is counted, and taken out. A GPU takes "
       "its node. A rack is an NVLink domain of several nodes. Or [`cable` or "
       "`switch`](../models/failures.md#faults-of-the-fabric)"},
      {"node_gpus", cause.node_gpus, whole(1, 1024), unset(),
       "The GPUs of the node or the rack that `mtbf` is for. One of another size then fails in proportion to "
       "its GPUs"},
      {"effect", cause.effect, row_of(effects()), "crash",
       "`crash`, `hang`, `slow`, `corrupt`, `planned`, `stall` or `degrade`; see "
       "[effects](../models/failures.md#faults)"},
      {"repair", cause.repair, offering(parse_repair, {"measured"}), unset("`recovery.repair`"),
       "0 takes no node away, which is the default for `per: job`"},
      Key("restart", cause.restart, parse_delay, unset("`recovery.restart`"), "Its own").listed(),
      {"rollback", cause.rollback, parse_interval, unset(),
       "Training that is thrown away on purpose, such as `200 steps`"},
      {"fix", cause.needs_fix, parse_flag, unset("false"),
       "Makes it a stop for a bug or a change, and not a fault. The job stands still for `recovery.fix`"},
      {"keep_spares", cause.keeps_spares, parse_flag, unset("true"),
       "Whether the spares that `run` advises must cover it. Turn it off for brief outages of many nodes"},
  };
}

Keys effect_keys(Cause& cause) {
  const bool slows = cause.effect->only_slows;
  const Seconds fixed = cause.effect->usual_detection({});
  return {
      Key("detect", cause.detect, any_duration,
          fixed > Seconds() ? derived("by effect", [=] { return fixed; }) : unset(),
          "How long it goes unnoticed")
          .in(" min", minute),
      {"notice", cause.notice, any_duration, unset("enough to save"), "For `planned`"},
      {"duration", cause.duration, any_duration, cause.effect->stalls ? required("10s") : unset(),
       "For `stall`"},
      {"slowdown", cause.slowdown, between(parse_share, "0", "10000%"), slows ? required("15%") : unset(),
       "For `slow`: how much longer its part takes"},
      {"component", cause.component, one_of<Component>,
       !slows                                               ? unset()
       : cause.per == Scope::leaf || cause.per > Scope::job ? "link"
                                                            : "gpu",
       "For `slow`: that part. Or `link`, which is the default for a leaf, a cable or a switch"},
  };
}

Keys incident_list_keys(IncidentOptions& options) {
  const auto columns = [&] {
    Keys keys;
    for (const Column column : all_of<Column>())
      keys.emplace_back(name_of(column), options.columns[column], any_text, unset("found by name"),
                        "Its heading, or `none`");
    return keys;
  };
  return {
      Key("trace", options.file, any_text, unset(), "A CSV or JSON file")
          .naming({.file = Named::File::table}),
      {"trace_nodes", options.nodes, whole(1, limits::gpus), required("400"), "The size of its whole fleet"},
      {"date_order", options.date_order, one_of<DateOrder>, unset("from the dates"),
       "`day-first` or `month-first`"},
      {"columns", "", "Which holds what", columns},
      {"mode", options.mode, one_of<ListMode>, "replay",
       "`replay` plays it once, from its first midnight. `resample` draws from it without end"},
      {"trace_duration", options.span, between(parse_duration, "1s", "100y"),
       unset("to the end of the last fault's day"), "The period that it covers, which sets its rate"},
  };
}

Keys recovery_keys(Recovery& recovery) {
  return {
      {"base", unset("`automated`"),
       "Or `best`, `on-call` or `manual`: [how a fault is answered](../models/failures.md#recovery)"},
      {"detect", recovery.detect, any_duration, "1min", "To notice a crash (ByteRobust)"},
      {"collective_timeout", recovery.collective_timeout, any_duration, "10min",
       "To notice a hang (PyTorch)"},
      {"detect_corruption", recovery.detect_corruption, any_duration, "2h",
       "To notice silent corruption, from a loss that has gone wrong. An assumption"},
      Key("response", recovery.response, parse_delay, "0",
          "From noticing a fault until someone starts the restart. A spread is allowed")
          .listed(),
      Key("fix", recovery.fix, offering(parse_restart, {"auto"}), "auto",
          "How long the job stands still at a stop for a bug or a change. `auto` is a median of 5 h and a "
          "p95 of 20 h, [fitted to published runs](../accuracy.md#goodput-with-the-defaults)")
          .listed(),
      Key("restart", recovery.restart, offering(parse_restart, {"auto"}), "auto",
          "Until the job can load. `auto` [grows with the job](../models/failures.md#recovery); `{median: "
          "10min, p95: 6h}` is a lognormal spread")
          .listed(),
      {"restart_success", recovery.restart_success, between(parse_share, "1%", "100%"), "100%",
       "An attempt that fails costs a restart"},
      {"from_memory", recovery.from_memory, parse_flag, "false",
       "Keeps two copies in host memory to restart from, unless `checkpoint.tiers.memory` says otherwise"},
      {"upkeep", recovery.upkeep, between(parse_duration, "0", "6d"), "0",
       "A planned stop each week, unless there are no failures"},
      {"time_limit", recovery.time_limit, between(parse_duration, "1min", "100y"), unset(),
       "The batch system's: the job saves, ends and queues again"},
      Key("queue_wait", recovery.queue_wait, parse_delay, "0",
          "After a time limit, and whenever the job needs another node. A spread is allowed")
          .listed(),
      measured_time("load", recovery.load, "A restore from shared storage. The nearer stores take no longer"),
      {"spares", recovery.spares, offering(parse_spares, {"unlimited"}), "unlimited",
       "Nodes, a share of the job's, or the map below. Idle nodes are spares too"},
      {"repair", recovery.repair, offering(parse_repair, {"measured"}), "measured",
       "Long-tailed as in a real fleet, or the mean of an exponential"},
      {"policy", recovery.policy, one_of<ShortagePolicy>, "shrink",
       "With no spare left, the job can `shrink` by dropping data-parallel replicas, or `wait`. With `heal`, "
       "only the "
       "group that a fault hits restarts"},
      {"replica_groups", recovery.replica_groups, whole(2, limits::gpus), unset("one for each replica"),
       "For `heal`"},
      {"regroup", recovery.regroup, any_duration, "0",
       "For `heal`: how long everyone stalls at a fault. At least a step is lost"},
  };
}

Keys spares_keys(Spares& spares) {
  spares.kind = Spares::Kind::placed;
  return {{"per_domain", spares.per_domain, whole(0, 4096), "0", "Nodes of each NVLink domain that stand by"},
          {"domains", spares.domains, whole(0, 1 << 16), "0", "Whole domains that do"}};
}

}  // namespace trainsim
