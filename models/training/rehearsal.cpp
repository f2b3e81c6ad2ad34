#include "models/training/rehearsal.hpp"

#include <algorithm>
#include <array>
#include <boost/range/adaptor/reversed.hpp>

#include "models/hardware/kernels.hpp"
#include "models/training/ideal_network.hpp"
#include "models/training/program.hpp"

namespace trainsim {
namespace {

struct TimedStream {
  Span span;
  Seconds kernels;
};
/// By kind of block, pass, and whether it is paired.
using TimedBlocks = std::vector<PerEnum<Pass, std::array<TimedStream, 2>>>;

TimedBlocks time_blocks(const Blocks& blocks, const IdealNetwork& network, std::span<const LoneCall> known) {
  const double pace = slowest_gpu_factor(*network.interconnect.gpu, network.job.layout.gpus());
  std::vector<Seconds> durations;
  for (const Transfer& transfer : blocks.transfers) {
    Seconds least = forever;
    for (const LoneCall& call : known) {
      if (call.is(call.stage, absent, transfer)) least = std::min(least, call.time);
    }
    // A kind of block can move to a stage where it has not been timed.
    const bool is_known_everywhere = std::ranges::count_if(known, [&](const LoneCall& call) {
                                       return call.is(call.stage, absent, transfer);
                                     }) >= network.job.layout.pipeline;
    durations.push_back(is_known_everywhere ? least : network.time(transfer));
  }
  TimedBlocks timed(blocks.kinds.size());
  for (std::size_t kind = 0; kind < timed.size(); ++kind) {
    for (const Pass pass : all_of<Pass>()) {
      for (int paired = 0; paired <= (network.job.pairs_passes() ? 1 : 0); ++paired) {
        const Stream& stream = blocks.kinds[kind].stream(pass, paired == 1);
        TimedStream& each = timed[kind][pass].at(paired);
        each.span = span_of(stream, durations, pace);
        for (const StreamOp& op : stream) {
          if (const auto* kernels = std::get_if<Kernels>(&op)) each.kernels += kernels->busy * pace;
        }
      }
    }
  }
  return timed;
}

/// What the stages share.
struct Rehearsal {
  StepProgram program;
  IdealNetwork network;
  TimedBlocks timed;
  Transfer message;
  std::vector<LoneCall> ideal{};    ///< Remembered, since tuning a call costs more than a pass here.
  std::vector<Seconds> arrivals{};  ///< By tag; `forever` until it is sent.

  Seconds ideal_time(const Transfer& transfer) {
    const auto found =
        std::ranges::find_if(ideal, [&](const LoneCall& call) { return call.is(0, absent, transfer); });
    return found != ideal.end()
               ? found->time
               : ideal.emplace_back(LoneCall{0, absent, transfer, network.time(transfer)}).time;
  }
};

class RehearsedStage {
 public:
  RehearsedStage(Rehearsal& shared, int stage, std::span<const LoneCall> known)
      : shared_(shared),
        program_(shared.program),
        job_(program_.job),
        stage_(stage),
        reductions_(program_.reductions(stage)),
        is_paired_(program_.pairs(stage)),
        gathered_(program_.chunks.size()) {
    std::ranges::copy_if(known, std::back_inserter(known_),
                         [&](const LoneCall& call) { return call.stage == stage; });
    std::vector<int> chunks = job_.layout.schedule->chunks_of(shape_, stage);
    std::ranges::sort(chunks);
    for (const int chunk : chunks) {
      gathered_[chunk].resize(program_.chunks[chunk].size());
      for (std::size_t bucket = 0; bucket < gathered_[chunk].size() && !gathers_each_pass_; ++bucket)
        gather({chunk, bucket});
    }
    prefetch_after(0, 0);
  }

  /// Runs passes until one lacks its message. Returns whether there were any.
  bool go_on() {
    const std::size_t first = next_;
    for (const std::vector<Slot>& slots = program_.slots[stage_]; next_ < slots.size(); ++next_) {
      const Slot& slot = slots[next_];
      if (program_.neighbour(slot, -1)) {
        const Seconds arrival = arrival_at(slot, slot.chunk);
        if (arrival == forever) break;
        wait_until(arrival);
      }
      if (host_waits_) clocks_.meet();
      run_pass(slot);
      if (const auto chunk = program_.neighbour(slot, 1)) send(slot, *chunk);
    }
    return next_ > first;
  }

  Seconds finish() {
    for (const Bucket* bucket : put_off_) reduce(*bucket, Reduction::final);
    return std::max(clocks_.gpu, last_traffic_);
  }

 private:
  Seconds& arrival_at(const Slot& slot, int chunk) {
    return shared_.arrivals[program_.tag_of(slot.pass == Pass::forward, chunk, slot.micro_batch)];
  }
  void wait_until(Seconds moment) { clocks_.gpu = std::max(clocks_.gpu, moment); }

  Seconds time_of(const Transfer& transfer, int receiver = absent) {
    const auto found = std::ranges::find_if(
        known_, [&](const LoneCall& call) { return call.is(stage_, receiver, transfer); });
    return found != known_.end() ? found->time
           : receiver == stage_  ? Seconds()
                                 : shared_.ideal_time(transfer);
  }

  /// Each communicator takes its calls in turn. Returns when the call ends.
  Seconds post(const Transfer& call, Seconds after = {}) {
    Seconds& free = free_at_[*call.role];
    free = std::max({free, clocks_.gpu, after}) + time_of(call);
    last_traffic_ = std::max(last_traffic_, free);
    return free;
  }

