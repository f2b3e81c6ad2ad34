#include "sim/step/recorder.hpp"

namespace trainsim {

int Recorder::add(GraphNode node) {
  node.id = nodes_.size();
  nodes_.push_back(std::move(node));
  return static_cast<int>(nodes_.size()) - 1;
}

/// Chakra counts whole microseconds, so the rest is kept for the next time.
void Recorder::write_time() {
  const Seconds whole = microsecond * std::floor(unwritten_ / microsecond);
  if (whole <= Seconds()) return;
  unwritten_ -= whole;
  frontier_ = {add(
      {.kind = GraphNode::Kind::on_gpu, .duration = whole, .after = {frontier_.begin(), frontier_.end()}})};
}

int Recorder::start(const Transfer& transfer, double efficiency, int after) {
  write_time();
  int& last = last_on_.try_emplace({*transfer.role, absent}, absent).first->second;
  for (int turn = 0; turn < transfer.count; ++turn) {
    GraphNode node{GraphNode::Kind::collective, *transfer.role, transfer.collective,
                   static_cast<float>(efficiency)};
    node.after.assign(frontier_.begin(), frontier_.end());
    for (const int earlier : {last, after}) {
      if (earlier != absent && std::ranges::count(node.after, earlier) == 0) node.after.push_back(earlier);
    }
    // Chakra has no collective that passes data round a ring.
    if (transfer.collective.op == Op::sendrecv) {
      node.kind = GraphNode::Kind::send;
      node.tag = static_cast<int>(nodes_.size());
      node.after = {add(node)};
      node.kind = GraphNode::Kind::receive;
    }
    last = add(node);
  }
  return last;
}

int Recorder::send(int to_stage, int tag, Bytes size, double efficiency) {
  write_time();
  return add({GraphNode::Kind::send,
              Role::pipeline,
              {Op::send, size},
              static_cast<float>(efficiency),
              {},
              to_stage,
              tag,
              absent,
              0,
              {frontier_.begin(), frontier_.end()}});
}

void Recorder::receive(int from_stage, int tag, Bytes size) {
  wait_for(add({GraphNode::Kind::receive, Role::pipeline, {Op::send, size}, 1, {}, from_stage, tag}));
}

void Recorder::wait_for(int node) {
  write_time();
  if (node != absent && std::ranges::count(frontier_, node) == 0) frontier_.push_back(node);
}

std::vector<GraphNode> Recorder::finish(Seconds rest) {
  write_time();
  frontier_ = {add({GraphNode::Kind::collective,
                    Role::replica,
                    {Op::all_reduce, Bytes(4)},
                    1,
                    {},
                    absent,
                    0,
                    absent,
                    0,
                    {frontier_.begin(), frontier_.end()}})};
  spend(rest);
  write_time();
  return std::move(nodes_);
}

}  // namespace trainsim
