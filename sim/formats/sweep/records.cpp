#include "sim/formats/sweep/records.hpp"

#include <fstream>
#include <nlohmann/json.hpp>

namespace trainsim {

using nlohmann::json;

std::optional<SweepManifest> read_sweep_manifest(const std::filesystem::path& path) try {
  const json stored = json::parse(std::ifstream(path));
  return SweepManifest{stored.value("format", 0), stored.value("fingerprint", "")};
} catch (const json::exception&) {
  return std::nullopt;
}

std::optional<SweepPoint> read_sweep_point(const std::filesystem::path& path) try {
  const json stored = json::parse(std::ifstream(path));
  SweepPoint point{{stored.at("fingerprint"), stored.value("version", ""), stored.value("presets", "")}};
  if (stored.contains("error")) {
    point.failure = PointFailure{stored["error"], stored.value("retry", false)};
    return point;
  }
  point.warnings = stored.at("result").at("warnings");
  for (const Figure figure : all_of<Figure>()) {
    std::string pointer = "/result/" + std::string(name_of(figure));
    std::ranges::replace(pointer, '.', '/');
    const json value = stored.value(json::json_pointer(pointer), json());
    auto& cell = point.figures[figure];
    if (value.is_boolean()) cell = value.get<bool>();
    if (value.is_number_integer()) cell = value.get<int>();
    if (value.is_number_float()) cell = value.get<double>();
    if (value.is_string()) cell = value.get<std::string>();
  }
  return point;
} catch (const json::exception&) {
  return std::nullopt;
}

}  // namespace trainsim
