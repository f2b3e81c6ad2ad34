#pragma once

#include <map>
#include <optional>
#include <unordered_map>

#include "models/training/stage.hpp"
#include "sim/step/step_result.hpp"

namespace trainsim {

/// What every rank of a step shares.
struct StepProgram {
  const Job& job;
  BlockCosts costs;
  std::vector<std::vector<Bucket>> chunks;
  std::vector<std::vector<Slot>> slots;  ///< Of each stage.
};

/// The actor of one GPU or, folded, of all the GPUs of a stage: its compute stream, which posts calls to its
/// communicators and waits for them.
class Rank {
 public:
  /// `pace` stretches its kernels.
  Rank(const StepProgram& program, Network& network, int stage, double pace, bool folded)
      : program_(program), network_(network), stage_(stage), pace_(pace), folded_(folded) {}

  /// `share` is this member's part of the communicator's traffic.
  void join(Communicator& communicator, double share) {
    endpoints_[communicator.role()] = {&communicator, share};
  }
  void connect(Rank& receiver, bool forward, Communicator& communicator);
  /// Tunes and routes every call that it will make.
  void prepare();

  void live();

  const StepBreakdown& ledger() const { return ledger_; }
  const std::vector<PassSpan>& passes() const { return passes_; }
  Seconds gradients_ready() const { return gradients_ready_; }

 private:
  struct Endpoint {
    Communicator* communicator = nullptr;
    double share = 1;
    std::int64_t posted = 0;
  };
  struct Prepared {
    Endpoint* endpoint;
    const Call* call;
  };
  struct PreparedBucket {
    const Bucket* bucket;
    std::vector<Prepared> gather;
    std::vector<Prepared> scatter;
    std::vector<Prepared> across_replicas;
    std::vector<Ticket> gathering{};
  };
  struct Outlet {
    Rank* receiver;
    Endpoint endpoint;
    const Call* call = nullptr;
  };
  enum class Reduction { none, scatter, final };

  const Software& software() const { return program_.job.training.software; }
  Prepared prepare_call(Role role, const Collective& collective, int count = 1);
  std::vector<Prepared> prepare_calls(const std::vector<WeightSync::Call>& calls);
  std::vector<Reduction> plan_reductions() const;

  void catch_up();
  Ticket post(const Prepared& prepared, Ticket after = {});
  void wait(std::vector<Ticket>& tickets);

  void gather(PreparedBucket& bucket);
  void gather_everything();
  PreparedBucket* bucket_at(std::size_t slot, std::size_t turn);
  void prefetch_after(std::size_t slot, std::size_t turn);
  void reduce(const PreparedBucket& bucket, Reduction reduction);
  void finish_gradients();

  Seconds run_exchange(const Prepared& prepared);
  void run_block(BlockKind kind, Pass pass);
  void run_pass(std::size_t index, Reduction reduction);
  void receive(const Slot& slot);
  void send(const Slot& slot);

  const StepProgram& program_;
  Network& network_;
  int stage_;
  double pace_;
  bool folded_;

  PerEnum<Role, Endpoint> endpoints_;
  std::map<std::pair<int, bool>, Outlet> outlets_;
  PerEnum<BlockKind, PerEnum<Pass, std::vector<Prepared>>> exchanges_;
  std::map<int, std::vector<PreparedBucket>> buckets_;
  std::optional<Prepared> tied_embedding_;

  /// Time spent that SimGrid's clock has not seen yet. Nothing observes it until the rank next communicates.
  Seconds unslept_;
  Seconds unslept_exchanges_;                           ///< The part of that which was not compute.
  std::unordered_map<std::int64_t, Seconds> received_;  ///< When each message that has arrived was sent.
  engine::Signal delivery_;
  std::vector<Ticket> reducing_;
  std::vector<const PreparedBucket*> put_off_;

  StepBreakdown ledger_;
  std::vector<PassSpan> passes_;
  Seconds gradients_ready_;
};

}  // namespace trainsim
