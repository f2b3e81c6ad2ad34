#pragma once

#include "models/training/block.hpp"
#include "sim/step/recorder.hpp"
#include "sim/step/step_result.hpp"

namespace trainsim {

/// A rank's place in one of its communicators.
struct Endpoint {
  Communicator* communicator = nullptr;
  double share = 1;  ///< This member's part of the communicator's traffic.
  std::int64_t posted = 0;
};

struct PreparedCall {
  Endpoint* endpoint = nullptr;
  const Call* call = nullptr;
  Transfer transfer{};
};

/// One GPU and its host. It plays streams, and keeps the ledger of where their time goes.
class Executor {
 public:
  /// `pace` stretches its kernels.
  Executor(const Software& software, const Gpu& gpu, std::span<const Transfer> transfers, Network& network,
           double pace, bool folded)
      : software_(software),
        gpu_(gpu),
        transfers_(transfers),
        network_(network),
        pace_(pace),
        folded_(folded),
        calls_(transfers.size()) {}

  PreparedCall prepare(const Transfer& transfer);
  void prepare(const Stream& stream);

  /// By transfer; empty for those that no stream of this rank makes.
  const std::vector<PreparedCall>& calls() const { return calls_; }

  void play(const Stream& stream);
  Ticket post(const PreparedCall& prepared, Ticket after = {});
  /// Lets SimGrid's clock reach the GPU's own time.
  void catch_up();
  void hold_host() { host_ = std::max(host_, now()); }
  Seconds now() const { return engine::now() + unslept_; }

  PerEnum<Role, Endpoint> endpoints;
  StepBreakdown ledger;
  Recorder* recorder = nullptr;

 private:
  /// Without a ticket, its duration is known from its start.
  struct InFlight {
    Seconds start;
    Seconds duration{};
    Ticket ticket{};
  };

  void run(const Kernels& kernels);
  void run(const Start& start);
  void run(const Wait& wait);
  void run(const HostWait& /*wait*/) { hold_host(); }
  void stall(StepPart part, Seconds time);
  void record(Seconds spent) const {
    if (recorder != nullptr) recorder->spend(spent);
  }
  int record(const PreparedCall& prepared, Ticket after = {}) const {
    return recorder != nullptr ? recorder->start(prepared.transfer, prepared.call->efficiency, after.recorded)
                               : absent;
  }

  const Software& software_;
  const Gpu& gpu_;
  std::span<const Transfer> transfers_;
  Network& network_;
  double pace_;
  bool folded_;
  std::vector<PreparedCall> calls_;
  std::vector<InFlight> in_flight_;

  Seconds host_;
  /// Time spent that SimGrid's clock has not seen yet. Nothing observes it until the rank next communicates.
  Seconds unslept_;
  Seconds unslept_kernels_;
};

}  // namespace trainsim
