#pragma once

#include <set>

#include "models/cluster.hpp"
#include "models/scheduling/queues.hpp"
#include "sim/formats/platform/platform.hpp"
#include "sim/formats/yaml/section.hpp"
#include "sim/text/text.hpp"

namespace trainsim {

/// The queues that a file declares. If it declares none, there is one for each name that a job gives.
class QueueList {
 public:
  QueueList(Section declared, scheduling::Queues& queues);

  bool is_declared() const { return is_declared_; }
  bool has(std::string_view name) const { return numbers_.contains(canonical(name)); }
  /// Of a queue that can hold jobs; the default one for no name. Throws BadValue.
  int number_for(std::string_view name);

 private:
  scheduling::Queues& queues_;
  bool is_declared_;
  std::map<std::string, int> numbers_;
  std::set<int> parents_;
};

struct History {
  std::vector<JobRequest> jobs;
  bool has_dates = false;     ///< Its times then count from 1970.
  bool counts_epoch = false;  ///< They do, and are written as numbers.
  std::string summary;        ///< What was read, and what was skipped.
};

/// `usual` and `usual_queue` stand in for what a row leaves out.
History read_history(std::string_view text, const std::string& file, const JobRequest& usual,
                     const std::string& usual_queue, QueueList& queues);

LoadedCluster read_cluster(const Tree& tree, const StockLoader& load_stock);

}  // namespace trainsim
