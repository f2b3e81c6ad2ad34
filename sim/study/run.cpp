#include "sim/study/run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/workload/stage.hpp"
#include "sim/formats/dates.hpp"
#include "sim/run/replicas.hpp"
#include "sim/study/known_error.hpp"
#include "sim/study/layout_search.hpp"
#include "sim/study/platform.hpp"

namespace trainsim {
namespace {

template <class Enum>
Json by_name(const PerEnum<Enum, Seconds>& times) {
  Json json;
  for (const Enum key : all_of<Enum>()) json[std::string(name_of(key))] = times[key].value();
  return json;
}

double mean_of(const std::vector<Replica>& replicas, const std::function<double(const Replica&)>& figure) {
  double sum = 0;
  for (const Replica& replica : replicas) sum += figure(replica);
  return sum / static_cast<double>(replicas.size());
}

void add_job(Json& result, const PreparedRun& run) {
  const Scenario& scenario = run.scenario;
  const Job& job = scenario.job;
  const Layout& layout = job.layout;
  const int total = run.paid_gpus(scenario.recovery.spares);
  const auto spare_nodes = scenario.recovery.spares.count(run.faults.fleet);
  const int spare = spare_nodes.value_or(0) * scenario.platform->fabric.gpus_per_node();
  result["name"] = scenario.name;
  result["gpus"] = {{"total", total},
                    {"working", layout.gpus()},
                    {"spare", spare},
                    {"idle", std::max(0, total - layout.gpus() - spare)},
                    {"type", scenario.platform->gpu.name},
                    {"unlimited_spares", !spare_nodes}};
  const auto count = [&](double (*parameters)(const Model&)) {
    return scenario.has_model ? Json(std::llround(parameters(job.model))) : Json();
  };
  result["model"] = {{"name", scenario.has_model ? Json(job.model.name) : Json()},
                     {"parameters", count(total_parameters)},
                     {"active_parameters", count(active_parameters)},
                     {"is_measured", job.model.measured.has_value()}};
  result["parallelism"] = {{"tensor", layout.tensor},
                           {"context", layout.context},
                           {"pipeline", layout.pipeline},
                           {"data", layout.data},
                           {"virtual_stages", layout.virtual_stages},
                           {"context_method", name_of(layout.context_method)},
                           {"expert", layout.expert},
                           {"expert_tensor", layout.expert_tensor},
                           {"sharding", name_of(layout.sharding)},
                           {"shard_group", layout.shard_group > 0 ? Json(layout.shard_group) : Json()},
                           {"schedule", layout.schedule->name},
                           {"order", show_order(layout)},
                           {"placement", name_of(layout.placement)}};
  result["training"] = {{"micro_batch", job.training.micro_batch},
                        {"recompute", name_of(job.training.recompute)}};
  result["layout"] = scenario.has_model ? Json(describe_layout(job)) : Json();
  result["software"] = scenario.has_model ? Json(job.training.software.name) : Json();
}

void add_step(Json& result, const PreparedRun& run) {
  const Job& job = run.scenario.job;
  const Seconds time = run.plan.step;
  const double tokens_per_s = job.tokens_per_step() / time.value();
  Json& step = result["step"] = {
      {"time_s", time.value()},
      {"mfu", nullptr},
      {"mfu_6nd", nullptr},
      {"mfu_full_attention", nullptr},
      {"tflops_per_gpu", nullptr},
      {"tokens_per_s", run.scenario.has_batch ? Json(tokens_per_s) : Json()},
      {"samples_per_s", run.scenario.has_batch ? Json(job.training.global_batch / time.value()) : Json()},
      {"is_measured", run.scenario.step_time.has_value()},
      {"breakdown_s", run.step ? by_name(run.step->breakdown) : Json()}};
  if (!run.step || job.model.measured) return;
  const TokenFlops flops = flops_per_token(job.model, job.training.sequence_length, job.training.lora_rank);
  const auto rate = [&](Flops per_token) {
    return per_token * job.tokens_per_step() / job.layout.gpus() / time;
  };
  const FlopRate peak = run.scenario.platform->gpu.peak(job.training.precision);
  step["mfu"] = rate(flops.matrices + flops.causal_attention) / peak;
  step["mfu_6nd"] = rate(Flops(6 * active_parameters(job.model))) / peak;
  step["mfu_full_attention"] = rate(flops.matrices + flops.full_attention) / peak;
  step["tflops_per_gpu"] = rate(flops.matrices + flops.causal_attention).value() / 1e12;
  if (run.scenario.step_time && step["mfu"] > 1)
    add_warning(
        result,
        "training.step_time is faster than the GPUs' peak allows. Check it against the batch and the model.");
}

void add_memory(Json& result, const PreparedRun& run) {
  const Scenario& scenario = run.scenario;
  const Gpu& gpu = scenario.platform->gpu;
  Json& memory = result["memory"] = {{"peak_bytes", nullptr},
                                     {"fits", nullptr},
                                     {"capacity_bytes", gpu.memory.value()},
                                     {"stages", Json::array()}};
  if (!scenario.has_model) return;
  Bytes peak;
  for (const MemoryUse& use : memory_by_stage(scenario, scenario.job)) {
    peak = std::max(peak, use.total());
    memory["stages"].push_back({{"weights_bytes", use.weights.value()},
                                {"gradients_bytes", use.gradients.value()},
                                {"optimizer_bytes", use.optimizer.value()},
                                {"activations_bytes", use.activations.value()},
                                {"buffers_bytes", use.buffers.value()}});
  }
  memory["peak_bytes"] = peak.value();
  memory["fits"] = fits(peak, gpu);
}

void add_network(Json& result, const PreparedRun& run) {
  result["fabric"] = fabric_json(*run.scenario.platform);
  Json& network = result["network"];
  if (!run.step) return;
  network = {{"tiers", Json::object()}, {"groups", Json::object()}};
  const NetworkUse& use = run.step->network;
  for (const Tier tier : all_of<Tier>()) {
    if (tier == Tier::pcie && use.tiers[tier].demand <= use.tiers[Tier::nic].demand) continue;
    const TierLoad& load = use.tiers[tier];
    network["tiers"][std::string(name_of(tier))] = {{"bytes", load.bytes.value()},
                                                    {"peak_load", load.peak_load},
                                                    {"mean_load", load.mean_load},
                                                    {"demand", load.demand}};
    for (const Role role : all_of<Role>()) {
      if (use.bytes_by_role[role][tier] > Bytes())
        network["groups"][std::string(name_of(role))].push_back(name_of(tier));
    }
  }
}

void add_checkpoint(Json& result, const PreparedRun& run) {
  const auto describe = [&](Store store) {
    const SaveCycle& cycle = run.plan.saves[store];
    return Json{{"stall_s", cycle.stall.value()},
                {"interval_s", finite((run.plan.step * cycle.every_steps).value())},
                {"durable_after_s", cycle.durable_after.value()},
                {"load_s", cycle.load.value()}};
  };
  Json& checkpoint =
      result["checkpoint"] = {{"bytes", run.checkpoint_size ? Json(run.checkpoint_size->value()) : Json()}};
  checkpoint.update(describe(Store::shared));
  for (const Store store : {Store::memory, Store::local}) {
    if (run.scenario.checkpoint.tiers[store].enabled)
      checkpoint["tiers"][std::string(name_of(store))] = describe(store);
  }
}

void add_calendar(Json& json, const RunLength& length, const std::vector<Replica>& replicas) {
  if (length.start) {
    for (const char* quantile : {"p05", "p50", "p95"})
      json["finish_date"][quantile] =
          show_date(*length.start, Seconds(json["wall_time_s"][quantile].get<double>()));
  }
  if (!length.deadline) return;
  json["deadline_s"] = length.deadline->value();
  json["deadline_probability"] = mean_of(
      replicas, [&](const Replica& replica) { return replica.wall_time <= *length.deadline ? 1 : 0; });
}

void add_run(Json& result, const PreparedRun& run, const std::vector<Replica>& replicas) {
  const double steps = mean_of(replicas, &Replica::steps);
  Json& json = result["run"] = {
      {"replicas", replicas.size()},
      {"is_window", run.plan.window != forever},
      {"goodput", spread_of(replicas, goodput_of)},
      {"wall_time_s", spread_of(replicas, [](const Replica& replica) { return replica.wall_time.value(); })},
      {"steps", steps},
      {"tokens", run.scenario.has_batch ? Json(steps * run.scenario.job.tokens_per_step()) : Json()},
      {"job_mtbf_s", finite(mtbf_of(run.faults.causes, is_unplanned).value())},
      {"restart_s", run.plan.restart.value()},
      {"faults", spread_of(replicas, &Replica::faults)},
      {"planned_stops", spread_of(replicas, &Replica::planned_stops)},
      {"restarts", spread_of(replicas, &Replica::restarts)},
      {"spares_needed", spread_of(replicas, &Replica::most_nodes_down)},
      {"faults_by_cause", Json::object()},
      {"planned_stops_by_cause", Json::object()},
      {"breakdown_s", by_name(mean_breakdown(replicas))}};
  for (std::size_t index = 0; index < run.faults.causes.size(); ++index) {
    const Cause& cause = run.faults.causes[index];
    Json& counts = json[is_unplanned(cause) ? "faults_by_cause" : "planned_stops_by_cause"];
    counts[cause.name] = counts.value(cause.name, 0.0) +
                         mean_of(replicas, [&](const Replica& replica) { return replica.by_cause[index]; });
  }
  for (const Store store : all_of<Store>()) {
    json["restores_by_tier"][std::string(name_of(store))] =
        mean_of(replicas, [&](const Replica& replica) { return replica.restores[store]; });
  }
  json["restores_by_tier"]["none"] = mean_of(replicas, &Replica::restores_from_nothing);
  add_calendar(json, run.scenario.length, replicas);

  const auto& trace = run.scenario.failures.trace;
  const Seconds longest(json["wall_time_s"]["p95"].get<double>());
  if (trace && trace->mode == TraceMode::replay && longest > trace->span) {
    add_warning(result, fmt::format("the run outlasts the trace, which ends after {}; no fault is replayed "
                                    "in the last {}. Set failures.mode to resample.",
                                    show(trace->span), show(longest - trace->span)));
  }
  if (json["goodput"]["mean"] < 0.01)
    add_warning(result,
                "the job makes almost no progress and would never finish. See where the run's time goes.");
}

void add_detail(Json& detail, const PreparedRun& run, const Reading& reading,
                const std::vector<Replica>& replicas) {
  detail["settings"] = settings_json(reading);
  detail["seed"] = run.scenario.seed;
  for (const Replica& replica : replicas)
    detail["outcomes"].push_back(run.plan.window != forever ? goodput_of(replica)
                                                            : replica.wall_time.value());
  for (const Progress& point : replicas.front().progress)
    detail["progress"].push_back({point.time.value(), point.steps, point.cause >= 0});
  if (!run.step) return;
  for (const PassSpan& span : run.step->passes) {
    detail["passes"].push_back({span.stage, name_of(span.slot.pass), span.start.value(), span.end.value(),
                                span.slot.chunk, span.slot.micro_batch});
  }
  detail["traffic"] = Json::array();
  for (const TrafficSpan& span : run.step->traffic)
    detail["traffic"].push_back(
        {span.stage, name_of(span.role), span.start.value(), span.end.value(), span.stream});
}

}  // namespace

double goodput_of(const Replica& replica) { return replica.parts[RunPart::productive] / replica.wall_time; }

Json spread_of(const std::vector<Replica>& replicas, const std::function<double(const Replica&)>& figure) {
  std::vector<double> values;
  std::ranges::transform(replicas, std::back_inserter(values), figure);
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  // Counted from the median, equal values give exactly their own mean and no error.
  const double median = values[values.size() / 2];
  const double mean =
      median + mean_of(replicas, [&](const Replica& replica) { return figure(replica) - median; });
  const double variance =
      mean_of(replicas, [&](const Replica& replica) { return std::pow(figure(replica) - mean, 2); });
  const auto quantile = [&](double share) { return values[std::lround(share * (count - 1))]; };
  return {{"mean", mean},
          {"stderr", count > 1 ? std::sqrt(variance / (count - 1)) : 0},
          {"p05", quantile(0.05)},
          {"p50", quantile(0.5)},
          {"p95", quantile(0.95)}};
}

RunBreakdown mean_breakdown(const std::vector<Replica>& replicas) {
  RunBreakdown mean;
  for (const RunPart part : all_of<RunPart>())
    mean[part] =
        Seconds(mean_of(replicas, [&](const Replica& replica) { return replica.parts[part].value(); }));
  return mean;
}

Json run_study(const PreparedRun& run, const Reading& reading, const StudyOptions& options) {
  run.check_effort(1);
  const auto on_progress = [&](double share) { options.report("replaying faults", share); };
  const std::vector<Replica> replicas = std::move(
      simulate_replicas(run.faults, {&run.plan, 1}, run.scenario.replicas, options.jobs, on_progress)
          .front());

  Json result = new_result(reading.warnings);
  for (const std::string& warning : run.warnings) add_warning(result, warning);
  result["notes"] = reading.notes;
  for (const auto add : {add_job, add_step, add_memory, add_known_error, add_network, add_checkpoint})
    add(result, run);
  add_run(result, run, replicas);
  add_power_and_cost(result, run, reading, mean_breakdown(replicas), options.detail);
  if (options.detail) add_detail(result["detail"], run, reading, replicas);
  return result;
}

Json run_study(const LoadedScenario& loaded, const StudyOptions& options) {
  return run_study(PreparedRun(loaded.scenario, options), loaded.reading, options);
}

}  // namespace trainsim
