#pragma once

#include "sim/report/json/values.hpp"
#include "sim/report/result.hpp"

namespace trainsim {

/// With `schema` and `warnings`.
Json new_object(const Remarks& remarks);
Json json_of(const BillOfMaterials& parts);
Json json_of(const RunOutcome& outcome);
Json json_of(const SweepResult& sweep);
Json json_of(const ClusterResult& result);
Json json_of(const PlanResult& result);
/// `feasible` and `broken_limits`.
Json feasibility_of(const std::vector<Limit>& broken);

template <class Value>
void to_json(Json& json, const Spread<Value>& spread) {
  json = {{"mean", spread.mean},
          {"stderr", spread.standard_error},
          {"p05", spread.p05},
          {"p50", spread.p50},
          {"p95", spread.p95}};
}

template <class Enum, class Value>
void to_json(Json& json, const PerEnum<Enum, Value>& values) {
  for (const Enum key : all_of<Enum>()) json[name_of(key)] = values[key];
}

}  // namespace trainsim
