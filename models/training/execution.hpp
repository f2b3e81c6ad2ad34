#pragma once

#include <array>
#include <optional>

#include "models/fabric/placement.hpp"
#include "models/hardware/gpu.hpp"
#include "models/training/recompute.hpp"
#include "models/training/schedule.hpp"
#include "models/training/software.hpp"

namespace trainsim {

enum class ExpertRouting { learned, balanced, padded };
template <>
inline constexpr auto names_of<ExpertRouting> = spelled("learned", "balanced", "padded");

enum class Optimizer { adam, adam_bf16, muon };
template <>
inline constexpr auto names_of<Optimizer> = spelled("adam", "adam-bf16", "muon");

enum class Offload { optimizer, weights, activations };
template <>
inline constexpr auto names_of<Offload> = spelled("optimizer", "weights", "activations");

enum class ContextMethod { ring, all_gather, all_to_all };
template <>
inline constexpr auto names_of<ContextMethod> = spelled("ring", "all-gather", "all-to-all");

enum class Axis { tensor, context, data, pipeline };
template <>
inline constexpr auto names_of<Axis> = spelled("tp", "cp", "dp", "pp");

enum class AcrossSites { data, pipeline };
template <>
inline constexpr auto names_of<AcrossSites> = spelled("data", "pipeline");

enum class DataSource { gpu, host, storage };
template <>
inline constexpr auto names_of<DataSource> = spelled("gpu", "host", "storage");

/// What is known of the training data.
struct DataSet {
  std::optional<Bytes> sample{};
  std::optional<Bytes> size{};
  std::optional<DataSource> source{};
};

struct Training {
  int sequence_length = 1;
  int global_batch = 1;
  int micro_batch = 1;
  Precision precision = Precision::bf16;
  Recompute recompute;
  Optimizer optimizer = Optimizer::adam;
  PerEnum<Offload, bool> offload;
  ExpertRouting expert_routing = ExpertRouting::learned;
  double expert_imbalance = 1;
  int lora_rank = 0;  ///< 0 trains every weight.
  int image_tokens = 0;
  DataSet data;
  int updates = 1;  ///< Optimizer steps in a step, each of `global_batch`.
  /// Where lengths differ: the sequence around the mean token, over the mean sequence.
  double length_bias = 1;
  Software software;

  double samples_per_step() const { return 1.0 * updates * global_batch; }
  double attended_length() const { return sequence_length * length_bias; }
};

/// A row of the table of schedules. Unlike a pointer, it can be stored.
class ScheduleName {
 public:
  ScheduleName() = default;
  explicit ScheduleName(const Schedule* row) : index_(static_cast<int>(row - schedules().data())) {}
  const Schedule& operator*() const { return schedules()[index_]; }
  const Schedule* operator->() const { return &**this; }

 private:
  int index_ = 0;
};

/// How the engines that generate responses are laid out.
struct EngineLayout {
  int own_gpus = 0;  ///< 0 if they share the trainer's.
  int tensor = 0;    ///< 0 if the work has no engines.
  int expert = 1;

  /// Of one engine. Where experts reach further than `tensor`, attention is data-parallel.
  int size() const { return std::max(tensor, expert); }
  bool are_apart() const { return own_gpus > 0; }
  /// "TP2 EP8"
  std::string in_words() const;
  bool operator==(const EngineLayout&) const = default;
};

struct Layout {
  int tensor = 1;
  int context = 1;
  int pipeline = 1;
  int data = 1;
  int virtual_stages = 1;
  int expert = 1;
  int expert_tensor = 1;
  int shard_group = 0;  ///< 0 for all data-parallel ranks.
  ContextMethod context_method = ContextMethod::ring;
  Sharding sharding = Sharding::zero1;
  ScheduleName schedule{};
  std::array<Axis, 4> order{Axis::tensor, Axis::context, Axis::data, Axis::pipeline};
  Placement placement = Placement::packed;
  AcrossSites across_sites = AcrossSites::data;
  bool has_own_split = false;  ///< It uses the `stage_layers` that were given.
  EngineLayout engines{};

  int degree(Axis axis) const { return std::array{tensor, context, data, pipeline}[static_cast<int>(axis)]; }
  /// How far apart neighbours along an axis are in rank order.
  int stride(Axis axis) const;
  int replica_gpus() const { return tensor * context * pipeline; }
  int gpus() const { return replica_gpus() * data; }
  int gpus_with_engines() const { return gpus() + engines.own_gpus; }
  int generating_gpus() const { return engines.are_apart() ? engines.own_gpus : gpus(); }
  int stage_gpus() const { return tensor * context * data; }

  /// Ranks that hold the same weights, and how many of them split the optimizer's state.
  int copies(bool of_experts) const {
    return of_experts ? stage_gpus() / (expert * expert_tensor) : context * data;
  }
  int shards(bool of_experts) const;
  /// "tp-cp-dp-pp"
  std::string order_in_words() const;
};

/// What a search decides.
struct LayoutChoice {
  Layout layout;
  int micro_batch = 1;
  Recompute recompute{};
  int global_batch = 1;
  std::optional<GradientPrecision> gradients{};

  /// Leaves out what a search does not vary: the schedule, the order and the placement.
  bool is_like(const LayoutChoice& other) const;
  /// "TP8 PP16 VP8 DP128, zero1"
  std::string in_words() const;
};

/// How some work is run, whatever it is.
struct Execution {
  Training training;
  Layout layout;
  std::vector<int> stage_layers{};  ///< Of each chunk.

  int micro_batches() const { return training.global_batch / (layout.data * training.micro_batch); }
  PipelineShape pipeline_shape() const { return {layout.pipeline, layout.virtual_stages, micro_batches()}; }
  /// The layers of each chunk.
  std::vector<int> split(int layers, int predictions) const {
    return layout.has_own_split ? stage_layers : split_layers(layers, pipeline_shape().chunks(), predictions);
  }
  double tokens_per_step() const { return training.samples_per_step() * training.sequence_length; }
  /// Whether one micro-batch's expert traffic runs beside another's kernels.
  bool pairs_passes() const {
    return layout.expert > 1 && micro_batches() > 1 &&
           (training.software.expert_overlap || layout.schedule->overlaps_experts);
  }
  bool overlaps_sends() const {
    return training.software.pipeline_overlap &&
           (layout.virtual_stages > 1 || !layout.schedule->blocks_unless_interleaved);
  }
  bool host_waits_for_sends() const {
    return layout.pipeline > 1 && !overlaps_sends() && !training.software.captures_step();
  }
  LayoutChoice choice() const {
    return {layout, training.micro_batch, training.recompute, training.global_batch,
            training.software.gradient_precision};
  }
  void adopt(const LayoutChoice& chosen) {
    layout = chosen.layout;
    training.micro_batch = chosen.micro_batch;
    training.recompute = chosen.recompute;
    training.global_batch = chosen.global_batch;
    training.software.gradient_precision = chosen.gradients.value_or(training.software.gradient_precision);
  }
};

}  // namespace trainsim
