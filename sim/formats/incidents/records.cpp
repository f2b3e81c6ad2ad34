#include "sim/formats/incidents/records.hpp"

#include "models/limits.hpp"

namespace trainsim {

void IncidentRecords::add(Seconds start, std::optional<Seconds> end, const std::string& node,
                          const std::string& cause) {
  if (records_.size() == limits::incidents)
    fail(0, "is past the limit of {} faults. Keep a shorter period.", show_whole(limits::incidents));
  constexpr std::size_t longest_cause = 100;
  records_.push_back(
      {start, lowercase(node), printable(cause.empty() ? "unknown" : cause.substr(0, longest_cause)), end});
}

void IncidentRecords::join_adjacent() {
  std::ranges::sort(records_, {},
                    [](const Record& each) { return std::tie(each.node, each.start, each.end); });
  std::vector<Record> joined;
  for (Record& record : records_) {
    if (!joined.empty() && joined.back().node == record.node && joined.back().end == record.start) {
      joined.back().end = record.end;
    } else {
      joined.push_back(std::move(record));
    }
  }
  records_ = std::move(joined);
}

void IncidentRecords::skip(const std::string& why, int place) {
  ++skipped_;
  remark("skipped: " + why, place);
}

void IncidentRecords::fail(int place, const std::string& message) const {
  if (place == 0 || place_name_ == "line") throw InputError({file_, place}, message);
  throw InputError(Location{file_}, "{} {}: {}", place_name_, place, message);
}

IncidentFile IncidentRecords::finish(bool has_dates) {
  IncidentFile list{.incident_list = {}, .skipped = skipped_, .remarks = {}};
  for (const auto& [what, places] : remarks_) {
    const std::span<const int> shown(places.data(), std::min<std::size_t>(places.size(), 5));
    list.remarks.push_back(
        fmt::format("{}: {} ({} {}{}).", file_, what,
                    places.size() > 1 ? fmt::format("{} {}s:", places.size(), place_name_) : place_name_,
                    fmt::join(shown, ", "), shown.size() < places.size() ? ", ..." : ""));
  }
  if (records_.empty())
    fail(0, "has no usable fault. Each needs a start such as 2027-03-01 14:30. {}",
         fmt::join(list.remarks, " "));
  std::sort(records_.begin(), records_.end());
  // One mistyped year would stretch the trace, and dilute its rate.
  for (std::size_t index = 1; has_dates && index < records_.size(); ++index) {
    const Seconds gap = records_[index].start - records_[index - 1].start;
    if (gap < 0.9 * year || 2 * gap < records_.back().start - records_.front().start) continue;
    list.remarks.push_back(
        fmt::format("{}: nothing fails from {} to {}, which lowers the rate. Check those years.", file_,
                    show_date({}, records_[index - 1].start), show_date({}, records_[index].start)));
  }
  const Seconds origin = has_dates ? day * std::floor(records_.front().start / day) : Seconds();
  std::map<std::string, int> nodes;
  std::map<std::string, int> causes;
  IncidentList& incident_list = list.incident_list;
  for (const Record& record : records_) {
    // Free text would make every fault a cause of its own.
    const bool is_listed = causes.size() < limits::causes || causes.contains(lowercase(record.cause));
    const auto [cause, is_new] =
        causes.try_emplace(is_listed ? lowercase(record.cause) : "other", static_cast<int>(causes.size()));
    if (is_new) incident_list.causes.push_back(is_listed ? record.cause : "other");
    incident_list.faults.push_back(
        {record.start - origin, record.end ? std::optional(*record.end - record.start) : std::nullopt,
         record.node.empty() ? absent
                             : nodes.try_emplace(record.node, static_cast<int>(nodes.size())).first->second,
         cause->second});
  }
  incident_list.nodes = static_cast<int>(nodes.size());
  incident_list.span = day * (std::floor(incident_list.faults.back().start / day) + 1);
  return list;
}

IncidentFile read_incidents(std::string_view text, const std::string& file, const IncidentOptions& options) {
  if (text.starts_with("PK\x03\x04")) throw InputError(file + ": is a workbook. Save the sheet as CSV.");
  std::string_view start = trim(text);
  while (start.starts_with("//")) start = trim(start.substr(std::min(start.find('\n'), start.size())));
  const bool is_json =
      start.starts_with('{') || (start.starts_with('[') && trim(start.substr(1)).find_first_of("{[]") == 0);
  return is_json ? read_incident_events(text, file, options)
                 : read_incident_table(without_colour_codes(text), {file, "line"}, options);
}

}  // namespace trainsim
