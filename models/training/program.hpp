#pragma once

#include <optional>

#include "models/training/stage.hpp"

// What every rank of a step does, and in which order. The simulation times these instructions on SimGrid's
// clock, and the rehearsal with ideal calls.

namespace trainsim {

/// Waits for a message from another stage.
struct Receive {
  int tag;
  int sender;
};
struct Send {
  int tag;
  int receiver;
  bool is_forward;
  bool waits;  ///< Until it has arrived.
};
struct BeginPass {};
struct EndPass {
  const Slot* slot;
};
/// Runs the kernels and the transfers of a bucket's blocks.
struct Play {
  const Bucket* bucket;
  Pass pass;
  bool is_paired;

  int kind(std::size_t turn) const {
    return bucket->blocks[pass == Pass::forward ? turn : bucket->blocks.size() - 1 - turn];
  }
};
/// Starts one of the program's calls, and goes on.
struct Post {
  int call;
  int batch;           ///< That it is awaited with.
  int after = absent;  ///< A call that must end first.
};
/// Waits for every call that was posted in a batch.
struct Await {
  int batch;
};
/// No pass is left, so what follows waits only for gradients.
struct Flush {};

using Instruction = std::variant<Receive, Send, HostWait, BeginPass, EndPass, Play, Post, Await, Flush>;

/// The numbers of a bucket's calls, and of the batch in which its weights arrive.
struct BucketCalls {
  Bucket bucket;
  int batch;
  int first_gather, first_scatter, first_across_replicas, end;
};

struct StepProgram {
  const Job& job;
  const Blocks& blocks;
  std::vector<std::vector<BucketCalls>> chunks;
  std::vector<std::vector<Slot>> slots;  ///< Of each stage.
  std::vector<Transfer> calls;           ///< The data-parallel ones.
  int tied_embedding = absent;  ///< The call that sums its gradient over the first stage and the last.
  int batches = 1;              ///< The first is of the gradients.

  bool is_forward_only;

  StepProgram(const Job& of_job, const Blocks& with_blocks, bool only_forward = false);
  /// How many messages there can be between stages.
  int tags() const { return 2 * static_cast<int>(chunks.size()) * job.micro_batches(); }
};

/// Emits one stage's instructions a pass at a time, because a step can have millions.
class StageProgram {
 public:
  StageProgram(const StepProgram& step, int stage);

  /// They last until the next call. Empty once the step is over.
  std::span<const Instruction> next();

 private:
  /// What is done with a pass's gradients.
  enum class Reduction { none, scatter, final };

  void choose_reductions();
  /// The bucket that a slot works on at its given turn.
  const BucketCalls& bucket_at(const Slot& slot, std::size_t turn) const;
  bool is_paired(std::size_t index) const;

  void gather_at_first();
  void gather(const BucketCalls& bucket);
  void gather_ahead(std::size_t index, std::size_t turn);
  void reduce(const BucketCalls& bucket, Reduction reduction);
  void run_pass(std::size_t index);
  void run_slot(std::size_t index);
  void finish_gradients();

  const StepProgram& step_;
  const Job& job_ = step_.job;
  const Schedule& schedule_ = *job_.layout.schedule;
  PipelineShape shape_ = job_.pipeline_shape();
  bool gathers_each_pass_ = job_.layout.sharding == Sharding::zero3;
  bool overlaps_data_ = job_.training.software.data_overlap;
  bool overlaps_sends_ = job_.overlaps_sends();
  bool host_waits_ = job_.host_waits_for_sends();
  bool pairs_passes_ = job_.pairs_passes();
  int stage_;
  const std::vector<Slot>& slots_ = step_.slots[stage_];
  std::vector<Reduction> reductions_;  ///< For each slot.
  std::vector<const BucketCalls*> put_off_;
  std::size_t next_slot_ = 0;
  std::vector<Instruction> emitted_;
};

}  // namespace trainsim
