#pragma once

#include "models/cluster.hpp"
#include "sim/formats/cluster/queue_list.hpp"

namespace trainsim {

struct History {
  std::vector<JobRequest> jobs;
  bool has_dates = false;     ///< Its times then count from 1970.
  bool counts_epoch = false;  ///< They do, and are written as numbers.
  std::string summary;        ///< What was read, and what was skipped.
};

/// `usual` and `usual_queue` stand in for what a row leaves out.
History read_history(std::string_view text, const std::string& file, const JobRequest& usual,
                     const std::string& usual_queue, QueueList& queues);

}  // namespace trainsim
