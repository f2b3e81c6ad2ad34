#include "models/training/block.hpp"

namespace trainsim {

std::vector<Chunk> Blocks::cut(const Execution& execution) const {
  const int ends = last().is_layer() ? 0 : 1;
  int predictions = 0;
  while (ends > 0 && kinds[order[order.size() - 2 - predictions]].place == Block::Place::prediction)
    ++predictions;
  std::vector<int> counts = execution.split(static_cast<int>(order.size()) - 2 * ends, predictions);
  counts.front() += ends;
  counts.back() += ends;
  std::vector<Chunk> pieces;
  pieces.reserve(counts.size());
  for (Chunk rest = order; const int count : counts) {
    pieces.push_back(rest.first(count));
    rest = rest.subspan(count);
  }
  return pieces;
}

}  // namespace trainsim
