#include "models/show.hpp"

namespace trainsim {
namespace {

struct ShownUnit {
  std::string_view name;
  double size;
};

std::string in_best_unit(double value, std::initializer_list<ShownUnit> units, std::string_view gap = " ") {
  const ShownUnit* best = units.begin();
  for (const ShownUnit& unit : units) best = std::abs(value) >= unit.size * 0.9995 ? &unit : best;
  return fmt::format("{}{}{}", show(value / best->size), gap, best->name);
}

}  // namespace

std::string show_whole(double count) {
  std::string digits = fmt::format("{:.0f}", count);
  for (auto at = std::ssize(digits) - 3; at > (count < 0 ? 1 : 0); at -= 3) digits.insert(at, 1, ',');
  return digits;
}

std::string counted(double count, std::string_view noun) {
  return fmt::format("{} {}{}", show_whole(count), noun, count == 1 ? "" : "s");
}

std::string show(double number) {
  return std::abs(number) >= 999.5 && std::abs(number) < 1e15 ? show_whole(number)
                                                              : fmt::format("{:.3g}", number);
}

std::string show(Seconds time) {
  const double seconds = time.value();
  if (time == forever) return "never";
  if (std::abs(seconds) >= 1000 * day.value()) return show(time / year) + " y";
  // A unit takes over at two of it: 90 s reads better than 1.5 min.
  for (const ShownUnit& unit : {ShownUnit{"d", 86400}, ShownUnit{"h", 3600}, ShownUnit{"min", 60}}) {
    if (std::abs(seconds) >= 2 * unit.size || std::abs(seconds) == unit.size)
      return fmt::format("{} {}", show(seconds / unit.size), unit.name);
  }
  return std::abs(seconds) < 1e-9 ? "0 s" : in_best_unit(seconds, {{"us", 1e-6}, {"ms", 1e-3}, {"s", 1}});
}

std::string show(Bytes size) {
  return in_best_unit(size.value(),
                      {{"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12}, {"PB", 1e15}});
}
std::string show(Bandwidth rate) { return show(rate * Seconds(1)) + "/s"; }
std::string show(Watts power) {
  return in_best_unit(power.value(), {{"W", 1}, {"kW", 1e3}, {"MW", 1e6}, {"GW", 1e9}});
}
std::string show_count(double count) {
  return count < 1e6 ? show_whole(count) : in_best_unit(count, {{"M", 1e6}, {"B", 1e9}, {"T", 1e12}}, "");
}

std::string show(Dollars price) {
  const double dollars = std::abs(price.value());
  return (price < Dollars() ? "-$" : "$") + (dollars < 0.1   ? show(dollars)
                                             : dollars < 100 ? fmt::format("{:.2f}", dollars)
                                                             : show_count(dollars));
}

std::string show_percent(double share, int decimals) {
  const bool rounds_to_zero = std::abs(100 * share) < 0.5 * std::pow(10, -decimals);
  return fmt::format("{:.{}f}%", rounds_to_zero ? 0 : 100 * share, decimals);
}

std::string show_bits(Bandwidth rate) {
  return in_best_unit(8 * rate.value(), {{"Mb/s", 1e6}, {"Gb/s", 1e9}, {"Tb/s", 1e12}});
}

Nearest nearest_multiples(std::int64_t value, std::int64_t factor) {
  const std::int64_t below = value / factor * factor;
  return {below > 0 ? std::vector{below, below + factor} : std::vector{factor}};
}

Nearest nearest_divisors(int total, int value) {
  std::int64_t below = std::min(value, total);
  while (total % below != 0) --below;
  std::int64_t above = value;
  while (above < total && total % above != 0) ++above;
  return {above <= total ? std::vector{below, above} : std::vector{below}};
}

std::string Nearest::text() const { return fmt::format("Nearest: {}.", fmt::join(values, ", ")); }

Cures Nearest::cures(const std::string& key) const {
  Cures found;
  for (const std::int64_t value : values)
    found.push_back({fmt::format("Use {}", value), {{key, std::to_string(value)}}});
  return found;
}

}  // namespace trainsim
