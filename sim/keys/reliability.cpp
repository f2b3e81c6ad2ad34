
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
  return {{"interval", wanted.interval, offering(parse_cadence, {"auto", "never"}), "auto",
           "The training time, or the number of steps, between saves to this store; or `auto` or `never`"},
          {"copies", wanted.copies, whole(1, 8), copies,
           "The number of nodes that hold a copy of each shard in this store"},
          measured_time("stall", wanted.stall,
                        "How long a save to this store holds training up, if you measured it"),
          measured_time("load", wanted.load, "How long a restore from this store takes, if you measured it")};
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
    return Keys{{"memory", unset(), "Checkpoints in the hosts' memory",
                 [&] { return store_keys(policy.stores[Store::memory], "2"); }},
                {"local", unset(), "Checkpoints on the nodes' own disks",
                 [&] { return store_keys(policy.stores[Store::local], "1"); }}};
  };
  return {
      {"interval", shared.interval, offering(parse_cadence, {"auto", "never"}), "auto",
       "The training time between saves to shared storage, or a count such as `250 steps`, or `never`. "
       "`auto` is the best interval if faults come at random"},
      {"mode", policy.mode, one_of<SaveMode>, "async",
       "With `async`, training goes on while a checkpoint is written. With `sync`, it waits until the "
       "checkpoint is durable"},
      {"background_slowdown", policy.background_slowdown, between(parse_share, "0", "90%"), "10%",
       "The share of its speed that training loses during an `async` save. An assumption, between "
       "ByteCheckpoint's none and PyTorch's half"},
      rate_key("copy_rate", policy.copy_rate, "1.8GB/s",
               "How fast software copies one GPU's state to host memory, as in three published measurements"),
      rate_key("write_rate", policy.write_rate, "0.094GB/s",
               "How fast the software of one rank serialises its shard for shared storage. Derived from the "
               "[share of a store's rating](../models/failures.md#checkpoints) that one cluster reached"),
      rate_key("read_rate", policy.read_rate, "0.375GB/s",
               "How fast the software of one rank unpacks its shard from shared storage. Derived from the "
               "same cluster"),
      {"coordination", policy.coordination, word_or<Seconds>("auto", any_duration), "auto",
       "The time for planning and metadata in each save and load on shared storage. `auto` [grows with the "
       "ranks](../models/failures.md#checkpoints)"},
      measured_time("stall", shared.stall, "How long a save holds training up, if you measured it"),
      measured_time("durable_after", shared.durable_after,
                    "The time from the start of a save until a restart can use it, if you measured it"),
      {"tiers", "", "Further checkpoints in stores that are nearer than shared storage", tiers},
  };
}

Keys failures_keys(Failures& failures) {
  return {
      Key("causes", unset(), "The [causes](#causes) of faults, each under a name of your own")
          .shaping({Pin::mtbf}),
      Key("job_mtbf", failures.job_mtbf, parse_mtbf, unset(),
          "The mean time between the faults that restart the job. With a base or causes, their rates are "
          "scaled to it. Alone, it gives random crashes that each take one node")
          .measured(),
      Key("stop_mtbf", failures.stop_mtbf, parse_mtbf, unset(),
          "The mean time between stops for bugs and changes, to which their rates are scaled. In `typical` "
          "it is 2.7 days")
          .measured(),
      {"scale", failures.scale, between(parse_number, "0", "10000"), "1",
       "A factor on the rate of every fault and stop"},
      {"stop_scale", failures.stop_scale, between(parse_number, "0", "10000"), "1",
       "A factor on the rate of stops for bugs and changes, on top of `scale`"},
      {"spread", failures.has_spread, parse_flag, "true",
       "Whether each trial draws an [operator](../models/failures.md#operators) for the rates and times that "
       "you did not give. `llama3`, `llama3-fabric` and `none` turn it off"},
      {"weibull_shape", failures.weibull_shape, between(parse_number, "0.2", "10"), "1",
       "The shape of the gaps between unplanned faults. Below 1 they come in bursts, at the same mean rate. "
       "One real fleet had 0.62"},
      {"midday_slowdown", failures.midday_slowdown, between(parse_share, "0", "50%"), "0",
       "The share of their speed that the GPUs lose at noon, from the heat of the day. The run starts at "
       "midnight"},
      {"lemons", unset(),
       "Nodes that fail far more often than the others. The total rate of faults stays the same",
       [&] {
         return Keys{{"share", failures.lemons.share, between(parse_share, "0", "100%"), required("5%"),
                      "The share of the nodes that are lemons"},
                     {"weight", failures.lemons.weight, between(parse_number, "1", "10000"), required("20"),
                      "How many times as often a lemon fails as another node"}};
       }},
  };
}

