#pragma once

#include <map>
#include <unordered_map>

#include "models/training/program.hpp"
#include "sim/step/executor.hpp"

namespace trainsim {

/// The actor of one GPU or, folded, of all the GPUs of a stage: it times the stage's instructions on
/// SimGrid's clock.
class Rank {
 public:
  /// `pace` stretches its kernels.
  Rank(const StepProgram& program, const Gpu& gpu, Network& network, int stage, double pace, bool folded)
      : program_(program),
        network_(network),
        stage_(stage),
        executor_(program.job.training.software, gpu, program.blocks.transfers, network, pace, folded) {}

  /// `share` is this member's part of the communicator's traffic.
  void join(Communicator& communicator, double share) {
    executor_.endpoints[communicator.role()] = {&communicator, share};
  }
  void connect(Rank& receiver, bool forward, Communicator& communicator);
  void record_in(Recorder& recorder) { executor_.recorder = &recorder; }
  /// Tunes and routes every call that it will make.
  void prepare();

  void live();
  void list_calls(std::vector<LoneCall>& calls) const;

  const StepBreakdown& ledger() const { return executor_.ledger; }
  const std::vector<PassSpan>& passes() const { return passes_; }
  Seconds gradients_ready() const { return gradients_ready_; }

 private:
  struct OwnCall {
    PreparedCall prepared;
    Ticket latest{};
  };
  struct Outlet {
    Rank* receiver;
    Endpoint endpoint;
    const Call* call = nullptr;
  };

  void run(const Receive& receive);
  void run(const Send& send);
  void run(HostWait /*wait*/) { executor_.hold_host(); }
  void run(BeginPass /*begin*/);
  void run(const EndPass& end);
  void run(const Play& play);
  void run(const Post& post);
  void run(const Await& await);
  void run(Flush /*flush*/) { marked_ledger_ = executor_.ledger; }

  const StepProgram& program_;
  Network& network_;
  int stage_;
  Executor executor_;

  std::map<std::pair<int, bool>, Outlet> outlets_;
  std::map<int, OwnCall> calls_;  ///< Those of the program's that this stage makes.
  std::unordered_map<int, std::vector<Ticket>> batches_;

  std::unordered_map<int, Seconds> received_;  ///< When each message that has arrived was sent.
  engine::Signal delivery_;

  Seconds pass_start_;
  StepBreakdown marked_ledger_;  ///< As it was when the pass or the flush began.
  std::vector<PassSpan> passes_;
  Seconds gradients_ready_;
};

}  // namespace trainsim
