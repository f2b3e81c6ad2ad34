#include "sim/step/rank.hpp"

#include <set>

namespace trainsim {

void Rank::connect(Rank& receiver, bool forward, Communicator& communicator) {
  outlets_[{receiver.stage_, forward}] = {&receiver, {&communicator}};
}

void Rank::prepare() {
  const Job& job = program_.job;
  const auto prepare_call = [&](int call) { calls_[call] = {executor_.prepare(program_.calls[call])}; };
  std::set<int> kinds;
  for (const int chunk : job.layout.schedule->chunks_of(job.pipeline_shape(), stage_)) {
    for (const BucketCalls& each : program_.chunks[chunk]) {
      for (int call = each.first_gather; call < each.end; ++call) prepare_call(call);
      kinds.insert(each.bucket.blocks.begin(), each.bucket.blocks.end());
    }
  }
  for (const int kind : kinds) {
    for (const Pass pass : all_of<Pass>()) {
      for (const bool is_paired : {false, job.pairs_passes()})
        executor_.prepare(program_.blocks.kinds[kind].stream(pass, is_paired));
    }
  }
  for (auto& [key, outlet] : outlets_)
    outlet.call = &network_.prepare(*outlet.endpoint.communicator, program_.blocks.message().collective);
  if (executor_.endpoints[Role::embedding].communicator != nullptr) prepare_call(program_.tied_embedding);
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
  for (const auto& [number, call] : calls_) {
    if (number != program_.tied_embedding) add(call.prepared);
  }
  for (const auto& [key, outlet] : outlets_)
    calls.push_back({stage_, key.first, program_.blocks.message(), outlet.call->alone});
}

void Rank::run(const Post& post) {
  OwnCall& call = calls_.at(post.call);
  call.latest = executor_.post(call.prepared, post.after == absent ? Ticket() : calls_.at(post.after).latest);
  batches_[post.batch].push_back(call.latest);
}

void Rank::run(const Await& await) {
  std::vector<Ticket>& tickets = batches_[await.batch];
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

void Rank::run(const Play& play) {
  for (std::size_t turn = 0; turn < play.bucket->blocks.size(); ++turn)
    executor_.play(program_.blocks.kinds[play.kind(turn)].stream(play.pass, play.is_paired));
}

void Rank::run(BeginPass /*begin*/) {
  pass_start_ = executor_.now();
  marked_ledger_ = executor_.ledger;
}

void Rank::run(const EndPass& end) {
  executor_.catch_up();
  const auto share_of = [&](StepPart part) {
    const Seconds spent = executor_.ledger[part] - marked_ledger_[part];
    return spent > Seconds() ? spent / (engine::now() - pass_start_) : 0;
  };
  passes_.push_back({stage_, *end.slot, pass_start_, engine::now(),
                     std::min(1.0, share_of(StepPart::compute) + share_of(StepPart::recompute)),
                     share_of(StepPart::host)});
}

void Rank::run(const Receive& receive) {
  const Seconds start = engine::now();
  if (executor_.recorder != nullptr)
    executor_.recorder->receive(receive.sender, receive.tag, program_.blocks.boundary);
  delivery_.wait_until([&] { return received_.contains(receive.tag); });
  // Waiting for a message that is not sent yet is the bubble; the rest is its transfer.
  const Seconds sent = std::max(start, received_.extract(receive.tag).mapped());
  executor_.ledger[StepPart::bubble] += sent - start;
  executor_.ledger[StepPart::pipeline] += engine::now() - sent;
}

void Rank::run(const Send& send) {
  Outlet& outlet = outlets_.at({send.receiver, send.is_forward});
  const Seconds sent = engine::now();
  network_.account(*outlet.call, 1);
  const Ticket ticket = outlet.endpoint.communicator->post(
      outlet.endpoint.posted++, *outlet.call, {}, [receiver = outlet.receiver, tag = send.tag, sent] {
        receiver->received_.emplace(tag, sent);
        receiver->delivery_.notify_all();
      });
  if (Recorder* recorder = executor_.recorder) {
    const int node = recorder->send(send.receiver, send.tag, outlet.call->bytes, outlet.call->efficiency);
    if (send.waits) recorder->wait_for(node);
  }
  if (!send.waits) return;
  ticket.wait();
  executor_.ledger[StepPart::pipeline] += engine::now() - sent;
  passes_.back().end = engine::now();
}

void Rank::live() {
  StageProgram stage(program_, stage_);
  for (auto instructions = stage.next(); !instructions.empty(); instructions = stage.next()) {
    for (const Instruction& instruction : instructions)
      std::visit([this](const auto& each) { run(each); }, instruction);
  }
  gradients_ready_ = engine::now();
  // What follows the last pass is accounted for the whole job at once.
  executor_.ledger = marked_ledger_;
}

}  // namespace trainsim
