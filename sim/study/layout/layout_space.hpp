#pragma once

#include <map>

#include "models/scenario.hpp"
#include "models/training/framework.hpp"
#include "models/training/memory.hpp"

namespace trainsim {

struct SearchRequest : Deployment {
  OpenChoices open;
  /// That must be able to run all of it. Without one, the profile's framework judges only what is open.
  std::optional<Framework> framework{};
  double spare_memory = memory_margin;  ///< The share of a GPU's memory that a layout must leave.
  double batch_slack = 0;               ///< The share by which the batch may move, to use more GPUs.

  SearchRequest(const Scenario& scenario, const Phase& phase)
      : Deployment(scenario.deploy(phase.job)), open(phase.open) {}
  Deployment with(const LayoutChoice& choice) const {
    Deployment chosen = *this;
    chosen.job.adopt(choice);
    return chosen;
  }
  std::optional<Framework> runs_on() const {
    return framework || !job.is_transformer() ? framework : job.training.software.framework;
  }
  bool is_open(std::string_view key) const;
  bool is_refused(const Job& tried) const;
  Bytes usable_memory() const { return platform->gpu.memory * (1 - spare_memory); }
  /// What makes a step of another batch comparable with one of the batch that was given.
  double per_given_batch(int batch) const { return 1.0 * job.training.global_batch / batch; }
};

/// The layouts that a request leaves open, one choice after another. Each list is for a job with the choices
/// before it.
class LayoutSpace {
 public:
  explicit LayoutSpace(const SearchRequest& request) : request_(request) {}

  /// Tensor, context, pipeline and data, with their batch. The most GPUs come first.
  std::vector<LayoutChoice> degrees();
  std::vector<int> expert_degrees(const Job& job);
  std::vector<int> micro_batches(const Job& job) const;
  std::vector<Sharding> shardings(const Job& job) const;
  std::vector<int> interleavings(const Job& job) const;

  bool is_usual(const Layout& layout) const;
  /// How much faster than one that is like measured practice a layout must be, to be preferred.
  double handicap(const Job& job) const;

 private:
  int batch_for(int data) const;
  int room_for(int group);
  void add_fullest(std::vector<int>& replicas, int in_a_stage, int pipeline);

  const SearchRequest& request_;
  const Job& given_ = request_.job;
  const Fabric& fabric_ = request_.platform->fabric;
  Cuts cuts_ = given_.work().cuts();
  int room_ = request_.usable_gpus();
  int domain_ = fabric_.largest_domain();

  std::map<int, int> rooms_;
};

}  // namespace trainsim
