#include "sim/step/rank.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

namespace trainsim {
namespace {

constexpr std::array background_roles{Role::shard, Role::replica, Role::expert_shard, Role::expert_replica};

bool yields_weight_gradients(Pass pass) { return pass == Pass::backward || pass == Pass::weight_gradient; }

std::int64_t message_key(bool forward, int to_chunk, int micro_batch) {
  return (std::int64_t{micro_batch} << 24) + std::int64_t{2} * to_chunk + (forward ? 1 : 0);
}

}  // namespace

void Rank::connect(Rank& receiver, bool forward, Communicator& communicator) {
  outlets_[{receiver.stage_, forward}] = {&receiver, {&communicator}};
}

Rank::Prepared Rank::prepare_call(Role role, const Collective& collective, int count) {
  return {&endpoints_[role], &network_.prepare(*endpoints_[role].communicator, collective, count)};
}

std::vector<Rank::Prepared> Rank::prepare_calls(const std::vector<WeightSync::Call>& calls) {
  std::vector<Prepared> prepared;
  prepared.reserve(calls.size());
  for (const auto& call : calls) prepared.push_back(prepare_call(call.role, call.collective));
  return prepared;
}

void Rank::prepare() {
  const Job& job = program_.job;
  std::set<BlockKind> kinds;
  for (const int chunk : job.layout.schedule->chunks_of(job.pipeline_shape(), stage_)) {
    auto& buckets = buckets_[chunk];
    for (const Bucket& bucket : program_.chunks[chunk]) {
      buckets.push_back({&bucket, prepare_calls(bucket.sync.gather), prepare_calls(bucket.sync.scatter),
                         prepare_calls(bucket.sync.across_replicas)});
      kinds.insert(bucket.blocks.begin(), bucket.blocks.end());
    }
  }
  for (const BlockKind kind : kinds) {
    for (const Pass pass : all_of<Pass>()) {
      for (const Exchange& exchange : program_.costs[kind].passes[pass].exchanges) {
        exchanges_[kind][pass].push_back(prepare_call(exchange.role, exchange.collective, exchange.count));
      }
    }
  }
  for (auto& [key, outlet] : outlets_)
    outlet.call = &network_.prepare(*outlet.endpoint.communicator, {Op::send, boundary_activations(job)});
  if (endpoints_[Role::embedding].communicator != nullptr) {
    tied_embedding_ = prepare_call(
        Role::embedding,
        {Op::all_reduce, software().gradient_size() * program_.costs[BlockKind::loss].trained.dense});
  }
}

std::vector<Rank::Reduction> Rank::plan_reductions() const {
  const std::vector<Slot>& slots = program_.slots[stage_];
  const Sharding sharding = program_.job.layout.sharding;
  std::vector<Reduction> reductions(slots.size(), Reduction::none);
  std::set<int> finished;
  // The chunk whose run of backward passes goes on after this slot. With one chunk, a forward pass ends it.
  int continuing = absent;
  for (std::size_t index = slots.size(); index-- > 0;) {
    const Slot& slot = slots[index];
    if (slot.pass == Pass::forward && buckets_.size() == 1) continuing = absent;
    if (!yields_weight_gradients(slot.pass)) continue;
    if (finished.insert(slot.chunk).second) {
      reductions[index] = Reduction::final;
    } else if (sharding == Sharding::zero3 || (sharding == Sharding::zero2 && continuing != slot.chunk)) {
      reductions[index] = Reduction::scatter;
    }
    continuing = slot.chunk;
  }
  return reductions;
}

/// Lets the clock reach the rank's own time. Kernels that ran beside data-parallel traffic took longer.
void Rank::catch_up() {
  const auto background = [&] {
    Seconds busy;
    for (const Role role : background_roles) {
      if (endpoints_[role].communicator != nullptr) busy += endpoints_[role].communicator->busy_so_far();
    }
    return busy;
  };
  const Seconds behind = std::exchange(unslept_, Seconds());
  const Seconds exchanging = std::exchange(unslept_exchanges_, Seconds());
  if (behind <= Seconds()) return;
  const Seconds before = background();
  engine::sleep_for(behind);
  const Seconds slowed =
      std::min(background() - before, behind) * (1 - exchanging / behind) * software().overlap_slowdown;
  ledger_[StepPart::data] += slowed;
  engine::sleep_for(slowed);
}

Ticket Rank::post(const Prepared& prepared, Ticket after) {
  catch_up();
  Endpoint& endpoint = *prepared.endpoint;
  network_.account(*prepared.call, endpoint.share);
  return endpoint.communicator->post(endpoint.posted++, *prepared.call, after);
}

void Rank::wait(std::vector<Ticket>& tickets) {
  if (tickets.empty()) return;
  catch_up();
  const Seconds start = engine::now();
  for (const Ticket& ticket : tickets) ticket.wait();
  tickets.clear();
  ledger_[StepPart::data] += engine::now() - start;
}

void Rank::gather(PreparedBucket& bucket) {
  for (const Prepared& call : bucket.gather) bucket.gathering.push_back(post(call));
  if (!software().data_overlap) wait(bucket.gathering);
}

/// The weights that the last step's optimizer updated, in the order that they are needed.
void Rank::gather_everything() {
  for (auto& [chunk, buckets] : buckets_) {
    for (PreparedBucket& bucket : buckets) gather(bucket);
  }
}

/// The bucket that a slot works on at its given turn, or null past the last.
Rank::PreparedBucket* Rank::bucket_at(std::size_t slot, std::size_t turn) {
  const Slot& pass = program_.slots[stage_][slot];
  auto& buckets = buckets_.at(pass.chunk);
  return turn < buckets.size() ? &buckets[pass.pass == Pass::forward ? turn : buckets.size() - 1 - turn]
                               : nullptr;
}

/// zero3: gathers the first weights that are needed from this turn on.
void Rank::prefetch_after(std::size_t slot, std::size_t turn) {
  for (; slot < program_.slots[stage_].size(); ++slot, turn = 0) {
    PreparedBucket* next = bucket_at(slot, turn);
    if (next != nullptr && program_.slots[stage_][slot].pass != Pass::weight_gradient) return gather(*next);
  }
}

void Rank::reduce(const PreparedBucket& bucket, Reduction reduction) {
  Ticket scattered;
  for (const Prepared& call : bucket.scatter) reducing_.push_back(scattered = post(call));
  if (reduction == Reduction::final) {
    for (const Prepared& call : bucket.across_replicas) reducing_.push_back(post(call, scattered));
  }
  if (!software().data_overlap) wait(reducing_);
}

void Rank::finish_gradients() {
  // What follows the last pass is accounted for the whole job at once.
  const StepBreakdown during_passes = ledger_;
  for (const PreparedBucket* bucket : put_off_) reduce(*bucket, Reduction::final);
  if (tied_embedding_) reducing_.push_back(post(*tied_embedding_));
  wait(reducing_);
  gradients_ready_ = engine::now();
  ledger_ = during_passes;
}

Seconds Rank::run_exchange(const Prepared& prepared) {
  const Communicator& communicator = *prepared.endpoint->communicator;
  // The rivals may have finished in the time that the clock has not seen yet.
  if (!communicator.is_undisturbed()) catch_up();
  if (folded_ && communicator.is_undisturbed()) {
    network_.account(*prepared.call, 1);
    unslept_ += prepared.call->alone;
    unslept_exchanges_ += prepared.call->alone;
    return prepared.call->alone;
  }
  const Ticket ticket = post(prepared);
  const Seconds start = engine::now();
  ticket.wait();
  return engine::now() - start;
}

/// A block's exchanges run in its middle. What overlap hides of them comes off the compute that is left.
void Rank::run_block(BlockKind kind, Pass pass) {
  const PassCost& cost = program_.costs[kind].passes[pass];
  const std::vector<Prepared>& calls = exchanges_[kind][pass];
  ledger_[StepPart::compute] += cost.compute * pace_;
  ledger_[StepPart::recompute] += cost.recompute * pace_;

  Seconds left = (cost.compute + cost.recompute) * pace_;
  Seconds may_hide;
  for (const Exchange& exchange : cost.exchanges)
    may_hide += exchange.hideable > 0 ? exchange.window : Seconds();
  const Seconds before = std::max(Seconds(), left - may_hide) / 2;
  unslept_ += before;
  left -= before;
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const Exchange& exchange = cost.exchanges[index];
    const Seconds duration = run_exchange(calls[index]);
    const Seconds saved = std::min(left, exchange.hidden(duration) * (1 - software().overlap_slowdown));
    ledger_[part_of(exchange.role)] += duration - saved;
    left -= saved;
  }
  unslept_ += left;
}

