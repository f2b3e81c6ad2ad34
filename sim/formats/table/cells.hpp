#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "models/units.hpp"

// What people type into the cells of a table. These throw BadValue for what is ambiguous.
namespace trainsim {

/// A comma is the decimal mark, unless it groups thousands in a file that commas also separate.
std::optional<double> number_in_cell(std::string cell, char separator);
/// 90min, 2h 30m, 2:30, 1-02:30:00 as Slurm writes it, or PT2H30M.
std::optional<Seconds> length_in_cell(const std::string& cell);
/// The hour of "Duration (hours)" or of "wait_h".
std::optional<Seconds> unit_in_heading(const std::string& heading);
/// 4, 4 nodes, or 4.0 as a data frame writes it.
std::optional<int> count_in_cell(const std::string& cell);
bool is_time_of_day(const std::string& cell);
/// A Unix time, or a spreadsheet's day number.
std::optional<Seconds> date_from_number(double number);

/// Reads the cells of one column, because gpu01-04 is a range beside gpu07, and a name beside gpu02-01.
class HostCells {
 public:
  /// Call this with every cell before reading any.
  void learn_from(const std::string& cell);

  struct Hosts {
    std::vector<std::string> names;
    bool may_be_more = false;
  };
  Hosts read(const std::string& cell) const;

 private:
  std::set<std::string> stems_of_plain_names_;
  std::set<std::string> stems_of_hyphenated_names_;
};

}  // namespace trainsim
