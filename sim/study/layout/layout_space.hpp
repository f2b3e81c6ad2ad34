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
  std::vector<Layout> among{};  ///< If there are any, the only tensor, context, pipeline and expert degrees.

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
  /// Why the framework cannot run it.
  std::optional<Obstacle> refusal_of(const Job& tried) const;
  bool is_refused(const Job& tried) const { return refusal_of(tried).has_value(); }
  Bytes usable_memory() const { return platform->gpu.memory * (1 - spare_memory); }
  /// What makes a step of another batch comparable with one of the batch that was given.
  double per_given_batch(int batch) const { return 1.0 * job.training.global_batch / batch; }
};

/// Whether a replica is cut in the same way in both.
bool cuts_alike(const Layout& first, const Layout& second);

/// The layouts that a request leaves open, one choice after another. Each list is for a job with the choices
/// before it.
class LayoutSpace {
 public:
  explicit LayoutSpace(const SearchRequest& request) : request_(request) {}

  /// Tensor, context, pipeline and data, with their batch. The most GPUs come first.
  std::vector<LayoutChoice> degrees();
  std::vector<int> expert_degrees(const Job& job) const;
  std::vector<int> micro_batches(const Job& job) const;
  std::vector<Sharding> shardings(const Job& job) const;
  std::vector<int> interleavings(const Job& job) const;

  bool is_usual(const Layout& layout) const;
  /// How much faster than one that is like measured practice a layout must be, to be preferred.
  double handicap(const Job& job) const;

 private:
  /// Whether the batch may move to suit the replicas. Their number then depends on the expert degree.
  bool fills_the_room() const { return request_.batch_slack > 0 && request_.open.degree[Axis::data]; }
  bool is_among_those_asked_for(const Layout& layout) const;
  bool is_needlessly_thin(const Layout& layout) const;
  int room_for(int group);
  void add_replicas(std::vector<LayoutChoice>& found, LayoutChoice choice);
  void add_fullest(std::vector<LayoutChoice>& found, LayoutChoice choice);
  void add_dividing(std::vector<LayoutChoice>& found, LayoutChoice choice) const;

  const SearchRequest& request_;
  const Job& given_ = request_.job;
  const Fabric& fabric_ = request_.platform->fabric;
  Cuts cuts_ = given_.work().cuts();
  int room_ = request_.usable_gpus();
  int domain_ = fabric_.largest_domain();

  std::vector<int> dividing_;  ///< The numbers of replicas that divide the given batch.
  std::map<int, int> rooms_;
};

}  // namespace trainsim
