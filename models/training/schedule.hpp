#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "models/names.hpp"

namespace trainsim {

/// A backward pass is whole, or split into its input gradient and its weight gradient.
enum class Pass : std::uint8_t { forward, backward, input_gradient, weight_gradient };
template <>
inline constexpr auto names_of<Pass> = spelled("forward", "backward", "input gradient", "weight gradient");

/// The model is cut into stages x virtual_stages chunks, numbered from the embedding.
struct PipelineShape {
  int stages = 1;
  int virtual_stages = 1;
  int micro_batches = 1;

  int chunks() const { return stages * virtual_stages; }
};

struct Slot {
  Pass pass;
  int chunk;
  int micro_batch;
};

/// Chunks dealt to the stages in turn.
std::vector<int> round_robin_chunks(const PipelineShape& shape, int stage);
inline int round_robin_stage(const PipelineShape& shape, int chunk, int /*micro_batch*/) {
  return chunk % shape.stages;
}

struct Schedule {
  std::string_view name;
  /// Whether it runs one micro-batch's all-to-all beside another's compute, whatever the software.
  bool overlaps_experts = false;
  /// Empty if it can run this shape.
  std::string_view (*unmet_need)(const PipelineShape&) = [](const PipelineShape&) {
    return std::string_view();
  };
  std::vector<int> (*chunks_of)(const PipelineShape&, int stage) = round_robin_chunks;
  int (*stage_of)(const PipelineShape&, int chunk, int micro_batch) = round_robin_stage;
  /// What a stage does, in order.
  std::vector<Slot> (*slots)(const PipelineShape&, int stage);
  /// The most forward passes whose activations a stage holds at once.
  int (*in_flight)(const PipelineShape&, int stage);
  /// No backward pass starts before the last forward pass, so logits pile up and gradients stay whole.
  bool runs_forwards_first = false;
  /// Each stage waits for the first micro-batch to reach it, and the first for the last to come back.
  bool fills_and_drains = false;
  /// Without virtual stages, it has nothing to run while a message travels.
  bool blocks_unless_interleaved = false;
};

/// The first is the default.
std::span<const Schedule> schedules();

/// Layers in each chunk. The embedding and the loss each take a layer's slot when that makes them divide;
/// otherwise the chunks nearest the ends get the fewest. Each of the `more_losses` takes a slot of the last.
std::vector<int> split_layers(int layers, int chunks, int more_losses = 0);

}  // namespace trainsim
