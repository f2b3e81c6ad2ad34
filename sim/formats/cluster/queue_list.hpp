#pragma once

#include <set>

#include "models/scheduling/queues.hpp"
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

}  // namespace trainsim
