#pragma once

#include <deque>
#include <queue>
#include <span>
#include <unordered_map>

#include "models/reliability/fault_stream.hpp"
#include "sim/run/run_setup.hpp"

namespace trainsim {

/// Something that the job must react to.
struct Incident {
  enum class Kind : std::uint8_t { fault, drain, eviction, news };
  Seconds time = forever;
  Kind kind = Kind::fault;
  bool takes_nodes = false;
  bool is_on_lemon = false;
  int cause = 0;
  int unit = 0;
  Seconds lasts{};        ///< Of a stall, a straggler, or the lack of a part.
  int nodes_missing = 0;  ///< These two are as they stand afterwards.
  SparesWanted spares_wanted{};
};

/// Takes failed nodes in, repairs them in parallel, and fills their places with spares while there are any.
class RepairPool {
 public:
  RepairPool(const FaultSetup& setup, const LemonRates& lemons, std::uint64_t luck);

  /// The incidents up to the last of `faults`; at least one.
  std::vector<Incident> handle(std::span<const Fault> faults);
  /// Adds those that come with no new fault.
  void advance_to(Seconds time, std::vector<Incident>& incidents);
  Seconds next_due() const;

  int nodes_down() const { return real_.nodes_down(); }
  /// The nodes that no spare stands in for.
  const std::deque<int>& empty_places() const { return empty_places_; }

 private:
  struct Due {
    Seconds time;
    int node;
    bool is_named;
    bool
        is_real;  ///< Otherwise it befell an empty place, and counts only towards the spares that are wanted.
    bool is_wanted;  ///< Whether it counts towards those.
    bool operator>(const Due& other) const { return time > other.time; }
  };
  struct Straggling {
    Fault fault;
    bool operator>(const Straggling& other) const { return fault.time > other.fault.time; }
  };

  void befall(const Fault& fault, Incident::Kind kind, std::vector<Incident>& incidents);
  bool take_out(const Fault& fault, Seconds back);
  void change_down(const Due& repair, int change);
  Seconds& return_of_lemon(int node);
  Incident as_it_stands(Incident incident) const;

  const FaultSetup& setup_;
  const LemonRates& lemons_;
  std::uint64_t luck_;
  Shortfall real_;
  Shortfall wanted_;
  SparesWanted most_;
  std::deque<int> empty_places_;        ///< One for each berth that is lacking, oldest first.
  std::vector<std::uint16_t> emptied_;  ///< How often each node is among them.
  std::priority_queue<Due, std::vector<Due>, std::greater<>> repairs_;
  std::priority_queue<Straggling, std::vector<Straggling>, std::greater<>> drains_;
  std::unordered_map<int, int> open_records_;
  std::unordered_map<int, Seconds> lemon_back_;
};

}  // namespace trainsim
