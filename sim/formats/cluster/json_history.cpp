#include <nlohmann/json.hpp>

#include "sim/formats/cluster/job_table.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

using JobJson = nlohmann::json;

const JobJson& member_of(const JobJson& map, const char* key) {
  static const JobJson none;
  return map.is_object() && map.contains(key) ? map[key] : none;
}

/// Slurm has wrapped numbers in maps since 23.02, and states in lists. Empty if it is not set.
std::string cell_of(const JobJson& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number()) return value.dump();
  const JobJson& inner = value.is_array() && !value.empty() ? value.front() : member_of(value, "number");
  const bool is_set = member_of(value, "set") != false && member_of(value, "infinite") != true;
  return is_set && inner.is_primitive() && !inner.is_null() ? cell_of(inner) : "";
}

std::vector<std::string> sacct_row(const JobJson& job) {
  const auto time = [&](const char* key) {
    const std::string text = cell_of(member_of(member_of(job, "time"), key));
    return text == "0" ? "" : text;
  };
  std::string resources;
  for (const JobJson& each : member_of(member_of(job, "tres"), "allocated"))
    resources += fmt::format("{}/{}={},", cell_of(member_of(each, "type")), cell_of(member_of(each, "name")),
                             cell_of(member_of(each, "count")));
  const JobJson& parts = member_of(job, "het");
  const std::string leader = cell_of(member_of(parts, "job_id"));
  const std::string id = leader.empty() || leader == "0"
                             ? cell_of(member_of(job, "job_id"))
                             : leader + "+" + cell_of(member_of(parts, "job_offset"));
  return {id,
          cell_of(member_of(job, "partition")),
          cell_of(member_of(job, "account")),
          cell_of(member_of(job, "qos")),
          time("submission"),
          time("start"),
          time("elapsed"),
          time("limit"),
          cell_of(member_of(member_of(job, "state"), "current")),
          cell_of(member_of(job, "allocation_nodes")),
          resources};
}

/// As in its authors' analysis, a job runs from its first attempt's start to its last one's end.
std::vector<std::string> philly_row(const JobJson& job) {
  std::string start;
  std::string end;
  std::size_t gpus = 0;
  for (const JobJson& attempt : member_of(job, "attempts")) {
    if (start.empty()) start = cell_of(member_of(attempt, "start_time"));
    end = cell_of(member_of(attempt, "end_time"));
    if (gpus > 0) continue;
    for (const JobJson& server : member_of(attempt, "detail")) gpus += member_of(server, "gpus").size();
  }
  return {cell_of(member_of(job, "jobid")),
          cell_of(member_of(job, "vc")),
          cell_of(member_of(job, "submitted_time")),
          start,
          end,
          std::to_string(gpus)};
}

}  // namespace

std::string csv_of_json_history(std::string_view text, const std::string& file) {
  constexpr int deepest = 32;
  text = trim(text);
  const bool is_sacct = text.starts_with('{');
  if (!is_sacct && !(text.starts_with('[') && trim(text.substr(1)).starts_with('{'))) return "";
  std::string csv =
      is_sacct
          ? "jobid,partition,account,qos,submit_s,start_s,elapsedraw,timelimitraw,state,nnodes,alloctres\n"
          : "jobid,vc,submitted_time,start_time,end_time,gpus\n";
  bool is_in_jobs = !is_sacct;
  // Each job is dropped once it is a row, so that a long history takes little memory.
  const auto take = [&](int depth, JobJson::parse_event_t event, JobJson& value) {
    if (depth > deepest)
      throw InputError("{}: is nested more than {} deep. Give a history of jobs.", file, deepest);
    if (is_sacct && depth == 1 && event == JobJson::parse_event_t::key) is_in_jobs = value == "jobs";
    if (!is_in_jobs || depth != (is_sacct ? 2 : 1) || event != JobJson::parse_event_t::object_end)
      return true;
    csv += csv_line(is_sacct ? sacct_row(value) : philly_row(value));
    return false;
  };
  try {
    std::ignore = JobJson::parse(text, take);
  } catch (const JobJson::exception& error) {
    throw InputError("{}: is not valid JSON: {}. Export it again.", file, printable(error.what()));
  }
  return csv;
}

}  // namespace trainsim
