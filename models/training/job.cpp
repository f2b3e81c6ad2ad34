#include "models/training/job.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "models/show.hpp"

namespace trainsim {
namespace {

using std::to_string;
using Problem = std::optional<LayoutProblem>;

Problem problem_in_layout(std::string key, std::string message) {
  return LayoutProblem{"parallelism", std::move(key), std::move(message)};
}

Problem unless_divides(const std::string& key, int ways, int total, const std::string& what) {
  if (total % ways == 0) return std::nullopt;
  return problem_in_layout(key, to_string(ways) + " does not divide " + what + " (" + to_string(total) +
                                    "). " + nearest_divisors(total, ways));
}

Problem check_batch(const Job& job) {
  const std::int64_t round = std::int64_t{job.layout.data} * job.training.micro_batch;
  if (job.training.global_batch % round != 0) {
    const std::string each =
        job.training.micro_batch > 1 ? " in micro-batches of " + to_string(job.training.micro_batch) : "";
    return LayoutProblem{"training", "global_batch",
                         to_string(job.training.global_batch) + " does not divide among " +
                             to_string(job.layout.data) + " data-parallel replicas" + each + ". " +
                             nearest_multiples(job.training.global_batch, round)};
  }
  if (1.0 * job.micro_batches() * job.model.depth() > most_passes) {
    return LayoutProblem{"training", "global_batch",
                         to_string(job.micro_batches()) +
                             " micro-batches a step, times the layers, is past the limit of " +
                             to_string(static_cast<int>(most_passes)) + ". Lower it, or raise micro_batch."};
  }
  return job.layout.shard_group > 0 ? unless_divides("shard_group", job.layout.shard_group, job.layout.data,
                                                     "the data-parallel replicas")
                                    : std::nullopt;
}

Problem check_measured(const Job& job) {
  const Layout& layout = job.layout;
  for (const auto& [key, degree] :
       {std::pair{"tensor", layout.tensor}, {"context", layout.context}, {"pipeline", layout.pipeline}}) {
    if (degree > 1)
      return problem_in_layout(key, "a model given by time_per_sample is data-parallel only. Set it to 1.");
  }
  return std::nullopt;
}

Problem check_heads(const Layout& layout, const Heads& heads) {
  if (auto problem = unless_divides("tensor", layout.tensor, heads.heads, "the attention heads"))
    return problem;
  if (layout.tensor % heads.kv_heads != 0) {
    if (auto problem = unless_divides("tensor", layout.tensor, heads.kv_heads, "the key-value heads"))
      return problem;
  }
  if (layout.context_method != ContextMethod::all_to_all) return std::nullopt;
  return unless_divides("context", layout.context, heads.heads / layout.tensor,
                        "the heads on a tensor-parallel rank, as all-to-all needs");
}

/// A recurrence is split by its heads, for context parallelism too.
Problem check_recurrence(const Layout& layout, int heads, const std::string& what) {
  if (auto problem = unless_divides("tensor", layout.tensor, heads, what)) return problem;
  return unless_divides("context", layout.context, heads / layout.tensor,
                        what + " on a tensor-parallel rank");
}

Problem check_attention(const Job& job) {
  const Model& model = job.model;
  const Layout& layout = job.layout;
  Problem problem;
  if (model.has(Sublayer::attention)) problem = check_heads(layout, model);
  if (!problem && model.has(Sublayer::window)) problem = check_heads(layout, *model.sliding_window);
  if (!problem && model.has(Sublayer::linear_attention))
    problem = check_recurrence(layout, model.linear_attention->value_heads, "linear attention's value heads");
  if (!problem && model.has(Sublayer::state_space))
    problem = check_recurrence(layout, model.state_space->parts(), "the state-space heads");
  return problem
             ? problem
             : unless_divides("context", layout.context, job.training.sequence_length, "the sequence length");
}

Problem check_experts(const Job& job) {
  const Layout& layout = job.layout;
  if (!job.model.has(Sublayer::experts)) {
    if (layout.expert * layout.expert_tensor == 1) return std::nullopt;
    return problem_in_layout(layout.expert > 1 ? "expert" : "expert_tensor",
                             "the model has no experts. Set it to 1.");
  }
  if (auto problem = unless_divides("expert", layout.expert, job.model.moe->experts, "the experts"))
    return problem;
  if (auto problem =
          unless_divides("expert", layout.expert, layout.stage_gpus(), "the GPUs of a pipeline stage"))
    return problem;
  return unless_divides("expert_tensor", layout.expert_tensor, layout.stage_gpus() / layout.expert,
                        "a pipeline stage's GPUs over `expert`");
}

Problem check_pipeline(const Job& job) {
  const Layout& layout = job.layout;
  if (layout.virtual_stages > 1 && layout.pipeline == 1) {
    return problem_in_layout("virtual_stages",
                             "interleaving needs a pipeline. Set it to 1, or raise pipeline.");
  }
  if (1.0 * layout.pipeline * layout.virtual_stages > job.model.depth() + 2) {
    return problem_in_layout(layout.virtual_stages > 1 ? "virtual_stages" : "pipeline",
                             "pipeline x virtual_stages is more than the " + to_string(job.model.depth()) +
                                 " layers, the embedding and the loss can fill. Keep it to " +
                                 to_string(job.model.depth() + 2) + ".");
  }
  const std::string_view need = layout.schedule->unmet_need(job.pipeline_shape());
  if (need.empty()) return std::nullopt;
  return problem_in_layout("schedule", std::string(layout.schedule->name) + " needs " + std::string(need) +
                                           ". Change that, or use 1f1b.");
}

}  // namespace

int Layout::stride(Axis axis) const {
  int stride = 1;
  for (const Axis inner : order) {
    if (inner == axis) break;
    stride *= degree(inner);
  }
  return stride;
}

int Layout::shards(bool of_experts) const {
  if (sharding == Sharding::none) return 1;
  return shard_group == 0 ? copies(of_experts) : std::gcd(copies(of_experts), shard_group * context);
}

std::string Layout::order_in_words() const {
  return fmt::format("{}-{}-{}-{}", name_of(order[0]), name_of(order[1]), name_of(order[2]),
                     name_of(order[3]));
}

bool LayoutChoice::is_like(const LayoutChoice& other) const {
  const auto varied = [](const LayoutChoice& each) {
    const Layout& of = each.layout;
    return std::tie(of.tensor, of.context, of.pipeline, of.data, of.virtual_stages, of.expert, of.sharding,
                    of.shard_group, each.micro_batch, each.recompute);
  };
  return varied(*this) == varied(other);
}

std::string LayoutChoice::in_words() const {
  std::string text;
  for (const auto& [label, degree] : {std::pair{"TP", layout.tensor},
                                      {"CP", layout.context},
                                      {"PP", layout.pipeline},
                                      {"VP", layout.virtual_stages},
                                      {"EP", layout.expert}}) {
    if (degree > 1) text += fmt::format("{}{} ", label, degree);
  }
  text += fmt::format("DP{}, {}", layout.data,
                      layout.sharding == Sharding::none ? "unsharded" : name_of(layout.sharding));
  if (micro_batch > 1) text += fmt::format(", micro-batch {}", micro_batch);
  if (recompute != Recompute()) text += fmt::format(", {} recompute", recompute.in_words());
  return text;
}

double Job::trained_parameters() const {
  return training.lora_rank > 0 ? lora_parameters(model, training.lora_rank) : total_parameters(model);
}

std::optional<LayoutProblem> find_layout_problem(const Job& job) {
  for (const auto check :
       {job.model.measured ? check_measured : check_attention, check_experts, check_batch, check_pipeline}) {
    if (auto problem = check(job)) return problem;
  }
  return std::nullopt;
}

}  // namespace trainsim
