#pragma once

#include <string>

#include "sim/keys/catalog.hpp"
#include "sim/report/result.hpp"

namespace trainsim {

std::string as_json(const Result& result);
std::string error_as_json(const std::exception& error);
/// One line.
std::string progress_as_json(std::string_view task, double share, const std::optional<FirstFigures>& known);

// The files of a sweep's folder.
std::string as_json(const SweepManifest& manifest, const Grid& grid);
std::string as_json(const PointStamp& stamp, const std::variant<RunOutcome, PointFailure>& point);
std::string as_csv(const SweepResult& sweep);

/// A JSON Schema, from the tables of keys.
std::string schema_of(FileKind kind);

}  // namespace trainsim
