#include "sim/report/json/writers.hpp"
#include "sim/report/text/report.hpp"

namespace trainsim {
namespace {

Json json_of_work(const Work& work, const WorkFigures& figures) {
  const WorkFigures::Figures& is = figures.is;
  return {{"name", work.name},
          {"count", work.count},
          {"gpus", is.gpus},
          {"idle_nodes", is.idle_nodes},
          {"layout", figures.layout},
          {"global_batch", is.global_batch},
          {"step_time_s", is.step},
          {"mfu", or_null(is.mfu)},
          {"checkpoint_interval_s", is.interval},
          {"goodput", is.goodput},
          {"wall_time_s", is.wall_time},
          {"cluster_time_s", is.wall_time.mean * is.share},
          {"warnings", figures.warnings}};
}

Json json_of_design(const RankedDesign& design, const PlanResult& result) {
  const PlannedDesign::Figures& is = design.is;
  Json json{{"name", design.name},
            {"candidate", design.candidate},
            {"gpu", design.gpu},
            {"nodes", is.nodes},
            {"racks", design.racks()},
            {"gpus", is.gpus},
            {"capex_usd", is.capex},
            {"price_usd", design.price()},
            {"peak_facility_w", is.peak},
            {"time_s", design.fits() ? Json(is.time) : Json()},
            {"time_at_confidence_s", is.sure_time},
            {"deadline_probability", result.limits.deadline ? Json(is.deadline_probability) : Json()}};
  json.update(feasibility_of(design.broken));
  json.update({{"win_probability", design.win_probability}, {"work", Json::array()}});
  if (!design.fits()) json["problem"] = design.problem;
  for (std::size_t work = 0; work < design.work.size(); ++work) {
    Json& each = json["work"].emplace_back(json_of_work(result.work[work], design.work[work]));
    if (!design.scenarios.empty()) each["scenario"] = design.scenarios[work];
  }
  return json;
}

}  // namespace

Json json_of(const PlanResult& result) {
  const PlanLimits& limits = result.limits;
  Json json{{"name", result.name},
            {"goal", name_of(result.goal)},
            {"limits",
             {{"budget_usd", or_null(limits.budget)},
              {"power_w", or_null(limits.power)},
              {"deadline_s", or_null(limits.deadline)},
              {"confidence", limits.confidence}}},
            {"best", result.has_best() ? Json(result.designs.front().name) : Json()},
            {result.has_best() ? "summary" : "reason", summary_of(result)},
            {"pending", result.pending},
            {"results", Json::array()},
            {"sensitivity", Json::array()}};
  for (const RankedDesign& design : result.designs) json["results"].push_back(json_of_design(design, result));
  for (const Sensitivity& each : result.sensitivity)
    json["sensitivity"].push_back(
        {{"key", each.key},
         {each.value.empty() ? "factor" : "value", each.value.empty() ? Json(each.factor) : Json(each.value)},
         {"flips", each.flips()},
         {"best", each.winner ? Json(result.designs[*each.winner].name) : Json()},
         {"price_usd", each.winner ? Json(each.price) : Json()},
         {"time_s", each.winner ? Json(each.time) : Json()},
         {"text", sentence_of(each, result)}});
  return json;
}

}  // namespace trainsim
