#pragma once

#include <string>

#include "sim/report/result.hpp"

namespace trainsim {

std::string as_json(const Result& result);
std::string error_as_json(const std::exception& error);
/// One line.
std::string progress_as_json(std::string_view task, double share);

// The files of a sweep's folder.
std::string as_json(const SweepManifest& manifest, const Grid& grid);
std::string as_json(const PointStamp& stamp, const std::variant<RunOutcome, PointFailure>& point);
std::string as_csv(const SweepResult& sweep);

/// A scenario's JSON Schema, from the table of keys.
std::string scenario_schema();

}  // namespace trainsim
