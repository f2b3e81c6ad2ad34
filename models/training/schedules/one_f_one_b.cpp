#include <algorithm>

#include "models/training/schedules/schedules.hpp"
#include "models/units.hpp"

// One forward, one backward, interleaved when a stage has several chunks (arXiv 2104.04473).
namespace trainsim {
namespace {

/// Micro-batches go through the chunks in rounds of at least one for each stage.
int rounds(const PipelineShape& shape) { return std::max(1, shape.micro_batches / shape.stages); }

int warm_up(const PipelineShape& shape, int stage) {
  const int later_stages = shape.stages - stage - 1;
  if (shape.virtual_stages == 1) return later_stages;
  return 2 * later_stages + (shape.virtual_stages - 1) * ceil_div(shape.micro_batches, rounds(shape));
}

int one_f_one_b_in_flight(const PipelineShape& shape, int stage) {
  return std::min(warm_up(shape, stage) + 1, shape.micro_batches * shape.virtual_stages);
}

std::vector<Slot> one_f_one_b_slots(const PipelineShape& shape, int stage) {
  std::vector<Slot> forwards;
  std::vector<Slot> backwards;
  for (int round = 0, first = 0; round < rounds(shape); ++round) {
    const int end = first + ceil_div(shape.micro_batches - first, rounds(shape) - round);
    for (int turn = 0; turn < shape.virtual_stages; ++turn) {
      for (int micro_batch = first; micro_batch < end; ++micro_batch) {
        forwards.push_back({Pass::forward, turn * shape.stages + stage, micro_batch});
        backwards.push_back(
            {Pass::backward, (shape.virtual_stages - 1 - turn) * shape.stages + stage, micro_batch});
      }
    }
    first = end;
  }
  const std::size_t ahead = std::min<std::size_t>(warm_up(shape, stage), forwards.size());
  std::vector<Slot> slots(forwards.begin(), forwards.begin() + static_cast<std::ptrdiff_t>(ahead));
  for (std::size_t index = 0; index < backwards.size(); ++index) {
    if (index + ahead < forwards.size()) slots.push_back(forwards[index + ahead]);
    slots.push_back(backwards[index]);
  }
  return slots;
}

}  // namespace

const Schedule one_f_one_b_schedule{.name = "1f1b",
                                    .slots = one_f_one_b_slots,
                                    .in_flight = one_f_one_b_in_flight,
                                    .fills_and_drains = true,
                                    .blocks_unless_interleaved = true};

}  // namespace trainsim
