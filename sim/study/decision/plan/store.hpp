#pragma once

#include "models/plan.hpp"

namespace trainsim {

/// A piece of work, as the checkpoint store sees it.
struct StoreUser {
  const Scenario& scenario;  ///< On the whole cluster.
  int copies = 1;
  int running = 1;  ///< Copies at a time.
  bool takes_the_cluster = true;
};

/// The bandwidth at which the work costs least, between the store's price and the time that saves and loads
/// take, and room for its checkpoints and its data. What `reading` says the user gave is left alone.
StoreSize size_store(std::span<const StoreUser> users, const Reading& reading);

}  // namespace trainsim
