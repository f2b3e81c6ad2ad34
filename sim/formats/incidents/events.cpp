
#include <re2/re2.h>

#include <deque>
#include <nlohmann/json.hpp>

#include "models/limits.hpp"
#include "sim/formats/incidents/records.hpp"
#include "sim/text/csv.hpp"

// The InfiniteHBD trace's format: a list of events, with times in days.
namespace trainsim {
namespace {

struct Event {
  Seconds time;
  bool is_end;
  std::string node;
  std::string cause;
  std::string detail;
  int place;
};

const nlohmann::json* member(const nlohmann::json* object, std::string_view key) {
  if (object == nullptr || !object->is_object()) return nullptr;
  for (auto entry = object->begin(); entry != object->end(); ++entry) {
    if (canonical(entry.key()) == key) return &entry.value();
  }
  return nullptr;
}

std::string text_of(const nlohmann::json* value) {
  if (value == nullptr || value->is_null() || value->is_object()) return "";
  if (value->is_array()) {
    std::vector<std::string> items;
    for (const nlohmann::json& item : *value) items.push_back(text_of(&item));
    return fmt::format("{}", fmt::join(items, ", "));
  }
  return value->is_string() ? std::string(trim(value->get_ref<const std::string&>())) : value->dump();
}

nlohmann::json parse_events(std::string_view text, const IncidentRecords& records) {
  // Counted on the text, before the parser can spend memory on them.
  int depth = 0;
  std::size_t values = 0;
  for (const char letter : text) {
    depth += letter == '[' || letter == '{' ? 1 : letter == ']' || letter == '}' ? -1 : 0;
    values += letter == ',' ? 1 : 0;
    if (depth > limits::nesting)
      records.fail(0, "nesting is past the limit of {} levels. Check the brackets.", limits::nesting);
    if (values > std::size_t{4} * limits::incidents)
      records.fail(0, "is past the limit of 4,000,000 values. Keep a shorter period.");
  }
  try {
    // JSON Lines is a list without its brackets and commas.
    static const RE2 between_records(R"(\}[ \t]*\n(\s*)\{)");
    const std::string joined =
        trim(text).starts_with('{') ? replaced(std::string(text), between_records, "},\n\\1{") : "";
    const bool is_in_lines = !joined.empty() && (joined != text || !contains(trim(text), "["));
    nlohmann::json list =
        nlohmann::json::parse(is_in_lines ? "[" + joined + "]" : std::string(text), nullptr, true, true);
    if (!list.is_array())
      records.fail(
          0,
          "must be a list of events, each with node_id, event_time and event_type. Write that, or use CSV.");
    return list;
  } catch (const nlohmann::json::exception& error) {
    records.fail(0, "is not valid JSON: {}. Check the commas and brackets.",
                 printable(std::string_view(error.what()).substr(0, 200)));
  }
}

std::vector<Event> events_in(const nlohmann::json& list, IncidentRecords& records) {
  std::vector<Event> events;
  int place = 0;
  for (const nlohmann::json& entry : list) {
    const auto days = plain_number(text_of(member(&entry, "event_time")));
    const std::string type = canonical(text_of(member(&entry, "event_type")));
    const nlohmann::json* fault = member(&entry, "fault_type");
    ++place;
    if (!days || *days < 0 || *days > 100 * (year / day)) {
      records.skip("no event_time in days", place);
    } else if (type != "fault_start" && type != "fault_end") {
      records.skip("event_type is neither fault_start nor fault_end", place);
    } else {
      events.push_back({day * *days, type == "fault_end", text_of(member(&entry, "node_id")),
                        text_of(fault) + text_of(member(fault, "class")), text_of(member(fault, "desc")),
                        place});
    }
  }
  return events;
}

/// A list of records, as a table with a column for each key.
std::string as_table(const nlohmann::json& list) {
  constexpr std::size_t most_keys = 50;
  std::vector<std::string> keys;
  for (const nlohmann::json& record : list) {
    for (auto entry = record.begin(); record.is_object() && entry != record.end() && keys.size() < most_keys;
         ++entry) {
      if (std::ranges::count(keys, entry.key()) == 0) keys.push_back(entry.key());
    }
  }
  std::string table = csv_line(keys);
  for (const nlohmann::json& record : list) {
    std::vector<std::string> cells;
    cells.reserve(keys.size());
    for (const std::string& key : keys)
      cells.push_back(text_of(record.contains(key) ? &record[key] : nullptr));
    table += csv_line(cells);
  }
  return table;
}

}  // namespace

IncidentFile read_incident_events(std::string_view text, const std::string& file,
                                  const IncidentOptions& options) {
  IncidentRecords records(file, "event");
  const nlohmann::json list = parse_events(text, records);
  const auto is_event = [](const nlohmann::json& entry) { return member(&entry, "event_type") != nullptr; };
  if (!list.empty() && list[0].is_object() && std::none_of(list.begin(), list.end(), is_event))
    return read_incident_table(as_table(list), {file, "record"}, options, 0);
  std::vector<Event> events = events_in(list, records);
  std::ranges::stable_sort(events, {},
                           [](const Event& event) { return std::pair(event.time, event.is_end); });
  std::map<std::string, std::deque<const Event*>> open;
  for (const Event& event : events) {
    auto& started = open[event.node];
    if (!event.is_end) {
      started.push_back(&event);
      continue;
    }
    if (started.empty()) {
      records.skip("a fault_end with no start", event.place);
      continue;
    }
    auto start = std::ranges::find_if(started, [&](const Event* each) {
      return each->cause == event.cause && each->detail == event.detail;
    });
    if (start == started.end()) start = started.begin();
    records.add((*start)->time, event.time, event.node, (*start)->cause);
    started.erase(start);
  }
  for (const auto& [node, started] : open) {
    for (const Event* start : started) {
      records.add(start->time, std::nullopt, node, start->cause);
      records.remark("no end, so repaired as recovery.repair says", start->place);
    }
  }
  return records.finish(false);
}

}  // namespace trainsim
