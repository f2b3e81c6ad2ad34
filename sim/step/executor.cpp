#include "sim/step/executor.hpp"

#include <utility>

namespace trainsim {

PreparedCall Executor::prepare(const Transfer& transfer) {
  Endpoint& endpoint = endpoints[*transfer.role];
  return {&endpoint,
          &network_.prepare(*endpoint.communicator, transfer.collective, transfer.count, transfer.efficiency),
          transfer};
}

void Executor::prepare(const Stream& stream) {
  for (const StreamOp& op : stream) {
    const auto* start = std::get_if<Start>(&op);
    if (start != nullptr && transfers_[start->transfer].role && calls_[start->transfer].call == nullptr)
      calls_[start->transfer] = prepare(transfers_[start->transfer]);
  }
}

/// Kernels that ran beside data-parallel traffic took longer.
void Executor::catch_up() {
  const auto background = [&] {
    Seconds busy;
    for (const Role role : {Role::shard, Role::replica, Role::expert_shard, Role::expert_replica}) {
      if (endpoints[role].communicator != nullptr) busy += endpoints[role].communicator->busy_so_far();
    }
    return busy;
  };
  const Seconds behind = std::exchange(unslept_, Seconds());
  const Seconds computing = std::exchange(unslept_kernels_, Seconds());
  if (behind <= Seconds()) return;
  const Seconds before = background();
  engine::sleep_for(behind);
  const Seconds slowed =
      lost_to_overlap(behind, background() - before, software_.overlap_slowdown, computing / behind);
  ledger[StepPart::data] += slowed;
  record(slowed);
  engine::sleep_for(slowed);
}

Ticket Executor::post(const PreparedCall& prepared, Ticket after) {
  catch_up();
  Endpoint& endpoint = *prepared.endpoint;
  network_.account(*prepared.call, endpoint.share);
  Ticket ticket = endpoint.communicator->post(endpoint.posted++, *prepared.call, after);
  ticket.recorded = record(prepared, after);
  return ticket;
}

void Executor::stall(StepPart part, Seconds time) {
  ledger[part] += time;
  unslept_ += time;
}

void Executor::run(const Kernels& kernels) {
  Clocks clocks{now(), host_};
  const Seconds starved = clocks.run(kernels, pace_);
  record(starved + kernels.busy * pace_);
  stall(StepPart::host, starved);
  host_ = clocks.host;
  stall(StepPart::compute, (kernels.busy - kernels.redone) * pace_);
  stall(StepPart::recompute, kernels.redone * pace_);
  unslept_kernels_ += kernels.busy * pace_;
}

void Executor::run(const Start& start) {
  const PreparedCall& prepared = calls_[start.transfer];
  if (prepared.call == nullptr)
    return in_flight_.push_back({now(), transfers_[start.transfer].collective.size / gpu_.host_bandwidth});
  const Communicator& communicator = *prepared.endpoint->communicator;
  // The rivals may have finished in the time that the clock has not seen yet.
  if (!communicator.is_undisturbed()) catch_up();
  if (folded_ && communicator.is_undisturbed()) {
    network_.account(*prepared.call, 1);
    return in_flight_.push_back({now(), prepared.call->alone, {.recorded = record(prepared)}});
  }
  const Ticket ticket = post(prepared);
  in_flight_.push_back({.start = now(), .ticket = ticket});
}

void Executor::run(const Wait& wait) {
  auto [start, duration, ticket] = in_flight_.back();
  in_flight_.pop_back();
  const std::optional<Role>& role = transfers_[wait.transfer].role;
  const StepPart part = role ? part_of(*role) : StepPart::offload;
  if (ticket.communicator != nullptr) {
    catch_up();
    const Seconds ready = engine::now();
    ticket.wait();
    ledger[part] += engine::now() - ready;
    duration = ticket.communicator->last_end() - start;
  }
  const Seconds left = std::max(Seconds(), start + duration - now());
  if (recorder != nullptr && role) recorder->wait_for(ticket.recorded);
  record((role ? Seconds() : left) + wait.lost(duration));
  stall(part, left + wait.lost(duration));
}

void Executor::play(const Stream& stream) {
  for (const StreamOp& op : stream) std::visit([this](const auto& each) { run(each); }, op);
}

}  // namespace trainsim
