#pragma once

#include "models/fabric/fabric.hpp"
// Prices and power where the user gives none. docs/models/power-and-cost.md has the list prices behind them.

namespace trainsim::placeholder {

inline constexpr Bandwidth port = 50 * gigabyte_per_second;
inline constexpr int storage_radix = 64;

/// Optics, copper and NICs cost half as much again at twice the speed.
inline double dearer(double speedup) { return std::pow(speedup, 0.6); }
inline Dollars at_speed(double price_at_400g, Bandwidth speed) {
  return Dollars(std::round(price_at_400g * dearer(speed / port)));
}

inline Dollars nic_price(Bandwidth speed) { return at_speed(1500, speed); }
inline Dollars module_price(Bandwidth speed) { return at_speed(600, speed); }
inline Dollars copper_price(Bandwidth speed) { return at_speed(200, speed); }
inline Dollars switch_price(Transport transport, Bandwidth throughput) {
  return Dollars(std::round((transport == Transport::infiniband ? 500 : 400) * (throughput / port)));
}
inline Dollars long_haul_price(Seconds latency) {
  return Dollars(std::round(20'000 + 50 * std::floor(latency / fibre_latency)));
}

inline Watts nic_power(Bandwidth speed) { return Watts(25 * dearer(speed / port)); }
inline Watts module_power(Bandwidth speed) { return Watts(8 * (speed / port)); }
inline Watts switch_power(Bandwidth throughput) { return Watts(12 * (throughput / port)); }
inline constexpr Watts long_haul_power{100};

}  // namespace trainsim::placeholder
