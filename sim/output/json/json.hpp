#pragma once

#include "sim/output/result.hpp"

namespace trainsim {

std::string as_json(const Result& result);

// The files of a sweep's folder.
std::string as_json(const SweepManifest& manifest, const Grid& grid);
std::string as_json(const PointStamp& stamp, const std::variant<RunOutcome, PointFailure>& point);
std::string as_csv(const SweepResult& sweep);

}  // namespace trainsim
