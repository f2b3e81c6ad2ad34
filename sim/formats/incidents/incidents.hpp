#pragma once

#include <optional>

#include "sim/keys/tables.hpp"

namespace trainsim {

struct IncidentFile {
  /// Its `nodes` are only those that were named. A fault that names none has the node `absent`.
  IncidentList incident_list;
  int skipped = 0;
  std::vector<std::string> remarks;
  std::string columns{};  ///< Which were taken for what.
};

/// A spreadsheet's CSV, or a JSON list of fault_start and fault_end events.
IncidentFile read_incidents(std::string_view text, const std::string& file, const IncidentOptions& options);

}  // namespace trainsim
