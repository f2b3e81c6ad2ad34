#include <algorithm>
#include <deque>

#include "models/training/schedules/schedules.hpp"

// DualPipe (arXiv 2412.19437): half of the micro-batches enter at each end, so a stage holds two chunks.
namespace trainsim {
namespace {

std::string_view dualpipe_need(const PipelineShape& shape) {
  if (shape.virtual_stages > 1) return "virtual_stages: 1";
  if (shape.stages % 2 != 0) return "an even number of pipeline stages";
  if (shape.micro_batches % 2 != 0 || shape.micro_batches < 2 * shape.stages)
    return "an even number of micro-batches, at least twice the pipeline stages";
  return {};
}

std::vector<int> dualpipe_chunks(const PipelineShape& shape, int stage) {
  const int mirror = shape.stages - 1 - stage;
  return {std::min(stage, mirror), std::max(stage, mirror)};
}

int dualpipe_stage(const PipelineShape& shape, int chunk, int micro_batch) {
  return micro_batch < shape.micro_batches / 2 ? chunk : shape.stages - 1 - chunk;
}

int dualpipe_in_flight(const PipelineShape& shape, int /*stage*/) { return shape.stages + 1; }

/// The micro-batches that pass a stage in one direction.
struct Feed {
  int chunk;
  int next_forward;
  int next_backward = next_forward;
};

std::vector<Slot> dualpipe_slots(const PipelineShape& shape, int stage) {
  const int half = shape.micro_batches / 2;
  const int depth = std::min(stage, shape.stages - 1 - stage);
  const int to_middle = shape.stages / 2 - depth - 1;
  Feed early{depth, stage == depth ? 0 : half};
  Feed late{shape.stages - 1 - depth, stage == depth ? half : 0};

  std::vector<Slot> slots;
  std::deque<Slot> put_off;
  const auto forward = [&](Feed& feed) { slots.push_back({Pass::forward, feed.chunk, feed.next_forward++}); };
  const auto backward = [&](Feed& feed, bool split) {
    if (split) put_off.push_back({Pass::weight_gradient, feed.chunk, feed.next_backward});
    slots.push_back({split ? Pass::input_gradient : Pass::backward, feed.chunk, feed.next_backward++});
  };
  const auto catch_up = [&] {
    slots.push_back(put_off.front());
    put_off.pop_front();
  };

  for (int turn = 0; turn < 2 * to_middle; ++turn) forward(early);
  for (int turn = 0; turn <= depth; ++turn) {
    forward(early);
    forward(late);
  }
  for (int turn = 0; turn < to_middle; ++turn) {
    backward(late, true);
    catch_up();
    forward(late);
  }
  while (early.next_forward % half != 0) {
    forward(early);
    backward(late, false);
    forward(late);
    backward(early, false);
  }
  for (int turn = 0; turn < to_middle; ++turn) {
    backward(late, false);
    forward(late);
    backward(early, false);
  }
  for (int turn = 0; turn < 2 * (depth + 1); ++turn) backward(turn % 2 == 0 ? late : early, turn > depth);
  for (int turn = 0; turn < to_middle; ++turn) {
    catch_up();
    backward(early, true);
  }
  while (!put_off.empty()) catch_up();
  return slots;
}

}  // namespace

const Schedule dualpipe_schedule{"dualpipe",     true,           dualpipe_need,     dualpipe_chunks,
                                 dualpipe_stage, dualpipe_slots, dualpipe_in_flight};

}  // namespace trainsim
