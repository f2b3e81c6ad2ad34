#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace trainsim {

/// Of a figure over the trials.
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

/// Of a share such as goodput. Its mean is the sum of the parts over the sum of the wholes, so a long trial
/// counts for as long as it took.
template <class Item, class Part, class Whole>
Spread<double> spread_of_share(const std::vector<Item>& items, Part part, Whole whole) {
  Spread<double> spread =
      spread_of(items, [&](const Item& each) { return whole(each) > 0 ? part(each) / whole(each) : 0; });
  const double mean_whole = spread_of(items, whole).mean;
  if (mean_whole == 0) return spread;
  spread.mean = spread_of(items, part).mean / mean_whole;
  spread.standard_error =
      spread_of(items, [&](const Item& each) { return part(each) - spread.mean * whole(each); })
          .standard_error /
      mean_whole;
  return spread;
}

}  // namespace trainsim
