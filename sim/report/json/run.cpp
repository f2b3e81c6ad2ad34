#include "sim/report/json/writers.hpp"
#include "sim/report/text/report.hpp"
#include "sim/text/dates.hpp"

namespace trainsim {
namespace {

void add_job(Json& json, const RunOutcome& outcome) {
  const GpuCount& gpus = outcome.gpus;
  const Layout& layout = outcome.choice.layout;
  const auto& model = outcome.model;
  json["name"] = outcome.name;
  json["gpus"] = {{"total", gpus.total}, {"working", gpus.working},
                  {"spare", gpus.spare}, {"idle", gpus.idle()},
                  {"type", gpus.type},   {"unlimited_spares", gpus.has_unlimited_spares},
                  {"paid", gpus.paid}};
  json["model"] = {{"name", model ? Json(model->name) : Json()},
                   {"parameters", model ? Json(std::llround(model->parameters)) : Json()},
                   {"active_parameters", model ? Json(std::llround(model->active_parameters)) : Json()},
                   {"is_measured", model && model->is_measured}};
  json["parallelism"] = {{"tensor", layout.tensor},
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
                         {"order", layout.order_in_words()},
                         {"placement", name_of(layout.placement)},
                         {"across_sites", name_of(layout.across_sites)}};
  if (layout.has_own_split) json["parallelism"]["stage_layers"] = outcome.stage_layers;
  if (const auto& cycle = outcome.step.cycle)
    json["generation"] = {{"gpus", layout.generating_gpus()},
                          {"is_shared", !layout.engines.are_apart()},
                          {"tensor", layout.engines.tensor},
                          {"expert", layout.engines.expert},
                          {"weights_bytes", cycle->engine_memory.weights},
                          {"cache_bytes", cycle->engine_memory.room()},
                          {"most_running", cycle->most_running},
                          {"ran_out_of_room", cycle->ran_out_of_room}};
  if (const auto& data = outcome.data)
    json["data"] = {
        {"from", name_of(data->source)}, {"step_bytes", data->per_step}, {"held_bytes", data->held}};
  json["training"] = {{"micro_batch", outcome.choice.micro_batch},
                      {"recompute", outcome.choice.recompute.in_words()}};
  json["layout"] = model ? Json(outcome.choice.in_words()) : Json();
  json["software"] = model ? Json(model->software) : Json();
  json["gradient_precision"] = model ? Json(name_of(*outcome.choice.gradients)) : Json();
}

Json json_of(const StepFigures& step) {
  Json json{{"time_s", step.time},
            {"mfu", or_null(step.mfu)},
            {"mfu_6nd", or_null(step.mfu_6nd)},
            {"mfu_full_attention", or_null(step.mfu_full_attention)},
            {"tflops_per_gpu", step.rate_per_gpu ? Json(*step.rate_per_gpu / 1e12) : Json()},
            {"tokens_per_s", or_null(step.tokens_per_s)},
            {"samples_per_s", or_null(step.samples_per_s)},
            {"is_measured", step.is_measured},
            {"breakdown_s", or_null(step.breakdown)}};
  if (!step.cycle) return json;
  json["rl_s"] = step.cycle->stages;
  json["rl_waits_s"] = {{"trainer", step.cycle->trainer_waits}, {"generators", step.cycle->engines_wait}};
  return json;
}

Json json_of(const MemoryFigures& memory) {
  Json stages = Json::array();
  for (const MemoryUse& use : memory.stages) {
    Json& stage = stages.emplace_back();
    for (const auto& [name, part] : memory_parts) stage[fmt::format("{}_bytes", name)] = use.*part;
  }
  return {{"peak_bytes", or_null(memory.peak)},
          {"reserved_bytes", or_null(memory.reserved)},
          {"headroom_bytes", or_null(memory.headroom)},
          {"fits", or_null(memory.fits)},
          {"capacity_bytes", memory.capacity},
          {"host_bytes", or_null(memory.host)},
          {"stages", stages}};
}

Json json_of(const KnownError& known) {
  Json json{{"mean_error", known.mean},
            {"worst_series_error", known.worst_series},
            {"similar_runs", known.similar_runs},
            {"basis", known.basis},
            {"step_time_s", {{"p05", known.shortest}, {"p95", known.longest}}}};
  if (!known.extrapolating.empty()) json["extrapolating"] = known.extrapolating;
  return json;
}

Json json_of(const NetworkUse& use) {
  Json json{{"tiers", Json::object()}, {"groups", Json::object()}};
  for (const Tier tier : all_of<Tier>()) {
    const TierLoad& load = use.tiers[tier];
    if (use.tells_of(tier))
      json["tiers"][name_of(tier)] = {{"bytes", load.bytes},
                                      {"peak_load", load.peak_load},
                                      {"mean_load", load.mean_load},
                                      {"demand", load.demand},
                                      {"cost_s", load.cost}};
    for (const Role role : all_of<Role>()) {
      if (use.crosses(role, tier)) json["groups"][name_of(role)].push_back(name_of(tier));
    }
  }
  return json;
}

Json checkpoint_of(const RunOutcome& outcome) {
  Json json{{"bytes", or_null(outcome.checkpoint_size)}};
  for (const Store store : {Store::shared, Store::memory, Store::local}) {
    if (const auto& save = outcome.saves[store]) {
      (store == Store::shared ? json : json["tiers"][name_of(store)])
          .update({{"stall_s", save->stall},
                   {"interval_s", outcome.step.time * save->every_steps},
                   {"durable_after_s", save->durable_after},
                   {"load_s", save->load}});
    }
  }
  return json;
}

Json json_of(const LongRun& run) {
  const auto by_cause = [](const LongRun::Counts& counts) {
    Json json = Json::object();
    for (const auto& [cause, count] : counts) json[cause] = json.value(cause, 0.0) + count;
    return json;
  };
  Json json{{"replicas", run.trials},
            {"is_window", run.is_window},
            {"goodput", run.goodput},
            {"wall_time_s", run.wall_time},
            {"finish_s",
             run.finish ? Json{{"p05", run.finish->p05}, {"p50", run.finish->p50}, {"p95", run.finish->p95}}
                        : Json()},
            {"measure_first", Json::array()},
            {"steps", run.steps},
            {"tokens", or_null(run.tokens)},
            {"job_mtbf_s", run.job_mtbf},
            {"restart_s", run.restart},
            {"faults", run.faults},
            {"planned_stops", run.planned_stops},
            {"stops", run.stops},
            {"restarts", run.restarts},
            {"heals", run.heals},
            {"faults_on_lemons", run.faults_on_lemons},
            {"recovery", run.recovery},
            {"goodput_by_recovery", by_cause(run.goodput_by_recovery)},
            {"spares_needed", run.spares_needed},
            {"spares_advised", run.spares_advice.nodes},
            {"faults_by_cause", by_cause(run.faults_by_cause)},
            {"planned_stops_by_cause", by_cause(run.planned_stops_by_cause)},
            {"stops_by_cause", by_cause(run.stops_by_cause)},
            {"breakdown_s", run.breakdown},
            {"restores_by_tier", run.restores}};
  json["goodput_by_recovery"][run.recovery] = run.goodput.mean;
  if (run.spare_domains_needed) json["spare_domains_needed"] = *run.spare_domains_needed;
  json["restores_by_tier"]["none"] = run.restores_from_nothing;
  const auto date = [&](Seconds later) { return show_date(*run.start, later); };
  const Spread<Seconds> finish = run.finish.value_or(run.wall_time);
  if (run.start)
    json["finish_date"] = {{"p05", date(finish.p05)}, {"p50", date(finish.p50)}, {"p95", date(finish.p95)}};
  for (const Unknown& unknown : run.unknowns)
    json["measure_first"].push_back({{"key", key_of(unknown)}, {"range", unknown.range}});
  if (run.deadline)
    json.update({{"deadline_s", *run.deadline}, {"deadline_probability", run.deadline_probability}});
  return json;
}

Json json_of(const SitePower& power) {
  return {{"it_w", power.it},
          {"facility_w", power.facility},
          {"peak_it_w", power.peak_it},
          {"peak_facility_w", power.peak_facility},
          {"network_w", power.network},
          {"swing_w", power.swing},
          {"step_swing_w", power.step_swing},
          {"ramp_w_per_s", power.ramp_in_a_second},
          {"rack_w", power.rack},
          {"energy_kwh", power.energy / kilowatt_hour}};
}

Json json_of(const CostFigures& cost) {
  Json json{{"network_usd", cost.network},
            {"capex_usd", cost.capex},
            {"run_usd", cost.total()},
            {"energy_usd", cost.parts[CostPart::energy]},
            {"parts_usd", cost.parts},
            {"per_gpu_hour_usd", cost.per_gpu_hour},
            {"per_million_tokens_usd", or_null(cost.per_million_tokens)},
            {"basis", cost.is_rented ? "rented" : "owned"},
            {"unit_price_usd", cost.unit_price},
            {"unit_share", cost.unit_share}};
  if (!cost.placeholder_prices.empty()) json["placeholder_prices"] = cost.placeholder_prices;
  return json;
}

}  // namespace

Json json_of(const BillOfMaterials& parts) {
  const auto& cables = parts.cables;
  return {{"tiers", parts.tiers},
          {"switches",
           {{"leaf", parts.leaf_switches}, {"spine", parts.spine_switches}, {"core", parts.core_switches}}},
          {"cables", cables.sum()},
          {"cables_by_tier",
           {{"nic", cables[Tier::nic]}, {"spine", cables[Tier::spine]}, {"core", cables[Tier::core]}}},
          {"transceivers", parts.transceivers()},
          {"modules", parts.modules.sum()},
          {"planes", parts.planes},
          {"sites", parts.sites},
          {"long_haul_links", parts.long_haul_links},
          {"switch_radix", parts.switch_radix}};
}

Json json_of(const RunOutcome& outcome) {
  Json json = new_object(outcome);
  json["notes"] = outcome.notes;
  add_job(json, outcome);
  json.update({{"step", json_of(outcome.step)},
               {"memory", json_of(outcome.memory)},
               {"accuracy", outcome.accuracy ? json_of(*outcome.accuracy) : Json()},
               {"fabric", json_of(outcome.fabric)},
               {"network", outcome.network ? json_of(*outcome.network) : Json()},
               {"checkpoint", checkpoint_of(outcome)},
               {"run", json_of(outcome.run)},
               {"power", json_of(outcome.power)},
               {"cost", json_of(outcome.cost)}});
  for (const PhaseFigures& phase : outcome.phases)
    json["phases"].push_back({{"layout", phase.layout.empty() ? Json() : Json(phase.layout)},
                              {"fits", or_null(phase.fits)},
                              {"step", json_of(phase.step)},
                              {"wall_time_s", phase.wall_time.mean},
                              {"steps", phase.steps},
                              {"tokens", or_null(phase.tokens)}});
  return json;
}

}  // namespace trainsim
