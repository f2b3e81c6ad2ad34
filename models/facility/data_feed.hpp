#pragma once

#include "models/deployment.hpp"

namespace trainsim {

/// How a step's samples reach the GPUs. They are fetched a step ahead, beside compute.
struct DataFeed {
  DataSource source = DataSource::storage;
  Bytes per_step{};   ///< For the whole job.
  Bytes held{};       ///< By each GPU, or each node's host, that is the source.
  Bytes room{};       ///< That it has for that.
  int sharing = 1;    ///< A run of this many ranks holds one copy, and each fetches from all of them.
  Seconds reading{};  ///< Over the host's link or from the store.

  bool operator==(const DataFeed&) const = default;
};

/// Empty if the size of a sample is not known. Tokens are too small to matter.
std::optional<DataFeed> data_feed(const Deployment& deployment, const Blocks& blocks);

/// For a step that waits for its data, and would otherwise take `unhindered`.
Warning advice_on(const DataFeed& feed, const Deployment& deployment, Seconds unhindered, Seconds waiting);

}  // namespace trainsim
