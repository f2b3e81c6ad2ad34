#include "models/training/program.hpp"

#include <algorithm>

namespace trainsim {

StepProgram::StepProgram(const Job& of_job, const Gpu& on_gpu, const Blocks& with_blocks)
    : job(of_job), gpu(on_gpu), blocks(with_blocks) {
  const PipelineShape shape = job.pipeline_shape();
  for (const Chunk chunk : blocks.cut(shape.chunks())) chunks.push_back(fill_buckets(job, blocks, chunk));
  for (int stage = 0; stage < shape.stages; ++stage)
    slots.push_back(job.layout.schedule->slots(shape, stage));
}

std::vector<Reduction> StepProgram::reductions(int stage) const {
  const Sharding sharding = job.layout.sharding;
  const bool has_one_chunk = job.layout.schedule->chunks_of(job.pipeline_shape(), stage).size() == 1;
  std::vector<Reduction> planned(slots[stage].size(), Reduction::none);
  std::vector<bool> is_finished(chunks.size());
  // The chunk whose run of backward passes goes on after this slot. With one chunk, a forward pass ends it.
  int continuing = absent;
  for (std::size_t index = planned.size(); index-- > 0;) {
    const Slot& slot = slots[stage][index];
    if (slot.pass == Pass::forward && has_one_chunk) continuing = absent;
    if (slot.pass != Pass::backward && slot.pass != Pass::weight_gradient) continue;
    if (!is_finished[slot.chunk]) {
      planned[index] = Reduction::final;
    } else if (sharding == Sharding::zero3 || (sharding == Sharding::zero2 && continuing != slot.chunk)) {
      planned[index] = Reduction::scatter;
    }
    is_finished[slot.chunk] = true;
    continuing = slot.chunk;
  }
  return planned;
}

/// While the pipeline fills there is no backward pass to pair with, and while it drains no forward pass.
std::vector<bool> StepProgram::pairs(int stage) const {
  std::vector<bool> is_paired(slots[stage].size());
  if (!job.pairs_passes()) return is_paired;
  for (std::size_t index = 1; index < is_paired.size(); ++index) {
    if (slots[stage][index - 1].pass == Pass::backward && slots[stage][index].pass == Pass::forward)
      is_paired[index - 1] = is_paired[index] = true;
  }
  return is_paired;
}

std::optional<BucketIndex> StepProgram::next_weights(int stage, std::size_t slot, std::size_t turn) const {
  for (; slot < slots[stage].size(); ++slot, turn = 0) {
    const std::optional<BucketIndex> next = bucket_at(slots[stage][slot], turn);
    if (next && slots[stage][slot].pass != Pass::weight_gradient) return next;
  }
  return std::nullopt;
}

}  // namespace trainsim
