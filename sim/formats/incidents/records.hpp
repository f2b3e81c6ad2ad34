#pragma once

#include <map>
#include <optional>

#include "sim/formats/incidents/incidents.hpp"

namespace trainsim {

/// Collects what either format finds, and what it has to skip.
class IncidentRecords {
 public:
  /// `place_name` is what a position in the file is called.
  IncidentRecords(std::string file, std::string place_name)
      : file_(std::move(file)), place_name_(std::move(place_name)) {}

  const std::string& file() const { return file_; }
  void add(Seconds start, std::optional<Seconds> end, const std::string& node, const std::string& cause);
  /// Joins the faults of a node that follow each other with no gap.
  void join_adjacent();
  void skip(const std::string& why, int place);
  void remark(const std::string& what, int place) { remarks_[what].push_back(place); }
  [[noreturn]] void fail(int place, const std::string& message) const;
  template <class... Values>
  [[noreturn]] void fail(int place, fmt::format_string<Values...> format, Values&&... values) const
      requires(sizeof...(Values) > 0) {
    fail(place, fmt::format(format, std::forward<Values>(values)...));
  }

  /// With calendar times, the trace starts at the first date's midnight.
  IncidentFile finish(bool has_dates);

 private:
  struct Record {
    Seconds start;
    std::string node;
    std::string cause;
    std::optional<Seconds> end;
    auto operator<=>(const Record&) const = default;
  };

  std::string file_;
  std::string place_name_;
  std::vector<Record> records_;
  std::map<std::string, std::vector<int>> remarks_;
  int skipped_ = 0;
};

/// Rows are counted on from `heading_place`, or else by their lines.
IncidentFile read_incident_table(std::string_view text, IncidentRecords records,
                                 const IncidentOptions& options, int heading_place = absent);
IncidentFile read_incident_events(std::string_view text, const std::string& file,
                                  const IncidentOptions& options);

}  // namespace trainsim
