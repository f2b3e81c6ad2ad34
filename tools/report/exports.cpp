#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "sim/formats/csv.hpp"
#include "tools/report/report.hpp"

namespace trainsim {

std::string as_chrome_trace(const Json& result) {
  const Json& detail = result["detail"];
  std::vector<std::string> events;
  std::set<std::pair<int, int>> tracks;
  std::map<std::pair<int, std::string>, int> named;
  const auto name = [&](const char* kind, int stage, int stream, const std::string& text) {
    events.push_back(to_text(
        {{"name", kind}, {"ph", "M"}, {"pid", stage + 1}, {"tid", stream}, {"args", {{"name", text}}}}));
  };
  // Whole nanoseconds, so that a span that starts as another ends does not overlap it by a rounding error.
  const auto add = [&](int stage, int stream, const std::string& track, const std::string& label,
                       double start, double end) {
    if (tracks.emplace(stage, stream).second) {
      const int copies = ++named[{stage, track}];
      name("thread_name", stage, stream, copies == 1 ? track : fmt::format("{} {}", track, copies));
    }
    const double from = std::round(start * 1e9);
    events.push_back(to_text({{"name", label},
                              {"cat", track},
                              {"ph", "X"},
                              {"pid", stage + 1},
                              {"tid", stream},
                              {"ts", from / 1e3},
                              {"dur", std::max(0.0, std::round(end * 1e9) - from - 1) / 1e3}}));
  };
  for (const Json& span : detail["passes"])
    add(span[0], 1, "compute",
        fmt::format("{} {} (chunk {})", text_of(span[1]), text_of(span[5]), text_of(span[4])), span[2],
        span[3]);
  for (const Json& span : detail["traffic"])
    add(span[0], span[4].get<int>() + 2, in_words(span[1]), in_words(span[1]), span[2], span[3]);
  const double step = result["step"]["time_s"];
  for (int stage = 0; stage < result["parallelism"]["pipeline"]; ++stage) {
    name("process_name", stage, 1, fmt::format("stage {}", stage));
    add(stage, 1, "compute", "optimizer", step - result["step"]["breakdown_s"]["optimizer"].get<double>(),
        step);
  }
  return fmt::format("{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{}\n]}}\n", fmt::join(events, ",\n"));
}

std::string as_power_csv(const Json& result) {
  std::string table = csv_line({"time_s", "it_w", "facility_w", "phase"});
  for (const Json& sample : result["detail"]["power"]) {
    table += csv_line({fmt::format("{:.6f}", sample[0].get<double>()),
                       fmt::format("{:.0f}", sample[1].get<double>()),
                       fmt::format("{:.0f}", sample[2].get<double>()), text_of(sample[3])});
  }
  return table;
}

}  // namespace trainsim
