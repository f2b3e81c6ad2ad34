#include <boost/range/adaptor/reversed.hpp>

#include "models/hardware/kernels.hpp"
#include "models/training/ideal_network.hpp"
#include "models/training/program.hpp"
#include "models/training/step_bound.hpp"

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
  std::span<const LoneCall> known;
  std::vector<Seconds> arrivals =
      std::vector(program.tags(), forever);  ///< By tag; `forever` until it is sent.
  std::vector<LoneCall> ideal{};             ///< Remembered, since tuning a call costs more than a pass here.

  Seconds time_of(int stage, int receiver, const Transfer& transfer) {
    for (const LoneCall& call : known) {
      if (call.is(stage, receiver, transfer)) return call.time;
    }
    // A tied embedding's call joins two stages, and may hide behind the other's wait.
    if (receiver == stage || transfer.role == Role::embedding) return {};
    for (const LoneCall& call : ideal) {
      if (call.transfer == transfer) return call.time;
    }
    return ideal.emplace_back(LoneCall{stage, absent, transfer, network.time(transfer)}).time;
  }
};

/// Times one stage's instructions.
class RehearsedStage {
 public:
  RehearsedStage(Rehearsal& shared, int stage)
      : shared_(shared),
        stage_(stage),
        program_(shared.program, stage),
        calls_(shared.program.calls.size()),
        batch_ends_(shared.program.batches) {}

  /// Goes on until a message is lacking. Returns whether it got anywhere.
  bool go_on() {
    bool has_moved = false;
    while (!pending_.empty() || !(pending_ = program_.next()).empty()) {
      const auto* receive = std::get_if<Receive>(&pending_.front());
      if (receive != nullptr && shared_.arrivals[receive->tag] == forever) break;
      std::visit([this](const auto& instruction) { run(instruction); }, pending_.front());
      pending_ = pending_.subspan(1);
      has_moved = true;
    }
    return has_moved;
  }

  Seconds now() const { return clocks_.gpu; }

 private:
  struct TimedCall {
    Seconds takes = forever;  ///< Until it is first made.
    Seconds end{};
  };
  struct Outlet {
    int receiver;
    bool is_forward;
    TimedCall call;
  };

  void wait_until(Seconds moment) { clocks_.gpu = std::max(clocks_.gpu, moment); }

  void run(const Receive& receive) { wait_until(shared_.arrivals[receive.tag]); }
  void run(const Await& await) { wait_until(batch_ends_[await.batch]); }
  void run(HostWait /*wait*/) { clocks_.meet(); }
  template <class Mark>
  void run(const Mark& /*mark*/) requires(std::same_as<Mark, BeginPass> || std::same_as<Mark, EndPass> ||
                                          std::same_as<Mark, Flush>) {}

  /// Each communicator takes its calls in turn.
  void run(const Post& post) {
    const Transfer& transfer = shared_.program.calls[post.call];
    TimedCall& call = calls_[post.call];
    if (call.takes == forever) call.takes = shared_.time_of(stage_, absent, transfer);
    Seconds& free = free_at_[*transfer.role];
    free =
        std::max({free, clocks_.gpu, post.after == absent ? Seconds() : calls_[post.after].end}) + call.takes;
    call.end = free;
    batch_ends_[post.batch] = std::max(batch_ends_[post.batch], free);
    last_traffic_ = std::max(last_traffic_, free);
  }

  void run(const Play& play) {
    for (std::size_t turn = 0; turn < play.bucket->blocks.size(); ++turn) {
      const TimedStream& stream = shared_.timed[play.kind(turn)][play.pass][play.is_paired ? 1 : 0];
      const Seconds length = stream.span.after_gpu.gpu;
      const Seconds backlog = last_traffic_ - std::max(clocks_.gpu, clocks_.host);
      Seconds slowed;
      if (backlog > Seconds() && length > Seconds()) {
        const double slowdown =
            shared_.program.job.training.software.overlap_slowdown * (stream.kernels / length);
        // The traffic also goes on during the time that it costs.
        slowed = lost_to_overlap(length, backlog / (1 + slowdown), slowdown);
      }
      const Seconds unstarved = clocks_.gpu + length + slowed;
      clocks_ = stream.span.from(clocks_);
      wait_until(unstarved);
    }
  }

  void run(const Send& send) {
    auto outlet = std::ranges::find_if(outlets_, [&](const Outlet& each) {
      return each.receiver == send.receiver && each.is_forward == send.is_forward;
    });
    if (outlet == outlets_.end())
      outlet = outlets_.insert(outlet,
                               {send.receiver,
                                send.is_forward,
                                {shared_.time_of(stage_, send.receiver, shared_.program.blocks.message())}});
    TimedCall& call = outlet->call;
    call.end = shared_.arrivals[send.tag] = std::max(call.end, clocks_.gpu) + call.takes;
    if (send.waits) wait_until(call.end);
  }

  Rehearsal& shared_;
  int stage_;
  StageProgram program_;
  std::span<const Instruction> pending_;
  Clocks clocks_;
  std::vector<TimedCall> calls_;
  std::vector<Seconds> batch_ends_;
  PerEnum<Role, Seconds> free_at_;
  Seconds last_traffic_;
  std::vector<Outlet> outlets_;
};

}  // namespace

Seconds rehearse_step(const Job& job, const Blocks& blocks, const Interconnect& interconnect,
                      int gpus_per_domain, std::span<const LoneCall> known) {
  const IdealNetwork network{job, interconnect, gpus_per_domain};
  Rehearsal shared{{job, blocks}, network, time_blocks(blocks, network, known), known};
  std::vector<RehearsedStage> stages;
  stages.reserve(job.layout.pipeline);
  for (int stage = 0; stage < job.layout.pipeline; ++stage) stages.emplace_back(shared, stage);
  for (bool has_moved = true; has_moved;) {
    has_moved = false;
    for (RehearsedStage& stage : stages) has_moved = stage.go_on() || has_moved;
    for (RehearsedStage& stage : boost::adaptors::reverse(stages)) has_moved = stage.go_on() || has_moved;
  }
  Seconds ready;
  for (const RehearsedStage& stage : stages) ready = std::max(ready, stage.now());
  return ready;
}

}  // namespace trainsim
