#pragma once

#include <optional>

#include "models/fabric/fabric.hpp"
#include "models/reliability/failures.hpp"
#include "sim/formats/dates.hpp"

namespace trainsim {

enum class Column { start, end, node, cause, duration };
template <>
inline constexpr auto names_of<Column> = spelled("start", "end", "node", "cause", "duration");

struct IncidentOptions {
  PerEnum<Column, std::optional<std::string>> columns;
  std::optional<DateOrder> date_order;
};

struct IncidentList {
  /// Its `nodes` are only those that were named. A fault that names none has the node `absent`.
  FaultTrace trace;
  int skipped = 0;
  std::vector<std::string> remarks;
  std::string columns{};  ///< Which were taken for what.
};

/// A spreadsheet's CSV, or a JSON list of fault_start and fault_end events.
IncidentList read_incidents(std::string_view text, const std::string& file, const IncidentOptions& options);

}  // namespace trainsim
