#include "sim/step/rank.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace trainsim {

void Rank::connect(Rank& receiver, bool forward, Communicator& communicator) {
  outlets_[{receiver.stage_, forward}] = {&receiver, {&communicator}};
}

std::vector<PreparedCall> Rank::prepare_calls(const std::vector<Transfer>& transfers) {
  std::vector<PreparedCall> prepared;
  prepared.reserve(transfers.size());
  for (const Transfer& transfer : transfers) prepared.push_back(executor_.prepare(transfer));
  return prepared;
}

void Rank::prepare() {
  const Job& job = program_.job;
  std::set<int> kinds;
  for (const int chunk : job.layout.schedule->chunks_of(job.pipeline_shape(), stage_)) {
    auto& buckets = buckets_[chunk];
    for (const Bucket& bucket : program_.chunks[chunk]) {
      buckets.push_back({&bucket, prepare_calls(bucket.sync.gather), prepare_calls(bucket.sync.scatter),
                         prepare_calls(bucket.sync.across_replicas)});
      kinds.insert(bucket.blocks.begin(), bucket.blocks.end());
    }
  }
  for (const int kind : kinds) {
    for (const Pass pass : all_of<Pass>()) {
      for (const bool is_paired : {false, job.pairs_passes()})
        executor_.prepare(program_.blocks.kinds[kind].stream(pass, is_paired));
    }
  }
  for (auto& [key, outlet] : outlets_)
    outlet.call = &network_.prepare(*outlet.endpoint.communicator, {Op::send, boundary_activations(job)});
  if (executor_.endpoints[Role::embedding].communicator != nullptr)
    tied_embedding_ = executor_.prepare(
        Transfer{Role::embedding,
                 {Op::all_reduce, software().gradient_size() * program_.blocks.last().trained.dense}});
}

void Rank::list_calls(std::vector<LoneCall>& calls) const {
  const std::size_t first = calls.size();
  const auto add = [&](const PreparedCall& prepared) {
    if (prepared.call == nullptr) return;
    const LoneCall call{stage_, absent, prepared.transfer, prepared.call->alone};
    if (std::ranges::none_of(std::span(calls).subspan(first),
                             [&](const LoneCall& known) { return known.is(stage_, absent, call.transfer); }))
      calls.push_back(call);
  };
  std::ranges::for_each(executor_.calls(), add);
  for (const auto& [chunk, buckets] : buckets_) {
    for (const PreparedBucket& bucket : buckets) {
      for (const auto* each : {&bucket.gather, &bucket.scatter, &bucket.across_replicas})
        std::ranges::for_each(*each, add);
    }
  }
  for (const auto& [key, outlet] : outlets_)
    calls.push_back({stage_,
                     key.first,
                     {Role::pipeline, {Op::send, boundary_activations(program_.job)}},
                     outlet.call->alone});
}

void Rank::wait(std::vector<Ticket>& tickets) {
  if (tickets.empty()) return;
  executor_.catch_up();
  const Seconds start = engine::now();
  for (const Ticket& ticket : tickets) {
    ticket.wait();
    if (executor_.recorder != nullptr) executor_.recorder->wait_for(ticket.recorded);
  }
  tickets.clear();
  executor_.ledger[StepPart::data] += engine::now() - start;
}

void Rank::gather(PreparedBucket& bucket) {
  for (const PreparedCall& call : bucket.gather) bucket.gathering.push_back(executor_.post(call));
  if (!software().data_overlap) wait(bucket.gathering);
}

/// The weights that the last step's optimizer updated, in the order that they are needed.
void Rank::gather_everything() {
  for (auto& [chunk, buckets] : buckets_) {
    for (PreparedBucket& bucket : buckets) gather(bucket);
  }
}

void Rank::prefetch_after(std::size_t slot, std::size_t turn) {
  if (const auto next = program_.next_weights(stage_, slot, turn))
    gather(buckets_.at(next->chunk)[next->bucket]);
}

void Rank::reduce(const PreparedBucket& bucket, Reduction reduction) {
  Ticket scattered;
  for (const PreparedCall& call : bucket.scatter) reducing_.push_back(scattered = executor_.post(call));
  if (reduction == Reduction::final) {
    for (const PreparedCall& call : bucket.across_replicas)
      reducing_.push_back(executor_.post(call, scattered));
  }
  if (!software().data_overlap) wait(reducing_);
}

void Rank::finish_gradients() {
  // What follows the last pass is accounted for the whole job at once.
  const StepBreakdown during_passes = executor_.ledger;
  for (const PreparedBucket* bucket : put_off_) reduce(*bucket, Reduction::final);
  if (tied_embedding_) reducing_.push_back(executor_.post(*tied_embedding_));
  wait(reducing_);
  gradients_ready_ = engine::now();
  executor_.ledger = during_passes;
}

