#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace trainsim {

/// Of a figure over the replicas.
template <class Value>
struct Spread {
  Value mean{}, standard_error{}, p05{}, p50{}, p95{};
  bool operator==(const Spread&) const = default;
};

template <class Value = double>
Spread<Value> spread_of(std::vector<double> values) {
  const auto count = static_cast<double>(values.size());
  const auto mean_of = [&](auto term) {
    double sum = 0;
    for (const double value : values) sum += term(value);
    return sum / count;
  };
  std::ranges::sort(values);
  // Counted from the median, equal values give exactly their own mean and no error.
  const double median = values[values.size() / 2];
  const double mean = median + mean_of([&](double value) { return value - median; });
  const double variance = mean_of([&](double value) { return std::pow(value - mean, 2); });
  const auto quantile = [&](double share) { return Value(values[std::lround(share * (count - 1))]); };
  return {Value(mean), Value(count > 1 ? std::sqrt(variance / (count - 1)) : 0), quantile(0.05),
          quantile(0.5), quantile(0.95)};
}

template <class Value = double, class Item, class Figure>
Spread<Value> spread_of(const std::vector<Item>& items, Figure figure) {
  std::vector<double> values(items.size());
  std::ranges::transform(items, values.begin(), figure);
  return spread_of<Value>(std::move(values));
}

}  // namespace trainsim
