#pragma once

#include <boost/container/small_vector.hpp>
#include <vector>

#include "models/fabric/fabric.hpp"

namespace trainsim {

/// The GPUs of a communicator, in rank order.
using Group = std::vector<int>;

/// A collective drives at most this many NICs of one domain. An assumption that matches both published
/// multi-rack NVL72 all-reduces, and changes nothing for 8-GPU nodes.
inline constexpr int most_rails = 8;

/// All that NCCL knows of a group when it chooses an algorithm.
struct GroupShape {
  int ranks = 1;
  int domains = 1;
  int per_domain = 1;   ///< In the fullest domain.
  int rails = 1;        ///< NICs in use in the domain that has the fewest.
  bool is_even = true;  ///< Every domain has as many ranks, and uses the same rails.

  int sites = 1;

  bool crosses_network() const { return domains > 1; }
  /// Of its part at one site.
  GroupShape at_a_site() const {
    return {ceil_div(ranks, sites), ceil_div(domains, sites), per_domain, rails, is_even};
  }
};

/// A group as NCCL lays it out.
struct GroupLayout {
  /// Most groups are the two ends of a message, and a large job has millions.
  using Domain = boost::container::small_vector<int, 2>;

  Group gpus;
  GroupShape shape;
  /// In order of first appearance. Each starts with its `shape.rails` heads: GPUs with different NICs.
  std::vector<Domain> domains;
  std::vector<GroupLayout> sites;  ///< Its part at each, if there are several.

  GroupLayout(const Fabric& fabric, Group group);
};

/// The shape that sets the pace for groups that run side by side.
GroupShape slowest_shape(const std::vector<GroupLayout>& groups);

}  // namespace trainsim
