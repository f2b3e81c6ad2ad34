#include "sim/report/json/json.hpp"

#include "sim/report/json/writers.hpp"
#include "sim/report/text/report.hpp"
#include "sim/text/changes.hpp"
// Each result's own keys, but for a run's and a sweep's.

namespace trainsim {
namespace {

Json assignments_of(const Changes& changes) {
  Json set = Json::array();
  for (const Change& change : changes) set.push_back(as_assignment(change));
  return set;
}

Json verdict_of(const CompareResult& result) {
  const ComparedRun& fastest = result.leader(Goal::fastest);
  const auto winner = [&](Goal goal) {
    return result.has_winner(goal) ? Json(result.leader(goal).name) : Json();
  };
  Json json{{"summary", summary_of(result)},
            {"fastest", winner(Goal::fastest)},
            {"cheapest", winner(Goal::cheapest)},
            {result.is_in_tokens ? "tokens" : "steps", result.work}};
  for (const Duel& duel : result.duels) {
    const ComparedRun& other = result.designs[duel.design];
    const ComparedRun& dearer = other.price < fastest.price ? fastest : other;
    Json pair{{"name", other.name},
              {"against", fastest.name},
              {"slower_s", other.time - fastest.time},
              {"cheaper_usd", fastest.price - other.price},
              {"margin", duel.contests[Goal::fastest].margin}};
    if (duel.break_even && !result.obstacle)
      pair["break_even"] = {
          {"name", dearer.name}, {"usd", *duel.break_even}, {"per", priced_unit(dearer.design)}};
    pair["text"] = sentence_of(duel, result);
    json["pairs"].push_back(pair);
  }
  Json& defaults = json["influential_defaults"] = Json::array();
  for (const Influence& each : result.influential_defaults)
    defaults.push_back({{"key", each.values.front().key}, {"value", values_of(each)}, {"usd", each.moved}});
  return json;
}

Json json_of(const CompareResult& result) {
  Json json{{"verdict", verdict_of(result)}};
  for (std::size_t index = 0; index < result.designs.size(); ++index) {
    const ComparedRun& run = result.designs[index];
    const auto odds = [&](Goal goal) {
      return result.obstacle ? Json() : Json(result.rankings[goal].odds[index]);
    };
    Json& each = json["results"].emplace_back(trainsim::json_of(run));
    each["step"]["draws_s"] = run.piece().steps;
    each["equal_work"] = {
        {"time_s", run.time}, {"usd", run.price}, {"spread", run.spread}, {"gpus", run.design.gpus}};
    each.update(feasibility_of(run.design.broken_limits()));
    each.update({{"win_probability", odds(Goal::cheapest)}, {"fastest_probability", odds(Goal::fastest)}});
  }
  return json;
}

Json json_of(const TuneResult& result) {
  const TuneOption& baseline = result.baseline;
  Json json{{"name", result.name}, {"notes", result.notes}};
  json["baseline"] = {{"name", baseline.name},
                      {"restart_s", baseline.restart},
                      {"spares", or_null(baseline.spares)},
                      {"interval_s", baseline.interval},
                      {"stall_s", result.stall},
                      {"goodput", baseline.goodput},
                      {"gpu_hours", baseline.gpu_hours},
                      {"usd", baseline.price}};
  for (const TunedOption& option : result.options) {
    Json curve;
    for (const auto& [interval, goodput] : option.curve)
      curve.push_back(
          {{"interval_s", interval}, {"goodput", goodput.mean}, {"stderr", goodput.standard_error}});
    json["results"].push_back({{"restart_s", option.restart},
                               {"spares", or_null(option.spares)},
                               {"best_interval_s", option.interval},
                               {"goodput", option.goodput},
                               {"young_daly_interval_s", option.young_daly_interval},
                               {"flat_from_s", option.flat_from},
                               {"flat_to_s", option.flat_to},
                               {"gpu_hours_saved", baseline.gpu_hours - option.gpu_hours},
                               {"usd_saved", baseline.price - option.price},
                               {"curve", curve},
                               {"name", option.name}});
  }
  json["levers"] = Json::array();
  for (const Lever& lever : result.levers)
    json["levers"].push_back({{"name", lever.name},
                              {"change", lever.change},
                              {"set", assignments_of(lever.settings)},
                              {"goodput", lever.goodput},
                              {"goodput_gain", lever.gain},
                              {"usd_saved", lever.saved}});
  return json;
}

Json json_of(const SearchResult& result) {
  Json json{{"name", result.name},
            {"screened", std::llround(result.screened)},
            {"simulated", result.simulated},
            {"framework", result.framework ? name_of(*result.framework) : "any"},
            {"proven_fastest", result.is_proven},
            {"proven_ranking", result.is_ranked}};
  for (const RunOutcome& outcome : result.fastest) json["results"].push_back(trainsim::json_of(outcome));
  json["written"] = result.written ? trainsim::json_of(*result.written) : Json();
  json["switches"] = Json::array();
  for (const SwitchGain& gain : result.switches)
    json["switches"].push_back(
        {{"set", {gain.change.key + "=" + gain.change.value}}, {"step_time_s", gain.step}});
  return json;
}

Json json_of(const SlurmSubmission& submitted) {
  return {{"slurm_job", submitted.job}, {"shards", submitted.shards}, {"table", submitted.table}};
}

Json json_of(const SizeAnswer& size) {
  const SizeQuestion& question = size.question;
  return {
      {"parameters", size.parameters},
      {"active_parameters", size.active_parameters},
      {"tokens", question.tokens},
      {"gpu", question.gpu.name},
      {"mfu", question.mfu},
      {"goodput", question.goodput},
      {"flops", size.flops},
      {"gpu_hours", size.gpu_time / hour},
      {"gpus", size.gpus},
      {"nodes", size.nodes},
      {"racks", size.racks},
      {"days", size.wall_time / day},
      {"finish_s", size.run ? Json(size.run->finish) : Json()},
      {"deadline_probability", size.run && question.deadline ? Json(size.run->deadline_probability) : Json()},
      {"precision", size.run ? Json(name_of(size.run->precision)) : Json()},
      {"software", size.run ? Json(size.run->software) : Json()},
      {"state_bytes", size.state},
      {"checkpoint_bytes", size.checkpoint},
      {"checkpoint_bytes_per_s", size.checkpoint_rate},
      {"job_mtbf_s", size.job_mtbf},
      {"young_daly_interval_s", size.interval},
      {"restart_gain", size.restart_gain},
      {"step_time_s", size.step},
      {"gradient_all_reduce",
       {{"tensor", size.tensor},
        {"pipeline", size.pipeline},
        {"buffer_bytes", size.gradient_buffer},
        {"sent_bytes", size.gradients_sent},
        {"time_s", size.gradient_time}}},
      {"fabric", trainsim::json_of(size.fabric)},
      {"power", {{"it_w", size.it_power}, {"facility_w", size.facility_power}, {"swing_w", size.swing}}},
      {"spare_nodes", {{"low", size.fewest_spares}, {"high", size.most_spares}}},
      {"scenario", size.starter_yaml}};
}

Json json_of(const PlatformResult& result) {
  const Bill& bill = result.bill;
  Json json{{"notes", result.notes},
            {"gpu", result.gpu},
            {"gpus", result.gpus},
            {"nodes", result.nodes},
            {"nvlink_domains", result.domains},
            {"nics", result.nics},
            {"fabric", trainsim::json_of(result.parts)},
            {"bill", Json::array()},
            {"cost", {{"network_usd", bill.price[BillPart::network]}, {"capex_usd", bill.price.sum()}}},
            {"power", {{"peak_it_w", bill.power.sum()}, {"peak_facility_w", result.peak_facility}}}};
  for (const BillItem& item : bill.items)
    json["bill"].push_back({{"item", item.name},
                            {"count", std::llround(item.count)},
                            {"unit_usd", item.unit_price},
                            {"usd", item.price()},
                            {"unit_w", item.unit_power},
                            {"w", item.power()},
                            {"is_placeholder", result.is_placeholder(item)}});
  if (!result.placeholder_prices.empty()) json["cost"]["placeholder_prices"] = result.placeholder_prices;
  return json;
}

Json json_of(const CollectiveRow& row) {
  return {{"bytes", std::llround(row.size.value())},
          {"time_s", row.time},
          {"algbw_bytes_per_s", row.algorithm_bandwidth()},
          {"busbw_bytes_per_s", row.bus_bandwidth()},
          {"algorithm", row.algorithm},
          {"protocol", row.protocol}};
}

Json json_of(const CollectiveResult& result) {
  const CollectiveRow& first = result.rows.front();
  Json json{{"op", name_of(first.op)}, {"gpu", result.gpu}, {"ranks", first.ranks}, {"nodes", first.nodes}};
  for (const CollectiveRow& row : result.rows) json["results"].push_back(json_of(row));
  return json;
}

Json json_of(const CheckResult& result) {
  Json json{{"notes", result.notes},       {"pass", result.passes()},
            {"failures", result.failures}, {"judged", result.count(true) + result.count(false)},
            {"slow", result.count(false)}, {"tolerance", result.tolerance}};
  for (const CheckedRow& row : result.rows) {
    json["results"]
        .emplace_back(json_of(row))
        .update({{"op", name_of(row.op)},
                 {"ranks", row.ranks},
                 {"nodes", row.nodes},
                 {"measured_time_s", row.measured},
                 {"allowed_time_s", row.allowed},
                 {"pass", or_null(row.passes)}});
  }
  return json;
}

Json json_of(const CalibrateResult& result) {
  Json json{{"notes", result.notes}, {"fitted", Json::array()}};
  for (const FittedKey& each : result.fitted)
    json["fitted"].push_back({{"key", each.key}, {"before", each.before}, {"after", each.after}});
  if (result.tests > 0)
    json["collectives"] = {{"tests", result.tests},
                           {"error_before", result.collectives.error_before},
                           {"error_after", result.collectives.error_after}};
  for (const CalibrateResult::FittedRun& run : result.runs)
    json["runs"].push_back({{"file", run.steps.file},
                            {"measured_s", run.steps.step_time},
                            {"steady_iterations", run.steps.steady},
                            {"ignored_iterations", run.steps.ignored},
                            {"error_before", run.error_before},
                            {"error_after", run.error_after}});
  if (!result.runs.empty()) json["step"] = Json(json["runs"].front());
  json["output"] = result.output;
  return json;
}

Json json_of(const JobImport& job) {
  return {{"notes", job.notes},       {"gpus", job.gpus},
          {"layout", job.layout},     {"not_modelled", job.not_modelled},
          {"scenario", job.scenario}, {"output", or_null(job.output)}};
}

Json json_of(const JobExport& job) {
  return {{"notes", job.notes},
          {"to", job.target},
          {"gpus", job.gpus},
          {"layout", job.layout},
          {"text", or_null(job.text)},
          {"files", job.files},
          {"environment", job.environment}};
}

Json json_of(const Reading& reading) {
  Json json{{"notes", reading.notes}};
  for (const Setting& each : reading.settings)
    json["settings"].push_back(
        {{"key", each.key}, {"value", each.text}, {"origin", name_of(each.origin)}, {"source", each.source}});
  return json;
}

Json json_of(const Catalogue& catalogue) {
  Json json;
  for (const Catalogue::Kind& kind : catalogue.kinds) {
    json[kind.name] = kind.names;
    for (std::size_t index = 0; index < kind.descriptions.size(); ++index)
      json["descriptions"][kind.name][kind.names[index]] = kind.descriptions[index];
  }
  return json;
}

}  // namespace

Json feasibility_of(const std::vector<Limit>& broken) {
  Json names = Json::array();
  for (const Limit limit : broken) names.push_back(name_of(limit));
  return {{"feasible", broken.empty()}, {"broken_limits", names}};
}

static Json json_of_cures(const Cures& cures) {
  Json json = Json::array();
  for (const Cure& cure : cures) json.push_back({{"text", cure.text}, {"set", assignments_of(cure.set)}});
  return json;
}

Json new_object(const Remarks& remarks) {
  Json json{{"schema", 1}, {"warnings", Json::array()}, {"remarks", Json::array()}};
  for (const Warning& warning : remarks.warnings) {
    json["warnings"].push_back(message_of(warning));
    json["remarks"].push_back({{"concern", name_of(warning.concern)},
                               {"key", warning.key.empty() ? Json() : Json(warning.key)},
                               {"text", warning.text},
                               {"cures", json_of_cures(warning.cures)}});
  }
  return json;
}

Json json_of_error(const std::exception& failure) {
  const auto* of_input = dynamic_cast<const InputError*>(&failure);
  Json error{{"kind", of_input != nullptr ? "input" : "internal"}, {"message", printable(failure.what())}};
  const InputError& details = of_input != nullptr ? *of_input : InputError(failure.what());
  const Location& location = details.location;
  if (location.line > 0) error.update({{"file", location.source}, {"line", location.line}});
  if (!location.key.empty()) error["key"] = location.key;
  error.update({{"text", printable(details.text)}, {"cures", json_of_cures(details.cures)}});
  return error;
}

std::string error_as_json(const std::exception& error) {
  Json json = new_object({});
  json["error"] = json_of_error(error);
  return to_text(json, 2);
}

std::string progress_as_json(std::string_view task, double share, const std::optional<FirstFigures>& known) {
  Json progress{{"task", task}, {"share", std::clamp(share, 0.0, 1.0)}};
  if (known) progress["step"] = {{"time_s", known->step}, {"mfu", or_null(known->mfu)}};
  return to_text({{"progress", progress}});
}

std::string as_json(const Result& result) {
  const Remarks& remarks = remarks_of(result);
  Json json = new_object(remarks);
  json.update(std::visit([](const auto& each) { return json_of(each); }, result));
  if (!remarks.notes.empty()) json["notes"] = remarks.notes;
  return to_text(json, 2);
}

}  // namespace trainsim
