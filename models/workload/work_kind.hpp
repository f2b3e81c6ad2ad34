#pragma once

#include <optional>

#include "models/architecture/counts.hpp"
#include "models/remarks.hpp"
#include "models/training/block.hpp"

namespace trainsim {

struct StepGraph;

/// Why a job cannot run: the key to change, and how.
struct JobProblem {
  std::string section;
  std::string key;
  std::string message;
  Nearest nearest{};
  Cures cures{};  ///< Besides the nearest values.
};

/// For a degree of the layout, `key`.
inline std::optional<JobProblem> unless_divides(const char* key, int ways, int total, std::string_view what) {
  if (total % ways == 0) return std::nullopt;
  const Nearest nearest = nearest_divisors(total, ways);
  return JobProblem{"parallelism", key,
                    fmt::format("{} does not divide {} ({}). {}", ways, what, total, nearest.text()),
                    nearest};
}

struct ParameterCounts {
  double total = 0;
  double active = 0;  ///< For one token or sample.
  double trained = 0;
};

/// Along what some work can be divided among GPUs, besides its samples.
struct Cuts {
  int layers = 1;
  int prediction_layers = 0;
  int width = 0;  ///< Which tensor parallelism divides. With 0, a GPU runs whole samples through every layer.
  int experts = 0;

  int depth() const { return layers + prediction_layers; }
  bool is_data_parallel_only() const { return width == 0; }
};

/// These matrices alone, at the best rate that any kernel reaches.
Seconds least_time_for(Flops matrices, const Training& training, const Gpu& gpu);

/// The questions that every kind of work answers. These answers are those of work of which nothing is known.
struct WorkKind {
  std::string name;

  virtual ~WorkKind() = default;

  /// Whether it is made of blocks, so that trainsim lays it out and knows its memory and its checkpoint.
  virtual bool has_blocks() const { return false; }
  /// They depend on the layout's tensor, context and expert degrees and its sharding, but not on its
  /// pipeline.
  virtual Blocks blocks(const Execution& /*execution*/, const Gpu& /*gpu*/, int /*gpus_per_domain*/) const {
    return {};
  }
  /// Operations that are replayed, in place of blocks.
  virtual const StepGraph* graph() const { return nullptr; }
  bool has_operations() const { return has_blocks() || graph() != nullptr; }

  virtual ParameterCounts parameters(const Training& /*training*/) const { return {}; }
  virtual std::optional<TokenFlops> flops(const Training& /*training*/) const { return std::nullopt; }
  virtual Cuts cuts() const { return {}; }
  /// Whether a sample is a sequence of tokens.
  virtual bool has_tokens() const { return true; }
  /// Whether its times were measured on a GPU, and so include the software's overheads and recomputation.
  virtual bool is_measured() const { return false; }
  /// The key under `training` that gives the samples of an optimizer step.
  virtual const char* batch_key() const { return "global_batch"; }
  /// What its shape tells of its data.
  virtual DataSet data() const { return {}; }
  /// Whether a sample needs data from all over the set, so that no GPU can keep to a shard of it.
  virtual bool reads_anywhere() const { return false; }
  /// Which measured runs its error is judged from. Empty if none is like it.
  virtual std::string_view family() const { return {}; }
  /// The least that one GPU could take over an optimizer step's samples.
  virtual Seconds least_time(const Training& /*training*/, const Gpu& /*gpu*/) const { return {}; }

  virtual std::optional<JobProblem> check_training(const Training& /*training*/) const {
    return std::nullopt;
  }
  virtual std::optional<JobProblem> check_layout(const Execution& /*execution*/) const {
    return std::nullopt;
  }
  /// What a simulated step of it leaves out.
  virtual std::optional<Warning> caveat() const { return std::nullopt; }
};

}  // namespace trainsim