Keys cause_keys(Cause& cause) {
  return {
      {"mtbf", cause.mtbf, parse_mtbf, required("2y"),
       "The mean time between faults of one part of the kind that `per` names"},
      {"per", cause.per, one_of<Scope>, "node",
       "The part that fails: `gpu` (which takes its node out), `node`, `domain`, `rack` (an NVLink domain of "
       "several nodes), `leaf`, `pod`, `job`, or [`cable` or "
       "`switch`](../models/failures.md#faults-of-the-fabric)"},
      {"node_gpus", cause.node_gpus, whole(1, 1024), unset(),
       "The GPUs of the node or the rack that `mtbf` is for. One of another size then fails in proportion to "
       "its GPUs"},
      {"effect", cause.effect, row_of(effects()), "crash",
       "[What the fault does](../models/failures.md#faults) to the job: `crash`, `hang`, `slow`, `corrupt`, "
       "`planned`, `stall` or `degrade`"},
      {"repair", cause.repair, offering(parse_repair, {"measured"}), unset("`recovery.repair`"),
       "How long the failed part is away. With 0, which is the default for `per: job`, no node is taken "
       "away"},
      Key("restart", cause.restart, parse_delay, unset("`recovery.restart`"),
          "How long a restart takes after this cause")
          .listed(),
      {"rollback", cause.rollback, parse_interval, unset(),
       "The training that is thrown away on purpose after this cause, such as `200 steps`"},
      {"fix", cause.needs_fix, parse_flag, unset("false"),
       "Whether this cause is a stop for a bug or a change, and not a fault. The job then stands still for "
       "`recovery.fix`"},
      {"keep_spares", cause.keeps_spares, parse_flag, unset("true"),
       "Whether the spares that `run` advises must cover this cause. Turn it off for brief outages of many "
       "nodes"},
  };
}

Keys effect_keys(Cause& cause) {
  const bool slows = cause.effect->only_slows;
  const Seconds fixed = cause.effect->usual_detection({});
  return {
      Key("detect", cause.detect, any_duration,
          fixed > Seconds() ? derived("by effect", [=] { return fixed; }) : unset(),
          "How long a fault of this cause goes unnoticed")
          .in(" min", minute),
      {"notice", cause.notice, any_duration, unset("enough to save"),
       "How long before a `planned` stop the job is warned"},
      {"duration", cause.duration, any_duration, cause.effect->stalls ? required("10s") : unset(),
       "How long a `stall` lasts"},
      {"slowdown", cause.slowdown, between(parse_share, "0", "10000%"), slows ? required("15%") : unset(),
       "How much longer the work of a `slow` part takes"},
      {"component", cause.component, one_of<Component>,
       !slows                                               ? unset()
       : cause.per == Scope::leaf || cause.per > Scope::job ? "link"
                                                            : "gpu",
       "Which part a `slow` fault slows: `gpu`, or `link`, which is the default for a leaf, a cable or a "
       "switch"},
  };
}

Keys incident_list_keys(IncidentOptions& options) {
  const auto columns = [&] {
    Keys keys;
    for (const Column column : all_of<Column>())
      keys.emplace_back(name_of(column), options.columns[column], any_text, unset("found by name"),
                        "The heading of the incident list's column that holds this field, or `none`");
    return keys;
  };
  return {
      Key("trace", options.file, any_text, unset(), "An incident list, as a CSV or JSON file")
          .naming({.file = Named::File::table}),
      {"trace_nodes", options.nodes, whole(1, limits::gpus), required("400"),
       "The number of nodes in the whole fleet that the incident list covers"},
      {"date_order", options.date_order, one_of<DateOrder>, unset("from the dates"),
       "How the list writes dates such as 03/04/2027: `day-first` or `month-first`"},
      {"columns", "", "Which column of the incident list holds what", columns},
      {"mode", options.mode, one_of<ListMode>, "replay",
       "With `replay`, the list is played once, from its first midnight. With `resample`, faults are drawn "
       "from it without end"},
      {"trace_duration", options.span, between(parse_duration, "1s", "100y"),
       unset("to the end of the last fault's day"),
       "The period that the incident list covers, which sets its rate of faults"},
  };
}

