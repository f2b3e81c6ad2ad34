#include "models/scheduling/queues.hpp"

namespace trainsim::scheduling {
namespace {

class Division {
 public:
  Division(const Queues& queues, const Children& children, const Uses& uses)
      : queues_(queues),
        children_(children),
        uses_(uses),
        shares_(queues.size()),
        rounded_off_(queues.size()) {}

  std::vector<double> of(double gpus) && {
    divide(absent, gpus);
    return std::move(shares_);
  }

 private:
  double lacks(int queue) const {
    return std::min(queues_[queue].limit, uses_[queue].held + uses_[queue].pending) - shares_[queue];
  }

  void divide(int parent, double pot) {
    if (children_.of(parent).empty()) return;
    std::vector<int> siblings = children_.of(parent);
    for (const int queue : siblings) pot -= shares_[queue] = std::min(queues_[queue].quota, lacks(queue));
    std::ranges::stable_sort(siblings, std::greater(), [&](int queue) { return queues_[queue].priority; });
    for (auto first = siblings.begin(); first != siblings.end();) {
      const auto end = std::find_if(first, siblings.end(), [&](int queue) {
        return queues_[queue].priority != queues_[*first].priority;
      });
      while (pot > crumb && offer({first, end}, pot)) {
      }
      first = end;
    }
    std::ranges::stable_sort(siblings, std::greater(), [&](int queue) {
      return std::pair(queues_[queue].priority, rounded_off_[queue]);
    });
    for (const int queue : siblings) {
      const double odd = rounded_off_[queue] > 0 ? std::clamp(pot, 0.0, 1.0) : 0;
      shares_[queue] += odd;
      pot -= odd;
    }
    for (const int queue : siblings) divide(queue, shares_[queue]);
  }

  /// One round. Returns whether a queue took less than it was offered.
  bool offer(std::span<const int> equals, double& pot) {
    double weights = 0;
    for (const int queue : equals) weights += lacks(queue) > crumb ? queues_[queue].weight : 0;
    const double for_each_weight = pot / weights;
    bool is_left_over = false;
    for (const int queue : equals) {
      if (lacks(queue) <= crumb || queues_[queue].weight == 0) continue;
      const double offered = for_each_weight * queues_[queue].weight;
      const bool is_enough = lacks(queue) <= offered + crumb;
      const double taken = is_enough ? lacks(queue) : std::floor(offered + crumb);
      is_left_over = is_left_over || (is_enough && taken < offered - crumb);
      if (is_enough || offered - taken > crumb) rounded_off_[queue] = is_enough ? 0 : offered - taken;
      shares_[queue] += taken;
      pot -= taken;
    }
    return is_left_over;
  }

  const Queues& queues_;
  const Children& children_;
  const Uses& uses_;
  std::vector<double> shares_;
  std::vector<double> rounded_off_;
};

/// Appends the leaves below `parent`, each with its place. Siblings that have had equal parts of their shares
/// have the same.
void walk_fair_tree(const Queues& queues, const Children& children, const Uses& uses, int parent,
                    std::vector<std::pair<int, int>>& leaves) {
  std::vector<int> siblings = children.of(parent);
  if (siblings.empty()) leaves.emplace_back(parent, leaves.size());
  const auto had = [&](int queue) {
    return queues[queue].weight > 0 ? uses[queue].past / queues[queue].weight : unlimited;
  };
  std::ranges::stable_sort(siblings, {}, had);
  for (const int queue : siblings) {
    walk_fair_tree(queues, children, uses, queue, leaves);
    if (leaves.size() < 2 || leaves.back().first != queue) continue;
    const auto [before, place] = leaves[leaves.size() - 2];
    if (queues[before].parent == parent && had(before) == had(queue)) leaves.back().second = place;
  }
}

}  // namespace

Children::Children(const Queues& queues) : lists_(queues.size() + 1) {
  for (int queue = 0; queue < std::ssize(queues); ++queue)
    lists_[queues[queue].parent - absent].push_back(queue);
}

int queue_in_the_way(const Queues& queues, const Uses& uses, int queue, double gpus, bool fixed) {
  while (queue != absent && uses[queue].held + gpus <= queues[queue].limit + crumb &&
         (!fixed || uses[queue].fixed + gpus <= queues[queue].quota + crumb))
    queue = queues[queue].parent;
  return queue;
}

std::vector<double> fair_shares(const Queues& queues, const Children& children, const Uses& uses,
                                double gpus) {
  return Division(queues, children, uses).of(gpus);
}

std::vector<double> attainable_shares(const Queues& queues, const Children& children, const Uses& uses,
                                      double gpus) {
  std::vector<double> shares = fair_shares(queues, children, uses, gpus);
  for (std::vector<int> parents{absent}; !parents.empty();) {
    const int parent = parents.back();
    parents.pop_back();
    const double pot = parent == absent ? gpus : shares[parent];
    double promised = 0;
    for (const int queue : children.of(parent)) promised += shares[queue];
    for (const int queue : children.of(parent)) {
      if (promised > pot) shares[queue] *= pot / promised;
      parents.push_back(queue);
    }
  }
  return shares;
}

std::vector<double> fair_tree_factors(const Queues& queues, const Children& children, const Uses& uses) {
  std::vector<std::pair<int, int>> leaves;
  walk_fair_tree(queues, children, uses, absent, leaves);
  std::vector<double> factors(queues.size());
  for (const auto& [queue, place] : leaves) factors[queue] = 1 - 1.0 * place / std::ssize(leaves);
  return factors;
}

}  // namespace trainsim::scheduling
