#pragma once

#include "sim/report/json/values.hpp"
#include "sim/text/text.hpp"
// The pieces of a Chart.js configuration.

namespace trainsim {

// Okabe and Ito's colour-blind-safe set, two greys, and more for the longest lists.
inline constexpr std::array palette{"#0072b2", "#56b4e9", "#e69f00", "#f0e442", "#cc79a7",
                                    "#009e73", "#d55e00", "#b8bcc4", "#555b66", "#7a4fb5",
                                    "#8c5a2b", "#9ccc65", "#1b5e54", "#b03060"};

inline const char* colour(std::size_t index) { return palette.at(index % palette.size()); }
/// Numbers for lines that should be told apart: every other colour first, and then the rest.
inline std::size_t apart(std::size_t index) { return 2 * index + 2 * index / palette.size() % 2; }

inline Json axis(const std::string& title, Json more = Json::object()) {
  more["title"] = {{"display", true}, {"text", title}};
  return more;
}

inline std::string chart(const char* type, const Json& labels, const Json& datasets, Json x, Json y,
                         const char* index_axis = "x", const Json& limits = Json::array()) {
  const Json legend{
      {"display",
       std::ranges::any_of(
           datasets, [](const Json& each) { return !each["label"].template get<std::string>().empty(); })},
      {"position", "bottom"}};
  return to_text({{"type", type},
                  {"data", {{"labels", labels}, {"datasets", datasets}}},
                  {"options",
                   {{"indexAxis", index_axis},
                    {"scales", {{"x", std::move(x)}, {"y", std::move(y)}}},
                    {"plugins", {{"legend", legend}, {"annotations", {{"limits", limits}}}}}}}});
}

inline std::string scatter(const Json& datasets, Json x, Json y) {
  return chart("scatter", Json::array(), datasets, std::move(x), std::move(y));
}

inline Json bars(std::string_view label, const Json& values, std::size_t index,
                 const Json& more = Json::object()) {
  Json dataset{{"label", label}, {"data", values}, {"backgroundColor", colour(index)}};
  dataset.update(more);
  return dataset;
}

/// Long names break at their commas, to leave room for the bars on a narrow screen.
inline Json label_of(const std::string& text) {
  Json lines = Json::array();

  for (const std::string_view part : split(text, ',')) lines.push_back(trim(part));
  return lines;
}

/// Chart.js leaves labels out if their bars are too close for the tallest.
inline int height_of(const Json& labels) {
  std::size_t lines = 2;
  for (const Json& label : labels) lines = std::max(lines, label.size());
  return static_cast<int>((10 + 16 * lines) * labels.size());
}

/// Chart.js drops the entries that do not fit in half the chart.
inline int height_of_legend(std::size_t entries) {
  return entries > 2 ? 36 * static_cast<int>(entries - 2) : 0;
}

inline Json line(std::string_view label, const Json& points, std::size_t index) {
  return bars(label, points, index,
              {{"showLine", true}, {"borderColor", colour(index)}, {"borderWidth", 1.5}, {"pointRadius", 0}});
}

inline Json point(double x, double y) { return {{"x", x}, {"y", y}}; }

}  // namespace trainsim
