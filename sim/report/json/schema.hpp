#pragma once

#include <string>
#include <vector>

namespace trainsim {

/// A scenario's JSON Schema, from the table of keys.
std::string scenario_schema();
/// Such as recovery.restart.
std::vector<std::string> scenario_key_paths();

}  // namespace trainsim