void Rank::run_pass(std::size_t index, Reduction reduction, bool is_paired) {
  const Slot& slot = program_.slots[stage_][index];
  const bool gathers_each_pass = program_.job.layout.sharding == Sharding::zero3;
  const bool needs_weights = slot.pass != Pass::weight_gradient;
  const Seconds start = executor_.now();
  const StepBreakdown before = executor_.ledger;
  for (std::size_t turn = 0; const auto at = program_.bucket_at(slot, turn); ++turn) {
    PreparedBucket* bucket = &buckets_.at(at->chunk)[at->bucket];
    if (needs_weights) wait(bucket->gathering);
    if (needs_weights && gathers_each_pass) prefetch_after(index, turn + 1);
    const auto& blocks = bucket->bucket->blocks;
    for (std::size_t block = 0; block < blocks.size(); ++block) {
      const int kind = blocks[slot.pass == Pass::forward ? block : blocks.size() - 1 - block];
      executor_.play(program_.blocks.kinds[kind].stream(slot.pass, is_paired));
    }
    if (program_.puts_off(reduction)) {
      put_off_.push_back(bucket);
    } else if (reduction != Reduction::none) {
      reduce(*bucket, reduction);
    }
  }
  executor_.catch_up();
  const auto share_of = [&](StepPart part) {
    const Seconds spent = executor_.ledger[part] - before[part];
    return spent > Seconds() ? spent / (engine::now() - start) : 0;
  };
  passes_.push_back({stage_, slot, start, engine::now(),
                     std::min(1.0, share_of(StepPart::compute) + share_of(StepPart::recompute)),
                     share_of(StepPart::host)});
}

void Rank::receive(const Slot& slot) {
  const bool forward = slot.pass == Pass::forward;
  const std::optional<int> sender = program_.neighbour(slot, -1);
  if (!sender) return;
  const Seconds start = engine::now();
  const int key = program_.tag_of(forward, slot.chunk, slot.micro_batch);
  const Job& job = program_.job;
  if (executor_.recorder != nullptr)
    executor_.recorder->receive(
        job.layout.schedule->stage_of(job.pipeline_shape(), *sender, slot.micro_batch), key,
        boundary_activations(job));
  delivery_.wait_until([&] { return received_.contains(key); });
  // Waiting for a message that is not sent yet is the bubble; the rest is its transfer.
  const Seconds sent = std::max(start, received_.extract(key).mapped());
  executor_.ledger[StepPart::bubble] += sent - start;
  executor_.ledger[StepPart::pipeline] += engine::now() - sent;
}

void Rank::send(const Slot& slot) {
  const bool forward = slot.pass == Pass::forward;
  const std::optional<int> next = program_.neighbour(slot, 1);
  if (!next) return;
  const int chunk = *next;
  const Job& job = program_.job;
  Outlet& outlet =
      outlets_.at({job.layout.schedule->stage_of(job.pipeline_shape(), chunk, slot.micro_batch), forward});
  const Seconds sent = engine::now();
  network_.account(*outlet.call, 1);
  const Ticket ticket = outlet.endpoint.communicator->post(
      outlet.endpoint.posted++, *outlet.call, {},
      [receiver = outlet.receiver, key = program_.tag_of(forward, chunk, slot.micro_batch), sent] {
        receiver->received_.emplace(key, sent);
        receiver->delivery_.notify_all();
      });
  if (Recorder* recorder = executor_.recorder) {
    const int node =
        recorder->send(outlet.receiver->stage_, program_.tag_of(forward, chunk, slot.micro_batch),
                       outlet.call->bytes, outlet.call->efficiency);
    if (!job.overlaps_sends()) recorder->wait_for(node);
  }
  if (job.overlaps_sends()) return;
  ticket.wait();
  executor_.ledger[StepPart::pipeline] += engine::now() - sent;
  passes_.back().end = engine::now();
}

void Rank::live() {
  const std::vector<Slot>& slots = program_.slots[stage_];
  const std::vector<Reduction> reductions = program_.reductions(stage_);
  const std::vector<bool> is_paired = program_.pairs(stage_);
  if (program_.job.layout.sharding == Sharding::zero3) {
    prefetch_after(0, 0);
  } else {
    gather_everything();
  }
  for (std::size_t index = 0; index < slots.size(); ++index) {
    receive(slots[index]);
    if (program_.job.host_waits_for_sends()) executor_.hold_host();
    run_pass(index, reductions[index], is_paired[index]);
    send(slots[index]);
  }
  finish_gradients();
}

}  // namespace trainsim
