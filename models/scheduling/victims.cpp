#include "models/scheduling/victims.hpp"

namespace trainsim::scheduling {
namespace {

class VictimSearch {
 public:
  VictimSearch(Cycle& cycle, const Pending& job, const std::function<bool(const Victims&)>& allows)
      : cycle_(cycle),
        job_(job),
        whole_(cycle.kind(job.kind).ask),
        allows_(allows),
        cleared_(cycle.floor),
        floor_(cycle.floor) {}

  /// A gang is solved for one part, then for two, and so on, and keeps its victims.
  bool solve(const Victims& candidates) {
    const int parts = whole_.parts + (whole_.rest > 0 ? 1 : 0);
    Ask ask = whole_;
    ask.rest = 0;
    for (int wanted = 1; wanted <= parts; ++wanted) {
      if (wanted < parts && wanted <= room_for_parts(cleared_) && whole_.within == Level::cluster &&
          !cycle_.policy.seating.placer->minds_blocks && whole_.segment == 0)
        continue;
      ask.parts = wanted;
      if (!add_victims(wanted == parts ? whole_ : ask, candidates)) return false;
    }
    cycle_.floor = floor_;
    for (std::size_t index = 0; index < victims_.size(); ++index) {
      if (reseated_[index] != cycle_.seats_of(*victims_[index]))
        cycle_.reseat(*victims_[index], reseated_[index]);
    }
    cycle_.start(job_, seats_);
    return true;
  }

 private:
  int room_for_parts(const Floor& floor) const {
    int parts = 0;
    for (int node = 0; whole_.each >= 1 && node < floor.map().nodes(); ++node)
      parts += std::max(0, floor.free(node)) / static_cast<int>(whole_.each);
    return parts;
  }

  /// After each candidate, tries those so far that are on one of its nodes.
  bool add_victims(const Ask& ask, const Victims& candidates) {
    if (works(ask, {})) return true;
    on_node_.resize(cleared_.map().nodes());
    for (Victims& jobs : on_node_) jobs.clear();
    std::vector<double> freed(on_node_.size());
    for (const Running* candidate : candidates) {
      if (taken_.contains(candidate)) continue;
      const Seats& seats = cycle_.seats_of(*candidate);
      for (const Seat& seat : seats) {
        Victims& here = on_node_[seat.node];
        if (here.empty() || here.back() != candidate) here.push_back(candidate);
        freed[seat.node] += std::ceil(seat.gpus);  // A fraction may be the last on its GPU.
      }
      const Victims* tried = nullptr;
      for (const Seat& seat : seats) {
        const Victims& here = on_node_[seat.node];
        const bool could_hold = whole_.each < 1 || cleared_.free(seat.node) + freed[seat.node] + crumb >=
                                                       (ask.rest > 0 ? ask.rest : ask.each);
        if (!could_hold || (tried != nullptr && *tried == here)) continue;
        if (works(ask, here)) return true;
        tried = &here;
      }
    }
    return false;
  }

  /// Keeps the added victims if it does.
  bool works(const Ask& ask, const Victims& added) {
    const Seating& seating = cycle_.policy.seating;
    floor_ = cleared_;
    for (const Running* victim : added) floor_.release(cycle_.seats_of(*victim));
    seats_ = seating.seat(floor_, ask);
    if (seats_.empty()) return false;
    Victims victims = victims_;
    victims.insert(victims.end(), added.begin(), added.end());
    Victims evicted;
    reseated_.clear();
    for (const Running* victim : victims) {
      if (reseated_.emplace_back(seating.seat(floor_, cycle_.kind(victim->kind).ask)).empty())
        evicted.push_back(victim);
    }
    if (!allows_(evicted)) return false;
    victims_ = std::move(victims);
    taken_.insert(added.begin(), added.end());
    for (const Running* victim : added) cleared_.release(cycle_.seats_of(*victim));
    return true;
  }

  Cycle& cycle_;
  const Pending& job_;
  const Ask& whole_;
  const std::function<bool(const Victims&)>& allows_;
  Victims victims_;
  std::set<const Running*> taken_;
  Floor cleared_;  ///< Without the victims so far.
  std::vector<Victims> on_node_;

  // Of the last try.
  Floor floor_;
  Seats seats_;
  std::vector<Seats> reseated_;
};

}  // namespace

Victims in_victim_order(const Cycle& cycle, Victims candidates, std::size_t most) {
  std::ranges::sort(candidates, {},
                    [&](const Running* job) { return std::pair(-cycle.kind(job->kind).priority, job->job); });
  std::vector<Victims> by_queue(cycle.board.queues.size());
  for (const Running* job : candidates) by_queue[cycle.kind(job->kind).queue].push_back(job);
  Uses uses = cycle.uses;
  Victims ordered;
  std::vector<std::optional<double>> next(by_queue.size());
  while (ordered.size() < std::min(most, candidates.size())) {
    for (std::size_t queue = 0; queue < by_queue.size(); ++queue)
      next[queue] = by_queue[queue].empty()
                        ? std::nullopt
                        : std::optional(-cycle.kind(by_queue[queue].back()->kind).ask.gpus());
    Victims& picked = by_queue[pick_queue(cycle, uses, next)];
    count_held(uses, cycle.board.queues, cycle.kind(ordered.emplace_back(picked.back())->kind), -1);
    picked.pop_back();
  }
  return ordered;
}

bool start_over_victims(Cycle& cycle, const Pending& job, const Victims& candidates,
                        const std::function<bool(const Victims&)>& allows) {
  return VictimSearch(cycle, job, allows).solve(candidates);
}

}  // namespace trainsim::scheduling