  void gather(BucketIndex at) {
    Seconds& ready = gathered_[at.chunk][at.bucket];
    for (const Transfer& call : program_.chunks[at.chunk][at.bucket].sync.gather)
      ready = std::max(ready, post(call));
    if (!job_.training.software.data_overlap) wait_until(ready);
  }

  void prefetch_after(std::size_t slot, std::size_t turn) {
    if (!gathers_each_pass_) return;
    if (const auto next = program_.next_weights(stage_, slot, turn)) gather(*next);
  }

  void reduce(const Bucket& bucket, Reduction reduction) {
    Seconds scattered;
    for (const Transfer& call : bucket.sync.scatter) scattered = post(call);
    if (reduction == Reduction::final) {
      for (const Transfer& call : bucket.sync.across_replicas) post(call, scattered);
    }
    if (!job_.training.software.data_overlap) wait_until(last_traffic_);
  }

  /// Kernels that run beside data-parallel traffic take longer.
  void play(const TimedStream& stream) {
    const Seconds length = stream.span.after_gpu.gpu;
    const Seconds backlog = last_traffic_ - std::max(clocks_.gpu, clocks_.host);
    Seconds slowed;
    if (backlog > Seconds() && length > Seconds()) {
      const double slowdown = job_.training.software.overlap_slowdown * (stream.kernels / length);
      slowed = slowdown * std::min(length, backlog / (1 + slowdown));
    }
    const Seconds unstarved = clocks_.gpu + length + slowed;
    clocks_ = stream.span.from(clocks_);
    wait_until(unstarved);
  }

  void run_pass(const Slot& slot) {
    for (std::size_t turn = 0; const auto at = program_.bucket_at(slot, turn); ++turn) {
      const Bucket& bucket = program_.chunks[at->chunk][at->bucket];
      if (slot.pass != Pass::weight_gradient) {
        wait_until(gathered_[at->chunk][at->bucket]);
        prefetch_after(next_, turn + 1);
      }
      for (std::size_t block = 0; block < bucket.blocks.size(); ++block) {
        const int kind = bucket.blocks[slot.pass == Pass::forward ? block : bucket.blocks.size() - 1 - block];
        play(shared_.timed[kind][slot.pass].at(is_paired_[next_] ? 1 : 0));
      }
      if (program_.puts_off(reductions_[next_])) {
        put_off_.push_back(&bucket);
      } else if (reductions_[next_] != Reduction::none) {
        reduce(bucket, reductions_[next_]);
      }
    }
  }

  void send(const Slot& slot, int chunk) {
    const int receiver = job_.layout.schedule->stage_of(shape_, chunk, slot.micro_batch);
    const bool forward = slot.pass == Pass::forward;
    auto outlet = std::ranges::find_if(
        outlets_, [&](const Outlet& each) { return each.receiver == receiver && each.forward == forward; });
    if (outlet == outlets_.end())
      outlet = outlets_.insert(outlet, {receiver, forward, time_of(shared_.message, receiver)});
    outlet->free_at = arrival_at(slot, chunk) = std::max(outlet->free_at, clocks_.gpu) + outlet->time;
    if (!overlaps_sends_) wait_until(outlet->free_at);
  }

  struct Outlet {
    int receiver;
    bool forward;
    Seconds time;
    Seconds free_at{};
  };

  Rehearsal& shared_;
  const StepProgram& program_;
  const Job& job_;
  PipelineShape shape_ = job_.pipeline_shape();
  bool gathers_each_pass_ = job_.layout.sharding == Sharding::zero3;
  bool host_waits_ = job_.host_waits_for_sends();
  bool overlaps_sends_ = job_.overlaps_sends();
  int stage_;
  std::vector<Reduction> reductions_;
  std::vector<bool> is_paired_;
  std::vector<LoneCall> known_;

  std::size_t next_ = 0;
  Clocks clocks_;
  PerEnum<Role, Seconds> free_at_;
  Seconds last_traffic_;
  std::vector<std::vector<Seconds>> gathered_;
  std::vector<const Bucket*> put_off_;
  std::vector<Outlet> outlets_;
};

}  // namespace

Seconds rehearse_step(const Job& job, const Blocks& blocks, const Interconnect& interconnect,
                      int gpus_per_domain, std::span<const LoneCall> known) {
  const IdealNetwork network{job, interconnect, gpus_per_domain};
  Rehearsal shared{{job, *interconnect.gpu, blocks},
                   network,
                   time_blocks(blocks, network, known),
                   {Role::pipeline, {Op::send, boundary_activations(job)}}};
  shared.arrivals.assign(2 * shared.program.chunks.size() * job.micro_batches(), forever);
  std::vector<RehearsedStage> stages;
  stages.reserve(job.layout.pipeline);
  for (int stage = 0; stage < job.layout.pipeline; ++stage) stages.emplace_back(shared, stage, known);
  for (bool has_moved = true; has_moved;) {
    has_moved = false;
    for (RehearsedStage& stage : stages) has_moved = stage.go_on() || has_moved;
    for (RehearsedStage& stage : boost::adaptors::reverse(stages)) has_moved = stage.go_on() || has_moved;
  }
  Seconds ready;
  for (RehearsedStage& stage : stages) ready = std::max(ready, stage.finish());
  return ready;
}

}  // namespace trainsim
