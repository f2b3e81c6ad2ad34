#pragma once

#include <memory>

#include "models/workload/work_kind.hpp"

namespace trainsim {

/// A step as it was recorded on every rank.
struct Trace : WorkKind {
  std::string prefix;  ///< Of its files' names.
  std::shared_ptr<const StepGraph> recorded;

  const StepGraph* graph() const override { return recorded.get(); }
};

}  // namespace trainsim
