#pragma once

#include "models/workload/workload.hpp"

namespace trainsim {

struct Job : Execution {
  Workload workload;

  const WorkKind& work() const {
    return std::visit([](const WorkKind& kind) -> const WorkKind& { return kind; }, workload);
  }
  bool is_transformer() const { return dynamic_cast<const Transformer*>(&work()) != nullptr; }
  /// Only of a transformer.
  const Model& model() const { return dynamic_cast<const Transformer&>(work()).model; }
  /// Null for other work.
  const Reinforcement* reinforcement() const { return std::get_if<Reinforcement>(&workload); }
  /// Responses of uneven length are padded to suit any number of parts.
  bool cuts_sequences_into(int parts) const {
    return reinforcement() != nullptr || training.sequence_length % parts == 0;
  }
  ParameterCounts parameters() const { return work().parameters(training); }
  Blocks blocks(const Gpu& gpu, int gpus_per_domain) const {
    return work().blocks(*this, gpu, gpus_per_domain);
  }
};

std::optional<JobProblem> find_layout_problem(const Job& job);

}  // namespace trainsim
