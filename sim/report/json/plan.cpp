#include "sim/report/json/writers.hpp"
#include "sim/report/text/report.hpp"

namespace trainsim {
namespace {

Json json_of_work(const Work& work, const PlannedWork& planned, Seconds cluster_time) {
  return {{"name", work.name},
          {"count", work.count},
          {"gpus", planned.gpus},
          {"idle_nodes", planned.idle_nodes},
          {"layout", planned.layout},
          {"global_batch", planned.global_batch},
          {"step_time_s", planned.step},
          {"mfu", or_null(planned.mfu)},
          {"checkpoint_interval_s", planned.interval},
          {"goodput", planned.goodput},
          {"wall_time_s", planned.wall_time},
          {"cluster_time_s", cluster_time},
          {"warnings", planned.warnings}};
}

Json json_of_design(const RankedDesign& design, const PlanResult& result) {
  const Turnout turnout = design.predicted();
  const Prospects& prospects = design.prospects;
  Json json{{"name", design.of.name},
            {"candidate", design.of.candidate},
            {"gpu", design.gpu},
            {"nodes", design.nodes},
            {"racks", design.racks()},
            {"gpus", design.gpus},
            {"storage",
             {{"bytes_per_s", or_null(design.store.bandwidth)},
              {"capacity_bytes", or_null(design.store.capacity)}}},
            {"capex_usd", design.capex},
            {"price_usd", turnout.price},
            {"total_usd", design.fits ? Json(turnout.cost.sum()) : Json()},
            {"parts_usd", design.fits ? Json(turnout.cost) : Json()},
            {"peak_facility_w", design.peak},
            {"lead_time_s", design.lead_time},
            {"time_s", design.fits ? Json(prospects.time) : Json()},
            {"time_at_confidence_s", prospects.sure_time},
            {"deadline_probability", result.limits.deadline ? Json(prospects.deadline_probability) : Json()}};
  json.update(feasibility_of(design.broken_limits()));
  json.update({{"win_probability", result.obstacle ? Json() : Json(design.win_probability)},
               {"work", Json::array()}});
  if (!design.fits) json["problem"] = design.problem;
  const std::vector<Seconds> times = design.cluster_times();
  for (std::size_t work = 0; work < design.work.size(); ++work) {
    Json& each = json["work"].emplace_back(json_of_work(result.work[work], design.work[work], times[work]));
    if (!design.scenarios.empty()) each["scenario"] = design.scenarios[work];
  }
  return json;
}

}  // namespace

Json json_of(const PlanResult& result) {
  const Limits& limits = result.limits;
  Json json{{"name", result.name},
            {"goal", name_of(result.goal)},
            {"limits",
             {{"budget_usd", or_null(limits.budget)},
              {"power_w", or_null(limits.power)},
              {"deadline_s", or_null(limits.deadline)},
              {"confidence", limits.confidence}}},
            {"best", result.has_best() ? Json(result.designs.front().of.name) : Json()},
            {result.has_best() ? "summary" : "reason", summary_of(result)},
            {"pending", result.pending},
            {"held", Json::array()},
            {"results", Json::array()},
            {"sensitivity", Json::array()}};
  for (const RankedDesign& design : result.designs) json["results"].push_back(json_of_design(design, result));
  for (const Sensitivity& each : result.sensitivity) {
    const std::optional<std::string>& software = each.change.software;
    json["sensitivity"].push_back(
        {{"key", each.key},
         {software ? "value" : "factor", software ? Json(*software) : Json(each.change.factor)},
         {"flips", each.flips()},
         {"best", each.winner ? Json(result.designs[*each.winner].of.name) : Json()},
         {"price_usd", each.winner ? Json(each.turnout.price) : Json()},
         {"total_usd", each.winner ? Json(each.turnout.cost.sum()) : Json()},
         {"time_s", each.winner ? Json(each.turnout.time) : Json()},
         {"text", sentence_of(each, result)}});
  }
  for (const auto& [name, hold] : result.holds)
    json["held"].push_back({{"name", name}, {"gpus", hold.gpus}, {"duration_s", hold.duration}});
  return json;
}

}  // namespace trainsim
