#include "sim/report/json/json.hpp"
#include "sim/report/json/writers.hpp"
#include "sim/text/csv.hpp"

namespace trainsim {
namespace {

Json cell_of(const SweepPoint& point, Figure figure) {
  return std::visit([](const auto& value) { return Json(value); }, point.figures[figure]);
}

}  // namespace

Json json_of(const SweepResult& sweep) {
  Json rows = Json::array();
  for (const SweepPoint& point : sweep.points) {
    rows.push_back({{"name", sweep.grid.label(point.index)},
                    {"inputs", sweep.grid.values(point.index)},
                    {"error", point.failure ? Json(point.failure->message) : Json()}});
    for (const Figure figure : all_of<Figure>()) rows.back()[name_of(figure)] = cell_of(point, figure);
  }
  return {{"table", sweep.table}, {"keys", sweep.grid.keys()}, {"points", sweep.grid.size()},
          {"ran", sweep.ran},     {"resumed", sweep.resumed},  {"failed", sweep.failed},
          {"results", rows}};
}

std::string as_json(const SweepManifest& manifest, const Grid& grid) {
  return to_text({{"format", manifest.format},
                  {"fingerprint", manifest.fingerprint},
                  {"keys", grid.keys()},
                  {"points", grid.size()}},
                 2) +
         "\n";
}

std::string as_json(const PointStamp& stamp, const std::variant<RunOutcome, PointFailure>& point) {
  Json json{{"fingerprint", stamp.fingerprint}, {"version", stamp.version}, {"presets", stamp.presets}};
  if (const auto* outcome = std::get_if<RunOutcome>(&point)) json["result"] = json_of(*outcome);
  if (const auto* failure = std::get_if<PointFailure>(&point))
    json.update({{"error", failure->message}, {"retry", failure->may_pass}});
  return to_text(json) + "\n";
}

std::string as_csv(const SweepResult& sweep) {
  std::vector<std::string> cells = sweep.grid.keys();
  cells.insert(cells.end(), names_of<Figure>.begin(), names_of<Figure>.end());
  // Columns keep their places, so the newer ones follow these two.
  const auto remarks_at = std::ssize(cells) - std::ssize(names_of<Figure>) + static_cast<int>(Figure::capex);
  cells.insert(cells.begin() + remarks_at, {"warnings", "error"});
  std::string table = csv_line(cells);
  for (const SweepPoint& point : sweep.points) {
    cells = sweep.grid.values(point.index);
    for (const Figure figure : all_of<Figure>()) {
      const Json cell = cell_of(point, figure);
      cells.push_back(cell.is_null() ? "" : cell.is_string() ? cell.get<std::string>() : cell.dump());
    }
    cells.insert(cells.begin() + remarks_at, {fmt::format("{}", fmt::join(point.warnings, " ")),
                                              point.failure ? point.failure->message : ""});
    table += csv_line(cells);
  }
  return table;
}

}  // namespace trainsim
