#include <queue>

#include "models/facility/site.hpp"
#include "sim/step/step.hpp"

namespace trainsim {
namespace {

template <class Item>
using LeastFirst = std::priority_queue<Item, std::vector<Item>, std::greater<>>;

/// One actor plays every rank, since most of them reach each moment together.
class Replay {
 public:
  Replay(const Deployment& deployment, const StepOptions& options, const std::vector<int>& gpus,
         Network& network)
      : graph_(*deployment.job.work().graph()),
        network_(network),
        players_(graph_.ranks.size()),
        meetings_(graph_.groups.size()) {
    const auto open = [&](Role role, RankGroup group) {
      for (int& rank : group) rank = gpus[rank];
      const GroupLayout layout(deployment.platform->fabric, std::move(group));
      return &network.add(role, 0, 1, {layout}, layout.shape);
    };
    for (int rank = 0; rank < std::ssize(players_); ++rank) {
      Player& player = players_[rank];
      const std::vector<GraphNode>& nodes = graph_.ranks[rank].nodes;
      player.states.resize(nodes.size());
      for (int index = 0; index < std::ssize(nodes); ++index) {
        const GraphNode& node = nodes[index];
        player.states[index].waiting =
            static_cast<int>(node.after.size()) + (node.kind == Kind::receive ? 1 : 0);
        for (const int earlier : node.after) player.states[earlier].followers.push_back(index);
        const bool is_collective = node.kind == Kind::collective;
        if (is_collective)
          meetings_[node.others].turns.resize(
              std::max<std::size_t>(meetings_[node.others].turns.size(), node.match + 1));
        if (is_collective ? graph_.groups[node.others].size() < 2
                          : node.kind != Kind::send || node.others == rank)
          continue;
        Channel& channel = is_collective ? meetings_[node.others].channel : player.outlets[node.others];
        if (channel.communicator == nullptr)
          channel.communicator =
              open(node.role, is_collective ? graph_.groups[node.others] : RankGroup{rank, node.others});
        const Op op = is_collective ? node.collective.op : Op::send;
        player.states[index].call = &network.prepare(*channel.communicator, {op, node.collective.size}, 1,
                                                     {node.efficiency, node.efficiency});
      }
    }
    if (options.straggler.component == Component::gpu) players_.front().pace += options.straggler.slowdown;
  }

  void live() {
    for (int rank = 0; rank < std::ssize(players_); ++rank) {
      for (int index = 0; index < std::ssize(players_[rank].states); ++index) {
        if (players_[rank].states[index].waiting == 0) begin({rank, index});
      }
    }
    for (settle(); !ending_.empty() || in_flight_ > 0; settle()) {
      // SimGrid's clock only has to keep up while a flow runs.
      if (in_flight_ > 0 && arrived_.empty())
        changed_.wait_at_most(ending_.empty() ? forever : std::get<0>(ending_.top()) - engine::now());
      now_ = std::max(now_, in_flight_ > 0 || !arrived_.empty() ? engine::now() : std::get<0>(ending_.top()));
    }
    network_.close();
    check_all_ended();
  }

  StepResult result() const {
    StepResult result;
    for (const Player& player : players_) {
      StepBreakdown ledger = player.ledger;
      ledger[player.last_wait] += std::max(Seconds(), player.last_end - player.free_at[0]);
      ledger[StepPart::bubble] += std::max(Seconds(), now_ - ledger.sum());
      for (const StepPart part : all_of<StepPart>())
        result.breakdown[part] += ledger[part] / std::ssize(players_);
    }
    result.time = result.optimizer_starts = result.breakdown.sum();
    if (result.time < microsecond)
      throw InputError("{}: the traces take no time. Give their nodes durations, or traffic.",
                       graph_.ranks.front().file);
    result.power_load = {
        std::lerp(communicating_load, computing_load, result.breakdown[StepPart::compute] / result.time)};
    return result;
  }

 private:
  using Kind = GraphNode::Kind;
  using At = std::pair<int, int>;  ///< A rank, and one of its nodes.

  struct State {
    int waiting = 0;
    bool has_ended = false;
    const Call* call = nullptr;
    boost::container::small_vector<int, 2> followers;
  };
  struct Channel {
    Communicator* communicator = nullptr;
    std::int64_t posted = 0;
    Seconds free_at;
  };
  struct Player {
    std::vector<State> states;
    std::array<LeastFirst<int>, 2> ready;  ///< For its GPU, and for its host.
    std::array<bool, 2> is_busy{};
    std::array<Seconds, 2> free_at{};
    std::map<int, Channel> outlets;
    double pace = 1;
    StepBreakdown ledger;
    StepPart last_wait = StepPart::host;  ///< Of the node that ended last, unless that was on the GPU.
    Seconds last_end;
  };
  struct Meeting {
    Channel channel;
    std::vector<std::vector<At>> turns;  ///< Who has come to each.
    std::size_t next = 0;
  };

  const GraphNode& node_at(At at) const { return graph_.ranks[at.first].nodes[at.second]; }
  State& state_at(At at) { return players_[at.first].states[at.second]; }

