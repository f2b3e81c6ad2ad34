#include "models/reliability/fault_stream.hpp"

#include <boost/random/exponential_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <numeric>

namespace trainsim {
namespace {

// Resampling copies runs of consecutive instants, so that bursts survive it.
constexpr int resampled_block = 16;

}  // namespace

LemonRates::LemonRates(const Lemons& lemons, const std::vector<Cause>& causes, const Recovery& recovery,
                       int nodes) {
  double away = 0;
  for (const Cause& cause : causes) {
    if (befalls_lemons(cause) && recovery.takes_nodes(cause))
      away += recovery.repair_of(cause).expected() / cause.mtbf / nodes;
  }
  constexpr int rounds = 50;
  for (int round = 0; round < rounds; ++round)
    ordinary = 1 / (1 + lemons.share * (lemons.weight - 1) / (1 + lemons.weight * ordinary * away));
  in_service = away > 0 && recovery.repair.takes_nodes()
                   ? recovery.repair.expected() / (lemons.weight * ordinary * away)
                   : forever;
}

Seconds LemonRates::first_return(const RepairTime& repair, std::uint64_t luck) const {
  constexpr double repairs_before = 20;
  RandomStream random(luck);
  Seconds time = repair.expected() * -repairs_before;
  while (in_service != forever && time < Seconds()) {
    time += in_service * boost::random::exponential_distribution<double>()(random);
    if (time >= Seconds()) return {};
    time += repair.at(random.uniform());
  }
  return std::max(Seconds(), time);
}

FaultStream::FaultStream(const Failures& failures, const std::vector<Cause>& causes, const Fleet& fleet,
                         std::uint64_t key, double ordinary, const Operator& runner)
    : failures_(failures),
      causes_(causes),
      fleet_(fleet),
      operator_(runner),
      drawn_causes_(static_cast<int>(causes.size() -
                                     (failures.incident_list ? failures.incident_list->causes.size() : 0))),
      lemons_(static_cast<int>(failures.lemons.share * fleet.nodes() +
                               RandomStream(mix(key, "lemons")).uniform())),
      node_rate_(ordinary * (1 + (failures.lemons.weight - 1) * lemons_ / fleet.nodes())),
      list_random_(mix(key, "trace")) {
  const bool bursts = failures.weibull_shape != 1;
  double burst_rate = 0;
  for (int index = 0; index < drawn_causes_; ++index) {
    const Cause& cause = causes[index];
    if (bursts && interrupts(cause)) {
      burst_rate += Seconds(1) / mtbf_here(cause);
    } else if (cause.mtbf != forever) {
      arrivals_.push_back({RandomStream(mix(key, cause.name) + cause.stream), mtbf_here(cause), index});
    }
  }
  if (burst_rate > 0) arrivals_.push_back({RandomStream(mix(key, "bursts")), Seconds(1 / burst_rate), -1});
  for (Arrivals& arrivals : arrivals_) due_.push_back(gap(arrivals, true));
  if (failures.incident_list && failures.scale > 0) {
    if (failures.incident_list->mode == ListMode::replay) start_replay();
    from_list_ = next_from_list();
  }
}

Seconds FaultStream::gap(Arrivals& arrivals, bool is_first) {
  if (arrivals.mean_gap == forever) return forever;
  const double exponential = boost::random::exponential_distribution<double>()(arrivals.random);
  if (arrivals.cause >= 0) return arrivals.mean_gap * exponential;
  // The run starts at an arbitrary moment, not just after a fault, so the first gap is a residual one.
  const double power = 1 / failures_.weibull_shape;
  const double variate =
      is_first ? boost::random::gamma_distribution<double>(power)(arrivals.random) : exponential;
  return arrivals.mean_gap / std::tgamma(1 + power) * std::pow(variate, power);
}

int FaultStream::pick_burst_cause(Arrivals& arrivals) const {
  double left = arrivals.random.uniform();
  int picked = 0;
  for (int index = 0; index < drawn_causes_ && left >= 0; ++index) {
    if (!interrupts(causes_[index]) || causes_[index].mtbf == forever) continue;
    picked = index;
    left -= arrivals.mean_gap / mtbf_here(causes_[index]);
  }
  return picked;
}

Seconds FaultStream::mtbf_here(const Cause& cause) const {
  return cause.mtbf_under(operator_) / (befalls_lemons(cause) ? node_rate_ : 1);
}

void FaultStream::pick_among_lemons(Fault& fault, double uniform) const {
  // Stepping by a prime deals the lemons over the job.
  constexpr std::int64_t prime = 2'654'435'761;
  const double weight = failures_.lemons.weight;
  const double place = uniform * (fleet_.nodes() + lemons_ * (weight - 1));
  fault.is_on_lemon = place < lemons_ * weight;
  fault.needs_lemon = fault.is_on_lemon && std::fmod(place, weight) >= 1;
  const auto node =
      static_cast<std::int64_t>(fault.is_on_lemon ? place / weight : place - lemons_ * (weight - 1));
  fault.unit = static_cast<int>(node * prime % fleet_.nodes());
}

Fault FaultStream::draw(std::size_t index) {
  Arrivals& arrivals = arrivals_[index];
  Fault fault{.time = due_[index],
              .cause = arrivals.cause >= 0 ? arrivals.cause : pick_burst_cause(arrivals)};
  const Scope scope = causes_[fault.cause].per;
  const double uniform = arrivals.random.uniform();
  fault.unit = static_cast<int>(uniform * fleet_.count(scope == Scope::gpu ? Scope::node : scope));
  if (lemons_ > 0 && befalls_lemons(causes_[fault.cause])) pick_among_lemons(fault, uniform);
  fault.repair_quantile = arrivals.random.uniform();
  due_[index] += gap(arrivals, false);
  return fault;
}

Fault FaultStream::recorded(const RecordedFault& record, Seconds time, int node) {
  return {time, drawn_causes_ + record.cause, node, list_random_.uniform(), record.repair};
}

/// A smaller job gets a random part of the recorded fleet. A larger one gets more copies of it, shifted in
/// time.
void FaultStream::start_replay() {
  const IncidentList& incident_list = *failures_.incident_list;
  const int nodes = static_cast<int>(std::lround(fleet_.nodes() * failures_.scale));
  for (int first_node = 0; first_node < nodes; first_node += incident_list.nodes) {
    const Seconds shift = first_node == 0 ? Seconds() : incident_list.span * list_random_.uniform();
    const auto first = std::ranges::lower_bound(incident_list.faults, shift, {}, &RecordedFault::start) -
                       incident_list.faults.begin();
    const int covered = std::min(incident_list.nodes, nodes - first_node);
    // Nodes that failed together are neighbours in the record, so a range of them would not be typical.
    std::vector<int> shuffled(covered < incident_list.nodes ? incident_list.nodes : 0);
    std::iota(shuffled.begin(), shuffled.end(), 0);
    list_random_.shuffle(shuffled);
    playbacks_.push_back(
        {shift, static_cast<std::size_t>(first), 0, first_node, covered, std::move(shuffled)});
    queue(playbacks_.size() - 1);
  }
}

Seconds FaultStream::next_in(const Playback& playback) const {
  const IncidentList& incident_list = *failures_.incident_list;
  if (playback.played == incident_list.faults.size()) return forever;
  const std::size_t position = playback.first + playback.played;
  return incident_list.faults[position % incident_list.faults.size()].start - playback.shift +
         (position < incident_list.faults.size() ? Seconds() : incident_list.span);
}

void FaultStream::queue(std::size_t playback) {
  if (const Seconds time = next_in(playbacks_[playback]); time != forever)
    due_playbacks_.emplace(time, playback);
}

Fault FaultStream::replay() {
  const IncidentList& incident_list = *failures_.incident_list;
  while (!due_playbacks_.empty()) {
    const auto [time, index] = due_playbacks_.top();
    due_playbacks_.pop();
    Playback& playback = playbacks_[index];
    const RecordedFault& record =
        incident_list.faults[(playback.first + playback.played++) % incident_list.faults.size()];
    queue(index);
    const int node = playback.shuffled.empty() ? record.node : playback.shuffled[record.node];
    if (node < playback.nodes) return recorded(record, time, (playback.first_node + node) % fleet_.nodes());
  }
  return {};
}

Fault FaultStream::resample() {
  const IncidentList& incident_list = *failures_.incident_list;
  const auto& faults = incident_list.faults;
  if (burst_.empty()) {
    if (left_in_block_-- == 0) {
      left_in_block_ = resampled_block - 1;
      do {
        cursor_ = list_random_.below(static_cast<int>(faults.size()));
      } while (cursor_ > 0 && faults[cursor_ - 1].start == faults[cursor_].start);
    }
    const Seconds instant = faults[cursor_].start;
    const Seconds previous =
        cursor_ > 0 ? faults[cursor_ - 1].start : faults.back().start - incident_list.span;
    resampled_until_ += (instant - previous) * incident_list.nodes / (fleet_.nodes() * failures_.scale);
    for (; cursor_ < faults.size() && faults[cursor_].start == instant; ++cursor_) {
      burst_.push_back(recorded(faults[cursor_], resampled_until_, list_random_.below(fleet_.nodes())));
    }
    cursor_ %= faults.size();
  }
  const Fault fault = burst_.front();
  burst_.pop_front();
  return fault;
}

Fault FaultStream::next_from_list() {
  return failures_.incident_list->mode == ListMode::replay ? replay() : resample();
}

Fault FaultStream::next() {
  // The least value first, and then its place: the first loop has no branch to mispredict.
  Seconds earliest = forever;
  for (const Seconds due : due_) earliest = Seconds(std::min(earliest.value(), due.value()));
  if (earliest < from_list_.time) return draw(std::ranges::find(due_, earliest) - due_.begin());
  return from_list_.time == forever ? Fault() : std::exchange(from_list_, next_from_list());
}

}  // namespace trainsim
