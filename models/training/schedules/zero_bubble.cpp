#include <algorithm>

#include "models/training/schedules/schedules.hpp"

// ZB-H1 (arXiv 2401.10241): 1F1B in which stage s puts its weight gradients off by s passes, to fill the
// bubble at the end. With several chunks a stage, the same delay applies to the interleaved order.
namespace trainsim {
namespace {

int zero_bubble_in_flight(const PipelineShape& shape, int stage) {
  return std::min(one_f_one_b_schedule.in_flight(shape, stage) + stage,
                  shape.micro_batches * shape.virtual_stages);
}

std::vector<Slot> zero_bubble_slots(const PipelineShape& shape, int stage) {
  std::vector<Slot> slots;
  std::vector<Slot> weight_gradients;
  int done = 0;
  for (const Slot& slot : one_f_one_b_schedule.slots(shape, stage)) {
    if (slot.pass == Pass::forward) {
      slots.push_back(slot);
      continue;
    }
    slots.push_back({Pass::input_gradient, slot.chunk, slot.micro_batch});
    weight_gradients.push_back({Pass::weight_gradient, slot.chunk, slot.micro_batch});
    if (std::ssize(weight_gradients) - done > stage) slots.push_back(weight_gradients[done++]);
  }
  slots.insert(slots.end(), weight_gradients.begin() + done, weight_gradients.end());
  return slots;
}

}  // namespace

const Schedule zero_bubble_schedule{
    .name = "zero-bubble", .slots = zero_bubble_slots, .in_flight = zero_bubble_in_flight};

}  // namespace trainsim
