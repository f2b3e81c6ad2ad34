#pragma once

#include "models/names.hpp"
#include "sim/formats/table/table.hpp"

namespace trainsim {

enum class JobField {
  id,
  submit,
  start,
  end,
  wait,
  duration,
  limit,
  gpus,
  allocated,
  requested,
  nodes,
  gpus_per_node,
  priority,
  state
};
/// The headings that each goes by, the surest first.
template <>
inline constexpr auto names_of<JobField> = spelled(
    "job job_id jobid jobidraw id name", "submit_s submit submit_time submitted submitted_time timestamp",
    "start_s start start_time", "end_s end end_time", "wait_s",
    "duration_s run_s run_time_s runtime_s elapsed_s elapsedraw elapsed duration run_time runtime",
    "time_limit_s limit_s timelimit time_limit timelimitraw",
    "gpus gpu_num num_gpus num_gpu ngpus n_gpus gpu_count", "alloctres allocgres", "reqtres reqgres",
    "nodes nnodes allocnodes", "gpus_per_node", "priority", "state");

/// The output of `sacct --json`, or Philly's log of jobs, as CSV. Empty if the text is not JSON.
std::string csv_of_json_history(std::string_view text, const std::string& file);

/// A history as rows under headings, whether it is CSV, SWF, JSON or any form of sacct's output.
class JobTable {
 public:
  enum class Format { csv, sacct, swf };

  /// `file` is for messages.
  JobTable(std::string_view text, const std::string& file);
  JobTable(const JobTable&) = delete;
  JobTable& operator=(const JobTable&) = delete;

  Format format() const { return format_; }
  char separator() const { return table_.separator; }
  /// Absent if there is none.
  int column(std::string_view heading) const;
  int column(JobField field) const { return columns_[field]; }
  bool has(JobField field) const { return columns_[field] >= 0; }
  const std::string& heading(int column) const { return headings_[column]; }
  /// Each has a cell for every heading. A BadValue from `visit` is placed at its row.
  void for_each_row(const std::function<void(const CsvRow&)>& visit) const;

 private:
  /// Returns false while the row lacks the rest of a free text that goes on in the next line.
  bool mend_sacct_row(CsvRow& row, std::optional<CsvRow>& begun) const;

  std::string converted_;
  TextTable table_;
  Format format_ = Format::csv;
  std::vector<std::string> headings_;  ///< Canonical.
  PerEnum<JobField, int> columns_;
};

}  // namespace trainsim
