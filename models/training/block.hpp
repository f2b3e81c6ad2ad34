#pragma once

#include <span>

#include "models/training/stream.hpp"

namespace trainsim {

/// Weights on one GPU, before data-parallel sharding.
struct Weights {
  double dense = 0;
  double expert = 0;

  double of(bool experts) const { return experts ? expert : dense; }
  double total() const { return dense + expert; }
  double shard(const Layout& layout) const {
    return dense / layout.shards(false) + expert / layout.shards(true);
  }
  void add(const Weights& more, double times = 1) {
    dense += more.dense * times;
    expert += more.expert * times;
  }
};

/// The embedding, a layer or the loss: what one micro-batch asks of one GPU.
struct Block {
  enum class Place { embedding, layer, prediction, loss };
  Place place = Place::layer;
  PerEnum<Pass, Stream> alone;
  /// With its expert traffic beside the opposite pass of another micro-batch.
  PerEnum<Pass, Stream> paired;
  Weights held;
  Weights trained;
  Seconds busy;             ///< Its kernels, forward and back.
  Weights orthogonalising;  ///< Muon's FLOPs in a step, which are sharded as the weights are.
  Bytes saved;              ///< Activations kept for the backward pass.
  Bytes offloaded;          ///< Activations that the host keeps in their place.
  Bytes scratch;            ///< More that live only while this block runs.

  bool is_layer() const { return place == Place::layer || place == Place::prediction; }
  const Stream& stream(Pass pass, bool is_paired) const {
    return is_paired && !paired[pass].empty() ? paired[pass] : alone[pass];
  }
};

/// Blocks that follow each other, by their kind.
using Chunk = std::span<const int>;

/// A model as blocks. Layers that are alike share one kind.
struct Blocks {
  std::vector<Block> kinds;
  std::vector<int> order;
  std::vector<Transfer> transfers;
  Bytes boundary{};              ///< What a stage sends the next for one micro-batch, from each GPU.
  bool ties_embeddings = false;  ///< The loss uses the embedding's weights.

  const Block& last() const { return kinds[order.back()]; }
  Transfer message() const { return {Role::pipeline, {Op::send, boundary}}; }
  std::vector<Chunk> cut(const Execution& execution) const;
};

}  // namespace trainsim
