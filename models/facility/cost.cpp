#include "models/facility/cost.hpp"

namespace trainsim {
namespace {

constexpr Seconds month = year / 12;
constexpr Bytes tebibyte{1024.0 * 1024 * 1024 * 1024};
constexpr Watts kilowatt{1000};

double loan_payments(const Prices& prices, Seconds time) {
  if (prices.capital == 0) return time / prices.life;
  return prices.capital / (1 - std::pow(1 + prices.capital, -(prices.life / year))) * (time / year);
}

}  // namespace

double carrying_charge(const Prices& prices, Seconds time) {
  return prices.gpu_hour ? 0 : loan_payments(prices, time) + prices.support * (time / year);
}

CostByPart cost_of_having(const Platform& platform, const Bill& bill, int gpus, Seconds time) {
  const Prices& prices = platform.prices;
  CostByPart cost;
  if (prices.gpu_hour) {
    cost[CostPart::rent] = *prices.gpu_hour * gpus * (time / hour);
    cost[CostPart::storage] = prices.storage_rent * (platform.storage.capacity / tebibyte) * (time / month);
    return cost;
  }
  const double used_up = time / prices.life;
  cost[CostPart::nodes] = bill.price[BillPart::nodes] * used_up;
  cost[CostPart::network] = bill.price[BillPart::network] * used_up;
  cost[CostPart::storage] = bill.price[BillPart::storage] * used_up;
  cost[CostPart::capital] = bill.price.sum() * (loan_payments(prices, time) - used_up);
  cost[CostPart::support] = bill.price.sum() * prices.support * (time / year);
  cost[CostPart::facility] = prices.facility * (bill.power.sum() / kilowatt) * (time / month);
  return cost;
}

}  // namespace trainsim
