#include "models/training/program.hpp"

namespace trainsim {

constexpr int gradients_batch = 0;

StepProgram::StepProgram(const Job& of_job, const Blocks& with_blocks, bool only_forward)
    : job(of_job), blocks(with_blocks), is_forward_only(only_forward) {
  const PipelineShape shape = job.pipeline_shape();
  const auto add = [&](const std::vector<Transfer>& transfers) {
    calls.insert(calls.end(), transfers.begin(), transfers.end());
    return static_cast<int>(calls.size());
  };
  for (const Chunk chunk : blocks.cut(job)) {
    std::vector<BucketCalls>& buckets = chunks.emplace_back();
    for (Bucket& bucket : fill_buckets(job, blocks, chunk)) {
      const WeightSync sync = std::move(bucket.sync);
      buckets.push_back({std::move(bucket), batches++, add({}), add(sync.gather), add(sync.scatter),
                         add(sync.across_replicas)});
    }
  }
  for (int stage = 0; stage < shape.stages; ++stage) {
    slots.push_back(job.layout.schedule->slots(shape, stage));
    if (only_forward)
      std::erase_if(slots.back(), [](const Slot& slot) { return slot.pass != Pass::forward; });
  }
  if (!only_forward && blocks.ties_embeddings && job.training.lora_rank == 0 &&
      job.layout.schedule->chunks_of(shape, 0).back() != shape.chunks() - 1) {
    tied_embedding = static_cast<int>(calls.size());
    calls.push_back({Role::embedding,
                     {Op::all_reduce, job.training.software.gradient_size() * blocks.last().trained.dense}});
  }
}

StageProgram::StageProgram(const StepProgram& step, int stage) : step_(step), stage_(stage) {
  choose_reductions();
}

std::span<const Instruction> StageProgram::next() {
  emitted_.clear();
  if (next_slot_ == 0) gather_at_first();
  if (next_slot_ < slots_.size()) run_slot(next_slot_);
  if (next_slot_ == slots_.size()) finish_gradients();
  ++next_slot_;
  return emitted_;
}

void StageProgram::choose_reductions() {
  const Sharding sharding = job_.layout.sharding;
  const bool has_one_chunk = schedule_.chunks_of(shape_, stage_).size() == 1;
  reductions_.resize(slots_.size(), Reduction::none);
  std::vector<bool> is_finished(step_.chunks.size());
  // The chunk whose run of backward passes goes on after this slot. With one chunk, a forward pass ends it.
  int continuing = absent;
  for (std::size_t index = slots_.size(); index-- > 0;) {
    const Slot& slot = slots_[index];
    if (slot.pass == Pass::forward && has_one_chunk) continuing = absent;
    if (slot.pass != Pass::backward && slot.pass != Pass::weight_gradient) continue;
    if (!is_finished[slot.chunk]) {
      reductions_[index] = Reduction::final;
    } else if (sharding == Sharding::zero3 || (sharding == Sharding::zero2 && continuing != slot.chunk)) {
      reductions_[index] = Reduction::scatter;
    }
    is_finished[slot.chunk] = true;
    continuing = slot.chunk;
  }
}

const BucketCalls& StageProgram::bucket_at(const Slot& slot, std::size_t turn) const {
  const std::vector<BucketCalls>& buckets = step_.chunks[slot.chunk];
  return buckets[slot.pass == Pass::forward ? turn : buckets.size() - 1 - turn];
}

/// A backward pass pairs with the forward pass after it. While the pipeline fills or drains, there is only
/// one kind.
bool StageProgram::is_paired(std::size_t index) const {
  const auto begins_pair = [&](std::size_t first) {
    return first + 1 < slots_.size() && slots_[first].pass == Pass::backward &&
           slots_[first + 1].pass == Pass::forward;
  };
  return pairs_passes_ && (begins_pair(index) || (index > 0 && begins_pair(index - 1)));
}

/// The weights that the last step's optimizer updated, in the order that they are needed.
void StageProgram::gather_at_first() {
  if (gathers_each_pass_) return gather_ahead(0, 0);
  if (step_.is_forward_only) return;
  std::vector<int> chunks = schedule_.chunks_of(shape_, stage_);
  std::ranges::sort(chunks);
  for (const int chunk : chunks) {
    for (const BucketCalls& bucket : step_.chunks[chunk]) gather(bucket);
  }
}

void StageProgram::gather(const BucketCalls& bucket) {
  for (int call = bucket.first_gather; call < bucket.first_scatter; ++call)
    emitted_.emplace_back(Post{call, bucket.batch});
  if (!overlaps_data_) emitted_.emplace_back(Await{bucket.batch});
}

/// The first weights that are needed from this turn of this slot on.
void StageProgram::gather_ahead(std::size_t index, std::size_t turn) {
  for (; index < slots_.size(); ++index, turn = 0) {
    const Slot& slot = slots_[index];
    if (slot.pass != Pass::weight_gradient && turn < step_.chunks[slot.chunk].size())
      return gather(bucket_at(slot, turn));
  }
}

void StageProgram::reduce(const BucketCalls& bucket, Reduction reduction) {
  int scattered = absent;
  for (int call = bucket.first_scatter; call < bucket.first_across_replicas; ++call) {
    emitted_.emplace_back(Post{call, gradients_batch});
    scattered = call;
  }
  for (int call = bucket.first_across_replicas; reduction == Reduction::final && call < bucket.end; ++call)
    emitted_.emplace_back(Post{call, gradients_batch, scattered});
  if (!overlaps_data_) emitted_.emplace_back(Await{gradients_batch});
}

void StageProgram::run_pass(std::size_t index) {
  const Slot& slot = slots_[index];
  const Reduction reduction = reductions_[index];
  emitted_.emplace_back(BeginPass{});
  for (std::size_t turn = 0; turn < step_.chunks[slot.chunk].size(); ++turn) {
    const BucketCalls& bucket = bucket_at(slot, turn);
    if (slot.pass != Pass::weight_gradient) {
      emitted_.emplace_back(Await{bucket.batch});
      if (gathers_each_pass_) gather_ahead(index, turn + 1);
    }
    emitted_.emplace_back(Play{&bucket.bucket, slot.pass, is_paired(index)});
    // Without overlap, the last reductions wait until every pass is done.
    if (reduction == Reduction::final && !overlaps_data_ && !gathers_each_pass_) {
      put_off_.push_back(&bucket);
    } else if (reduction != Reduction::none) {
      reduce(bucket, reduction);
    }
  }
  emitted_.emplace_back(EndPass{&slot});
}

void StageProgram::run_slot(std::size_t index) {
  const Slot& slot = slots_[index];
  const bool is_forward = slot.pass == Pass::forward;
  const int way = is_forward ? 1 : -1;
  const auto talks_to = [&](int chunk) {
    return slot.pass != Pass::weight_gradient && chunk >= 0 && chunk < shape_.chunks();
  };
  const auto stage_of = [&](int chunk) { return schedule_.stage_of(shape_, chunk, slot.micro_batch); };
  const auto tag_for = [&](int chunk) {
    return 2 * (slot.micro_batch * shape_.chunks() + chunk) + (is_forward ? 1 : 0);
  };

  if (const int from = slot.chunk - way; talks_to(from))
    emitted_.emplace_back(Receive{tag_for(slot.chunk), stage_of(from)});
  if (host_waits_) emitted_.emplace_back(HostWait{});
  run_pass(index);
  if (const int to = slot.chunk + way; talks_to(to))
    emitted_.emplace_back(Send{tag_for(to), stage_of(to), is_forward, !overlaps_sends_});
}

void StageProgram::finish_gradients() {
  emitted_.emplace_back(Flush{});
  for (const BucketCalls* bucket : put_off_) reduce(*bucket, Reduction::final);
  if (step_.tied_embedding != absent && (stage_ == 0 || stage_ == shape_.stages - 1))
    emitted_.emplace_back(Post{step_.tied_embedding, gradients_batch});
  emitted_.emplace_back(Await{gradients_batch});
}

}  // namespace trainsim
