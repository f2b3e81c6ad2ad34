#include "models/reliability/operators.hpp"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <cmath>

#include "models/reliability/recovery.hpp"
#include "models/reliability/transfer_times.hpp"

namespace trainsim {
namespace {

/// The factors that one operator in twenty is below, and above. Each side is lognormal.
struct Range {
  double p05, p95;
};

// docs/models/failures.md has the source of each.
constexpr PerEnum<Practice, Range> ranges{
    {Range{0.47, 6}, Range{0.17, 4.2}, Range{0.1, 3}, Range{0.27, 2.7}, Range{0.04, 2}}};
// No published operator lies further out.
constexpr double furthest_deviations = 2;
// An assumption: the share of the variance that is common to all of an operator's practices.
constexpr double in_common = 0.7;
// Assumptions: nobody goes on for long with a job that keeps less than both of these. One published run in
// fifteen did.
constexpr double least_goodput = 0.55;
constexpr double least_share_of_typical = 0.7;

/// A Kronecker sequence fills the space of operators more evenly than random draws do. Each axis steps by the
/// root of its own prime.
double deviations_on(std::size_t axis, int trial) {
  constexpr std::array primes{2, 3, 5, 7, 11, 13};
  return boost::math::quantile(boost::math::normal(),
                               std::fmod(0.5 + trial * std::sqrt(primes.at(axis)), 1.0));
}

Operator part_way_to(const Operator& drawn, double share) {
  Operator between;
  for (const Practice practice : all_of<Practice>())
    between.factor[practice] = std::pow(drawn.factor[practice], share);
  return between;
}

/// To the first order, of a job of this size with the default rates and times. It knows nothing else of the
/// job, so that no change to a design changes who runs it.
double usual_loss(const Operator& runner, int gpus) {
  constexpr Seconds between_faults_of_a_gpu = 50'700 * hour;
  constexpr Seconds between_stops = 2.7 * day;
  constexpr Seconds unnoticed = 3 * minute;
  constexpr double slowdown_in_a_save = 0.1;
  const auto& factor = runner.factor;
  const Seconds mtbf = between_faults_of_a_gpu / gpus;
  const Seconds save = coordination_time({}, gpus);
  const Seconds interval = young_daly_interval(mtbf, save * slowdown_in_a_save);
  const Seconds for_a_fault = unnoticed + usual_restart_time(gpus) * factor[Practice::restart] +
                              2 * save * factor[Practice::save] + interval / 2;
  return save * slowdown_in_a_save * factor[Practice::save] / interval +
         for_a_fault * factor[Practice::fault_rate] / mtbf +
         usual_fix_time().mean() * factor[Practice::fix] * factor[Practice::stop_rate] / between_stops;
}

}  // namespace

double factor_of(Practice practice, double deviations) {
  static const double at_p95 = boost::math::quantile(boost::math::normal(), 0.95);
  const Range& range = ranges[practice];
  return std::pow(deviations > 0 ? range.p95 : range.p05,
                  std::min(std::abs(deviations), furthest_deviations) / at_p95);
}

Operator operator_of_trial(int trial, int gpus) {
  const double common = deviations_on(0, trial);
  Operator drawn;
  for (const Practice practice : all_of<Practice>()) {
    const double own = deviations_on(1 + static_cast<std::size_t>(practice), trial);
    drawn.factor[practice] =
        factor_of(practice, std::sqrt(in_common) * common + std::sqrt(1 - in_common) * own);
  }
  const LossOf loss_of = [gpus](const Operator& each) { return usual_loss(each, gpus); };
  return restrained(drawn, std::max(-std::log(least_goodput), loss_of({}) - std::log(least_share_of_typical)),
                    loss_of);
}

Operator restrained(const Operator& drawn, double most_loss, const LossOf& loss_of) {
  constexpr int halvings = 8;
  if (loss_of(drawn) <= most_loss) return drawn;
  double within = 0;
  for (int halving = 1; halving <= halvings; ++halving) {
    const double tried = within + std::ldexp(1, -halving);
    if (loss_of(part_way_to(drawn, tried)) <= most_loss) within = tried;
  }
  return part_way_to(drawn, within);
}

}  // namespace trainsim