void Rank::run_pass(std::size_t index, Reduction reduction) {
  const Slot& slot = program_.slots[stage_][index];
  const bool gathers_each_pass = program_.job.layout.sharding == Sharding::zero3;
  const bool needs_weights = slot.pass != Pass::weight_gradient;
  const Seconds start = engine::now() + unslept_;
  const Seconds computed_before = ledger_[StepPart::compute] + ledger_[StepPart::recompute];
  for (std::size_t turn = 0; PreparedBucket* bucket = bucket_at(index, turn); ++turn) {
    if (needs_weights) wait(bucket->gathering);
    if (needs_weights && gathers_each_pass) prefetch_after(index, turn + 1);
    const auto& blocks = bucket->bucket->blocks;
    for (std::size_t block = 0; block < blocks.size(); ++block)
      run_block(blocks[slot.pass == Pass::forward ? block : blocks.size() - 1 - block], slot.pass);
    if (reduction == Reduction::final && !software().data_overlap && !gathers_each_pass) {
      put_off_.push_back(bucket);
    } else if (reduction != Reduction::none) {
      reduce(*bucket, reduction);
    }
  }
  catch_up();
  const Seconds computed = ledger_[StepPart::compute] + ledger_[StepPart::recompute] - computed_before;
  passes_.push_back({stage_, slot, start, engine::now(),
                     computed > Seconds() ? std::min(1.0, computed / (engine::now() - start)) : 0});
}

