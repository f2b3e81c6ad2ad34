#include "sim/report/timeline/timeline.hpp"

#include <set>

#include "sim/report/json/values.hpp"
#include "sim/report/text/report.hpp"

namespace trainsim {

std::string as_timeline(const RunOutcome& outcome) {
  std::vector<std::string> events;
  std::set<std::pair<int, int>> tracks;
  std::map<std::pair<int, std::string>, int> named;
  const auto name = [&](const char* kind, int stage, int stream, const std::string& text) {
    events.push_back(to_text(
        {{"name", kind}, {"ph", "M"}, {"pid", stage + 1}, {"tid", stream}, {"args", {{"name", text}}}}));
  };
  // Whole nanoseconds, so that a span that starts as another ends does not overlap it by a rounding error.
  const auto add = [&](int stage, int stream, const std::string& track, const std::string& label,
                       Seconds start, Seconds end) {
    if (tracks.emplace(stage, stream).second) {
      const int copies = ++named[{stage, track}];
      name("thread_name", stage, stream, copies == 1 ? track : fmt::format("{} {}", track, copies));
    }
    const double from = std::round(start.value() * 1e9);
    events.push_back(to_text({{"name", label},
                              {"cat", track},
                              {"ph", "X"},
                              {"pid", stage + 1},
                              {"tid", stream},
                              {"ts", from / 1e3},
                              {"dur", std::max(0.0, std::round(end.value() * 1e9) - from - 1) / 1e3}}));
  };
  for (const PassSpan& span : outcome.passes)
    add(span.stage, 1, "compute",
        fmt::format("{} {} (chunk {})", name_of(span.slot.pass), span.slot.micro_batch, span.slot.chunk),
        span.start, span.end);
  for (const TrafficSpan& span : outcome.traffic)
    add(span.stage, span.stream + 2, in_words(span.role), in_words(span.role), span.start, span.end);
  const StepFigures& step = outcome.step;
  for (const CycleSpan& span : outcome.cycle_spans) {
    const bool generates = span.stage == RlStage::generate;
    add(0, generates ? 1 : 2, generates ? "generation" : "training",
        fmt::format("{} {}", name_of(span.stage), span.cycle), span.start, span.end);
  }
  if (step.cycle) name("process_name", 0, 1, "three cycles");
  for (int stage = 0; stage < outcome.choice.layout.pipeline && !step.cycle; ++stage) {
    name("process_name", stage, 1, fmt::format("stage {}", stage));
    const Seconds updated = step.time - (*step.breakdown)[StepPart::input];
    add(stage, 1, "compute", "optimizer", updated - (*step.breakdown)[StepPart::optimizer], updated);
    add(stage, 1, "compute", "input", updated, step.time);
  }
  return fmt::format("{{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n{}\n]}}\n", fmt::join(events, ",\n"));
}

std::string as_power_csv(const RunOutcome& outcome) {
  std::string table = "time_s,it_w,facility_w,phase\n";
  for (const PowerSample& sample : outcome.power_profile)
    table += fmt::format("{:.6f},{:.0f},{:.0f},{}\n", sample.time.value(), sample.it.value(),
                         sample.facility.value(), sample.phase);
  return table;
}

}  // namespace trainsim
