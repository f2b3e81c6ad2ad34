#pragma once

#include "sim/report/result.hpp"

namespace trainsim {

std::string as_json(const Result& result);
/// With the file, line and key that the message starts with.
std::string error_as_json(const std::string& message, bool is_of_input);
/// One line.
std::string progress_as_json(std::string_view task, double share);

// The files of a sweep's folder.
std::string as_json(const SweepManifest& manifest, const Grid& grid);
std::string as_json(const PointStamp& stamp, const std::variant<RunOutcome, PointFailure>& point);
std::string as_csv(const SweepResult& sweep);

}  // namespace trainsim