void Rank::receive(const Slot& slot) {
  const bool forward = slot.pass == Pass::forward;
  const int sender = slot.chunk + (forward ? -1 : 1);
  if (slot.pass == Pass::weight_gradient || sender < 0 || sender == std::ssize(program_.chunks)) return;
  const Seconds start = engine::now();
  const std::int64_t key = message_key(forward, slot.chunk, slot.micro_batch);
  delivery_.wait_until([&] { return received_.contains(key); });
  // Waiting for a message that is not sent yet is the bubble; the rest is its transfer.
  const Seconds sent = std::max(start, received_.extract(key).mapped());
  ledger_[StepPart::bubble] += sent - start;
  ledger_[StepPart::pipeline] += engine::now() - sent;
}

void Rank::send(const Slot& slot) {
  const bool forward = slot.pass == Pass::forward;
  const int chunk = slot.chunk + (forward ? 1 : -1);
  if (slot.pass == Pass::weight_gradient || chunk < 0 || chunk == std::ssize(program_.chunks)) return;
  const Job& job = program_.job;
  Outlet& outlet =
      outlets_.at({job.layout.schedule->stage_of(job.pipeline_shape(), chunk, slot.micro_batch), forward});
  const Seconds sent = engine::now();
  network_.account(*outlet.call, 1);
  const Ticket ticket = outlet.endpoint.communicator->post(
      outlet.endpoint.posted++, *outlet.call, {},
      [receiver = outlet.receiver, key = message_key(forward, chunk, slot.micro_batch), sent] {
        receiver->received_.emplace(key, sent);
        receiver->delivery_.notify_all();
      });
  if (software().pipeline_overlap) return;
  ticket.wait();
  ledger_[StepPart::pipeline] += engine::now() - sent;
  passes_.back().end = engine::now();
}

void Rank::live() {
  const std::vector<Slot>& slots = program_.slots[stage_];
  const std::vector<Reduction> reductions = plan_reductions();
  if (program_.job.layout.sharding == Sharding::zero3) {
    prefetch_after(0, 0);
  } else {
    gather_everything();
  }
  for (std::size_t index = 0; index < slots.size(); ++index) {
    receive(slots[index]);
    run_pass(index, reductions[index]);
    send(slots[index]);
  }
  finish_gradients();
}

}  // namespace trainsim
