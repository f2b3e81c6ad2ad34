#pragma once

#include <nlohmann/json.hpp>

#include "models/units.hpp"
// For the writers only. What is empty or infinite is written as null.

namespace trainsim {

using Json = nlohmann::ordered_json;

template <int... Dimensions>
void to_json(Json& json, Quantity<Dimensions...> quantity) {
  json = quantity.value();
}

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

/// The `error` of a command that fails.
Json json_of_error(const std::exception& failure);

inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace trainsim
