#include "models/training/execution.hpp"

#include <numeric>
#include <tuple>

#include "models/show.hpp"

namespace trainsim {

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

std::string EngineLayout::in_words() const {
  return fmt::format("TP{}{}", tensor, expert > 1 ? fmt::format(" EP{}", expert) : "");
}

bool LayoutChoice::is_like(const LayoutChoice& other) const {
  const auto varied = [](const LayoutChoice& each) {
    const Layout& of = each.layout;
    return std::tie(of.tensor, of.context, of.pipeline, of.data, of.virtual_stages, of.expert, of.sharding,
                    of.shard_group, of.has_own_split, of.engines, each.micro_batch, each.recompute,
                    each.gradients);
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
  if (const EngineLayout& engines = layout.engines; engines.tensor > 0)
    text += fmt::format("; {} GPUs generate as {}",
                        engines.are_apart() ? show_whole(engines.own_gpus) + " more" : "the same",
                        engines.in_words());
  return text;
}

}  // namespace trainsim
