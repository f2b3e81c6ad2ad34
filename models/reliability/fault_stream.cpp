#include "models/reliability/fault_stream.hpp"

#include <algorithm>
#include <boost/random/exponential_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <numeric>
#include <utility>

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
      drawn_causes_(static_cast<int>(causes.size() - (failures.trace ? failures.trace->causes.size() : 0))),
      lemons_(static_cast<int>(failures.lemons.share * fleet.nodes() +
                               RandomStream(mix(key, "lemons")).uniform())),
      node_rate_(ordinary * (1 + (failures.lemons.weight - 1) * lemons_ / fleet.nodes())),
      trace_random_(mix(key, "trace")) {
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
  if (failures.trace && failures.scale > 0) {
    if (failures.trace->mode == TraceMode::replay) start_replay();
    from_trace_ = next_from_trace();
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
  return {time, drawn_causes_ + record.cause, node, trace_random_.uniform(), record.repair};
}

/// A smaller job gets a random part of the recorded fleet. A larger one gets more copies of it, shifted in
/// time.
void FaultStream::start_replay() {
  const FaultTrace& trace = *failures_.trace;
  const int nodes = static_cast<int>(std::lround(fleet_.nodes() * failures_.scale));
  for (int first_node = 0; first_node < nodes; first_node += trace.nodes) {
    const Seconds shift = first_node == 0 ? Seconds() : trace.span * trace_random_.uniform();
    const auto first =
        std::ranges::lower_bound(trace.faults, shift, {}, &RecordedFault::start) - trace.faults.begin();
    const int covered = std::min(trace.nodes, nodes - first_node);
    // Nodes that failed together are neighbours in the record, so a range of them would not be typical.
    std::vector<int> shuffled(covered < trace.nodes ? trace.nodes : 0);
    std::iota(shuffled.begin(), shuffled.end(), 0);
    trace_random_.shuffle(shuffled);
    playbacks_.push_back(
        {shift, static_cast<std::size_t>(first), 0, first_node, covered, std::move(shuffled)});
    queue(playbacks_.size() - 1);
  }
}

Seconds FaultStream::next_in(const Playback& playback) const {
  const FaultTrace& trace = *failures_.trace;
  if (playback.played == trace.faults.size()) return forever;
  const std::size_t position = playback.first + playback.played;
  return trace.faults[position % trace.faults.size()].start - playback.shift +
         (position < trace.faults.size() ? Seconds() : trace.span);
}

void FaultStream::queue(std::size_t playback) {
  if (const Seconds time = next_in(playbacks_[playback]); time != forever)
    due_playbacks_.emplace(time, playback);
}

Fault FaultStream::replay() {
  const FaultTrace& trace = *failures_.trace;
  while (!due_playbacks_.empty()) {
    const auto [time, index] = due_playbacks_.top();
    due_playbacks_.pop();
    Playback& playback = playbacks_[index];
    const RecordedFault& record = trace.faults[(playback.first + playback.played++) % trace.faults.size()];
    queue(index);
    const int node = playback.shuffled.empty() ? record.node : playback.shuffled[record.node];
    if (node < playback.nodes) return recorded(record, time, (playback.first_node + node) % fleet_.nodes());
  }
  return {};
}

Fault FaultStream::resample() {
  const FaultTrace& trace = *failures_.trace;
  const auto& faults = trace.faults;
  if (burst_.empty()) {
    if (left_in_block_-- == 0) {
      left_in_block_ = resampled_block - 1;
      do {
        cursor_ = trace_random_.below(static_cast<int>(faults.size()));
      } while (cursor_ > 0 && faults[cursor_ - 1].start == faults[cursor_].start);
    }
    const Seconds instant = faults[cursor_].start;
    const Seconds previous = cursor_ > 0 ? faults[cursor_ - 1].start : faults.back().start - trace.span;
    resampled_until_ += (instant - previous) * trace.nodes / (fleet_.nodes() * failures_.scale);
    for (; cursor_ < faults.size() && faults[cursor_].start == instant; ++cursor_) {
      burst_.push_back(recorded(faults[cursor_], resampled_until_, trace_random_.below(fleet_.nodes())));
    }
    cursor_ %= faults.size();
  }
  const Fault fault = burst_.front();
  burst_.pop_front();
  return fault;
}

Fault FaultStream::next_from_trace() {
  return failures_.trace->mode == TraceMode::replay ? replay() : resample();
}

Fault FaultStream::next() {
  // The least value first, and then its place: the first loop has no branch to mispredict.
  Seconds earliest = forever;
  for (const Seconds due : due_) earliest = Seconds(std::min(earliest.value(), due.value()));
  if (earliest < from_trace_.time) return draw(std::ranges::find(due_, earliest) - due_.begin());
  return from_trace_.time == forever ? Fault() : std::exchange(from_trace_, next_from_trace());
}

}  // namespace trainsim