Keys recovery_keys(Recovery& recovery) {
  return {
      {"base", unset("`automated`"),
       "The kind of [operator](../models/failures.md#recovery) that the other keys change: `best`, "
       "`automated`, `on-call` or `manual`"},
      {"detect", recovery.detect, any_duration, "1min",
       "The time that it takes to notice a crash. The default is ByteRobust's"},
      {"collective_timeout", recovery.collective_timeout, any_duration, "10min",
       "The time that it takes to notice a hang. The default is PyTorch's timeout"},
      {"detect_corruption", recovery.detect_corruption, any_duration, "2h",
       "The time that it takes to notice silent corruption, from a loss that has gone wrong. An assumption"},
      Key("response", recovery.response, parse_delay, "0",
          "The time from noticing a fault until someone starts the restart. It may be a spread, such as "
          "`{median: 10min, p95: 6h}`")
          .listed(),
      Key("fix", recovery.fix, offering(parse_restart, {"auto"}), "auto",
          "How long the job stands still at a stop for a bug or a change. `auto` is a median of 5 h and a "
          "p95 of 20 h, [fitted to published runs](../accuracy.md#goodput-with-the-defaults)")
          .listed(),
      Key("restart", recovery.restart, offering(parse_restart, {"auto"}), "auto",
          "The time from the start of a restart until the job can load its checkpoint. `auto` [grows with "
          "the job](../models/failures.md#recovery), and `{median: 10min, p95: 6h}` is a lognormal spread")
          .listed(),
      {"restart_success", recovery.restart_success, between(parse_share, "1%", "100%"), "100%",
       "The share of restarts that succeed. Each one that fails costs another restart"},
      {"from_memory", recovery.from_memory, parse_flag, "false",
       "Whether the job keeps two copies of its state in host memory to restart from, unless "
       "`checkpoint.tiers.memory` says otherwise"},
      {"upkeep", recovery.upkeep, between(parse_duration, "0", "6d"), "0",
       "The length of a planned stop for upkeep in each week. There is none under `failures: none`"},
      {"time_limit", recovery.time_limit, between(parse_duration, "1min", "100y"), unset(),
       "The batch system's limit on a job's time, at which the job saves, ends and queues again"},
      Key("queue_wait", recovery.queue_wait, parse_delay, "0",
          "The wait in the batch system's queue after a time limit, and whenever the job needs another node. "
          "It may be a spread")
          .listed(),
      measured_time("load", recovery.load,
                    "How long a restore from shared storage takes, if you measured it. The nearer stores "
                    "take no longer"),
      {"spares", recovery.spares, offering(parse_spares, {"unlimited"}), "unlimited",
       "The spare nodes that can replace failed ones: a number, a share of the job's nodes, `unlimited`, or "
       "a map of `per_domain` and `domains`. Idle nodes are spares too"},
      {"repair", recovery.repair, offering(parse_repair, {"measured"}), "measured",
       "How long a failed node is away. `measured` is the long-tailed spread of a real fleet, and a duration "
       "is the mean of an exponential one"},
      {"policy", recovery.policy, one_of<ShortagePolicy>, "shrink",
       "What the job does with no spare left: `shrink` by dropping data-parallel replicas, or `wait`. With "
       "`heal`, only the group of replicas that a fault hits restarts"},
      {"replica_groups", recovery.replica_groups, whole(2, limits::gpus), unset("one for each replica"),
       "Under `policy: heal`, the number of groups of replicas that restart separately"},
      {"regroup", recovery.regroup, any_duration, "0",
       "Under `policy: heal`, how long all the groups stall at a fault. At least one step is lost"},
  };
}

Keys spares_keys(Spares& spares) {
  spares.kind = Spares::Kind::placed;
  return {{"per_domain", spares.per_domain, whole(0, 4096), "0",
           "The number of nodes in each NVLink domain that stand by as spares"},
          {"domains", spares.domains, whole(0, 1 << 16), "0",
           "The number of whole NVLink domains that stand by as spares"}};
}

}  // namespace trainsim
