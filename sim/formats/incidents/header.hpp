#pragma once

#include "models/fabric/fabric.hpp"
#include "sim/formats/incidents/incidents.hpp"

namespace trainsim {

/// Which column of an incident list holds what.
struct Header {
  PerEnum<Column, int> position{{absent, absent, absent, absent, absent}};
  PerEnum<Column, int> time_of_day{
      {absent, absent, absent, absent, absent}};  ///< Where it has a column of its own.
  bool counts_nodes = false;                      ///< The node column says how many, and not which.
  std::vector<std::string> doubts;
  std::vector<std::string> cells;
  char separator = ',';
  std::string_view body;
  int line = 0;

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

/// The row and the separator under which the most columns are recognised, by their headings and by what
/// they hold. `line` is the number before the text's first.
Header find_header(std::string_view text, const IncidentOptions& options, int line);

}  // namespace trainsim
