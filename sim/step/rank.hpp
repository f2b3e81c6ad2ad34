#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "models/training/program.hpp"
#include "sim/step/executor.hpp"

namespace trainsim {

/// The actor of one GPU or, folded, of all the GPUs of a stage: it follows the schedule, and moves weights,
/// gradients and messages between the passes.
class Rank {
 public:
  /// `pace` stretches its kernels.
  Rank(const StepProgram& program, Network& network, int stage, double pace, bool folded)
      : program_(program),
        network_(network),
        stage_(stage),
        executor_(program.job.training.software, program.gpu, program.blocks.transfers, network, pace,
                  folded) {}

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
  struct PreparedBucket {
    const Bucket* bucket;
    std::vector<PreparedCall> gather;
    std::vector<PreparedCall> scatter;
    std::vector<PreparedCall> across_replicas;
    std::vector<Ticket> gathering{};
  };
  struct Outlet {
    Rank* receiver;
    Endpoint endpoint;
    const Call* call = nullptr;
  };

  const Software& software() const { return program_.job.training.software; }
  std::vector<PreparedCall> prepare_calls(const std::vector<Transfer>& transfers);

  void wait(std::vector<Ticket>& tickets);

  void gather(PreparedBucket& bucket);
  void gather_everything();
  void prefetch_after(std::size_t slot, std::size_t turn);
  void reduce(const PreparedBucket& bucket, Reduction reduction);
  void finish_gradients();

  void run_pass(std::size_t index, Reduction reduction, bool is_paired);
  void receive(const Slot& slot);
  void send(const Slot& slot);

  const StepProgram& program_;
  Network& network_;
  int stage_;
  Executor executor_;

  std::map<std::pair<int, bool>, Outlet> outlets_;
  std::map<int, std::vector<PreparedBucket>> buckets_;
  std::optional<PreparedCall> tied_embedding_;

  std::unordered_map<int, Seconds> received_;  ///< When each message that has arrived was sent.
  engine::Signal delivery_;
  std::vector<Ticket> reducing_;
  std::vector<const PreparedBucket*> put_off_;

  std::vector<PassSpan> passes_;
  Seconds gradients_ready_;
};

}  // namespace trainsim
