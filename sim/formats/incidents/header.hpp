#pragma once

#include "models/fabric/fabric.hpp"
#include "sim/formats/incidents/incidents.hpp"
#include "sim/formats/table/table.hpp"

namespace trainsim {

/// Which column of an incident list holds what.
struct Header {
  TextTable table;
  PerEnum<Column, int> position{{absent, absent, absent, absent, absent}};
  PerEnum<Column, int> time_of_day = position;  ///< Where it has a column of its own.
  bool counts_nodes = false;                    ///< The node column says how many, and not which.

  bool has(Column column) const { return position[column] != absent || time_of_day[column] != absent; }
  /// As in "Downtime (hours)".
  std::optional<Seconds> unit_of(Column column) const;
  /// As in "Duration (mm:ss)".
  bool counts_minutes_first(Column column) const;
  /// As from `sacctmgr show event`.
  bool is_of_slurm_events() const;
  /// start = "Opened", node = "Host"
  std::string describe() const;
};

/// By the headings that are known and those that `options` name. Throws where another column seems to be
/// meant.
Header find_header(std::string_view text, const std::string& file, const IncidentOptions& options);

}  // namespace trainsim
