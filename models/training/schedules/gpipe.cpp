#include "models/training/schedules/schedules.hpp"

// Every forward pass, then every backward pass (arXiv 1811.06965).
namespace trainsim {
namespace {

int gpipe_in_flight(const PipelineShape& shape, int /*stage*/) {
  return shape.micro_batches * shape.virtual_stages;
}

std::vector<Slot> gpipe_slots(const PipelineShape& shape, int stage) {
  std::vector<Slot> slots;
  for (const int chunk : round_robin_chunks(shape, stage)) {
    for (int micro_batch = 0; micro_batch < shape.micro_batches; ++micro_batch)
      slots.push_back({Pass::forward, chunk, micro_batch});
  }
  for (std::size_t index = slots.size(); index-- > 0;)
    slots.push_back({Pass::backward, slots[index].chunk, slots[index].micro_batch});
  return slots;
}

}  // namespace

const Schedule gpipe_schedule{
    .name = "gpipe", .slots = gpipe_slots, .in_flight = gpipe_in_flight, .runs_forwards_first = true};

}  // namespace trainsim
