#pragma once

#include "models/reliability/durations.hpp"
#include "models/reliability/spares.hpp"

// The values that a factor applies to, as for a plan's uncertain inputs. Each says whether it had an amount.

namespace trainsim {

inline bool multiply(std::same_as<double> auto& number, double factor) { return (number *= factor) != 0; }
inline bool multiply(std::same_as<int> auto& count, double factor) {
  count = static_cast<int>(std::lround(count * factor));
  return count != 0;
}
template <int... Dimensions>
bool multiply(Quantity<Dimensions...>& quantity, double factor) {
  quantity *= factor;
  return std::isnormal(quantity.value());
}
inline bool multiply(Delay& delay, double factor) { return multiply(delay.median, factor); }
inline bool multiply(Interval& interval, double factor) {
  return multiply(interval.time, factor) || multiply(interval.steps, factor);
}
inline bool multiply(Spares& spares, double factor) { return multiply(spares.amount, factor); }
inline bool multiply(RepairTime& repair, double factor) {
  return repair.mean && multiply(*repair.mean, factor);
}
template <class Amount>
auto multiply(std::optional<Amount>& amount, double factor) -> decltype(multiply(*amount, factor)) {
  return amount && multiply(*amount, factor);
}

}  // namespace trainsim