  void settle() {
    // Timers are only good to a nanosecond.
    constexpr Seconds precision{2e-9};
    for (const At& at : std::exchange(arrived_, {})) ending_.emplace(now_, at);
    do {
      while (!ending_.empty() && std::get<0>(ending_.top()) <= now_ + precision) {
        const At at = std::get<1>(ending_.top());
        ending_.pop();
        end(at);
      }
      for (const int rank : std::exchange(woken_, {})) start_work(rank);
    } while (!ending_.empty() && std::get<0>(ending_.top()) <= now_ + precision);
  }

  void begin(At at) {
    const GraphNode& node = node_at(at);
    if (node.kind == Kind::on_gpu || node.kind == Kind::on_host) {
      players_[at.first].ready[node.kind == Kind::on_host ? 1 : 0].push(at.second);
      return woken_.push_back(at.first);
    }
    if (state_at(at).call == nullptr) return ending_.push({now_, at});
    if (node.kind == Kind::send) return transfer(players_[at.first].outlets[node.others], {at});
    Meeting& meeting = meetings_[node.others];
    meeting.turns[node.match].push_back(at);
    while (meeting.next < meeting.turns.size() &&
           meeting.turns[meeting.next].size() == graph_.groups[node.others].size())
      transfer(meeting.channel, std::exchange(meeting.turns[meeting.next++], {}));
  }

  void transfer(Channel& channel, std::vector<At> parties) {
    // The ranks of an all-to-all may differ in size.
    const Call& call =
        *state_at(std::ranges::max(parties, {}, [&](At at) { return state_at(at).call->bytes; })).call;
    network_.account(call, 1);
    if (!channel.communicator->has_rivals()) {
      channel.free_at = std::max(channel.free_at, now_) + call.alone;
      for (const At& at : parties) ending_.emplace(channel.free_at, at);
      return;
    }
    if (in_flight_++ == 0) engine::sleep_for(now_ - engine::now());
    channel.communicator->post(channel.posted++, call, {}, [this, ended = std::move(parties)] {
      --in_flight_;
      arrived_.insert(arrived_.end(), ended.begin(), ended.end());
      changed_.notify_all();
    });
  }

  void start_work(int rank) {
    Player& player = players_[rank];
    for (const int side : {0, 1}) {
      if (player.is_busy[side] || player.ready[side].empty()) continue;
      const At at{rank, player.ready[side].top()};
      player.ready[side].pop();
      const Seconds duration = node_at(at).duration * (side == 0 ? player.pace : 1);
      if (side == 0) player.ledger[player.last_wait] += std::max(Seconds(), now_ - player.free_at[0]);
      if (side == 0) player.ledger[StepPart::compute] += duration;
      player.is_busy[side] = true;
      ending_.emplace(player.free_at[side] = now_ + duration, at);
    }
  }

  void end(At at) {
    const GraphNode& node = node_at(at);
    Player& player = players_[at.first];
    const auto release = [&](At other) {
      if (--state_at(other).waiting == 0) begin(other);
    };
    state_at(at).has_ended = true;
    player.last_end = now_;
    if (node.kind > Kind::on_gpu)
      player.last_wait = node.kind == Kind::on_host ? StepPart::host : part_of(node.role);
    if (node.kind == Kind::on_gpu || node.kind == Kind::on_host) {
      player.is_busy[node.kind == Kind::on_host ? 1 : 0] = false;
      woken_.push_back(at.first);
    }
    if (node.kind == Kind::send) release({node.others, node.match});
    for (const int follower : state_at(at).followers) release({at.first, follower});
  }

  void check_all_ended() const {
    for (std::size_t rank = 0; rank < players_.size(); ++rank) {
      const std::vector<State>& states = players_[rank].states;
      const RankGraph& graph = graph_.ranks[rank];
      if (const auto stuck = std::ranges::find(states, false, &State::has_ended); stuck != states.end())
        throw InputError(
            "{}: waits for other ranks that in turn wait for it, in a cycle. Give the ranks' collectives and "
            "messages one order.",
            graph.place_of(graph.nodes[stuck - states.begin()]));
    }
  }

  const StepGraph& graph_;
  Network& network_;
  std::vector<Player> players_;
  std::vector<Meeting> meetings_;
  Seconds now_;
  LeastFirst<std::tuple<Seconds, At>> ending_;
  std::vector<At> arrived_;
  std::vector<int> woken_;
  int in_flight_ = 0;
  engine::Signal changed_;
};

}  // namespace

StepResult replay_graph(const Deployment& deployment, const StepOptions& options,
                        const std::vector<int>& gpus, FabricState state) {
  engine::Simulation simulation(deployment.platform->stock_xml);
  Network network(simulation, *deployment.platform, std::move(state),
                  {deployment.seed, true, 1, nullptr, options.free_from});
  Replay replay(deployment, options, gpus, network);
  network.start();
  simulation.spawn("ranks", [&] { replay.live(); });
  simulation.run();
  StepResult result = replay.result();
  result.network = network.use_over(result.time);
  return result;
}

}  // namespace trainsim
