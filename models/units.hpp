#pragma once

#include <cmath>
#include <compare>
#include <cstdint>
#include <limits>

namespace trainsim {

/// A number with a dimension, held in base units, so that bits, bytes and seconds cannot be mixed up.
template <int Time, int Data, int Work, int Energy, int Money>
class Quantity {
 public:
  constexpr Quantity() = default;
  constexpr explicit Quantity(double value) : value_(value) {}

  constexpr double value() const { return value_; }

  constexpr auto operator<=>(const Quantity&) const = default;
  constexpr Quantity operator+(Quantity other) const { return Quantity(value_ + other.value_); }
  constexpr Quantity operator-(Quantity other) const { return Quantity(value_ - other.value_); }
  constexpr Quantity operator*(double factor) const { return Quantity(value_ * factor); }
  constexpr Quantity operator/(double divisor) const { return Quantity(value_ / divisor); }
  constexpr double operator/(Quantity other) const { return value_ / other.value_; }
  constexpr Quantity& operator+=(Quantity other) { return *this = *this + other; }
  constexpr Quantity& operator-=(Quantity other) { return *this = *this - other; }
  constexpr Quantity& operator*=(double factor) { return *this = *this * factor; }
  friend constexpr Quantity operator*(double factor, Quantity quantity) { return quantity * factor; }

  template <int T, int D, int W, int E, int M>
  constexpr auto operator*(Quantity<T, D, W, E, M> other) const {
    return Quantity<Time + T, Data + D, Work + W, Energy + E, Money + M>(value_ * other.value());
  }
  template <int T, int D, int W, int E, int M>
  constexpr auto operator/(Quantity<T, D, W, E, M> other) const {
    return Quantity<Time - T, Data - D, Work - W, Energy - E, Money - M>(value_ / other.value());
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(value_);
  }

 private:
  double value_ = 0;
};

using Seconds = Quantity<1, 0, 0, 0, 0>;
using Bytes = Quantity<0, 1, 0, 0, 0>;
using Flops = Quantity<0, 0, 1, 0, 0>;
using Joules = Quantity<0, 0, 0, 1, 0>;
using Dollars = Quantity<0, 0, 0, 0, 1>;
using Bandwidth = Quantity<-1, 1, 0, 0, 0>;
using FlopRate = Quantity<-1, 0, 1, 0, 0>;
using Watts = Quantity<-1, 0, 0, 1, 0>;
using SecondsPerByte = Quantity<1, -1, 0, 0, 0>;

inline constexpr Seconds microsecond{1e-6};
inline constexpr Seconds minute{60};
inline constexpr Seconds hour{3600};
inline constexpr Seconds day{86400};
inline constexpr Seconds year = 365.25 * day;
inline constexpr Seconds forever{std::numeric_limits<double>::infinity()};
inline constexpr Bytes gigabyte{1e9};
inline constexpr Bytes terabyte{1e12};
inline constexpr Bytes mebibyte{1 << 20};
inline constexpr Bandwidth gigabyte_per_second{1e9};
inline constexpr Joules kilowatt_hour{3.6e6};

constexpr int ceil_div(int count, int size) { return (count + size - 1) / size; }
inline double round_up(double value, double multiple) { return std::ceil(value / multiple) * multiple; }

inline double to_significant(double value, int digits) {
  const double last_digit = std::pow(10, std::ceil(std::log10(value)) - digits);
  return value > 0 ? std::round(value / last_digit) * last_digit : value;
}

}  // namespace trainsim
