#include "models/training/schedule.hpp"

#include <algorithm>

#include "models/training/schedules/schedules.hpp"
#include "models/units.hpp"

namespace trainsim {

std::span<const Schedule> schedules() {
  static const std::array table{one_f_one_b_schedule, gpipe_schedule, zero_bubble_schedule,
                                dualpipe_schedule};
  return table;
}

std::vector<int> split_layers(int layers, int chunks, int more_losses) {
  std::vector<int> counts(chunks, ceil_div(layers, chunks));
  int surplus = counts.front() * chunks - layers;
  const int for_losses = std::max(0, std::min({more_losses, surplus - 1, counts.back() - 1 - more_losses}));
  counts.back() -= for_losses;
  surplus -= for_losses;
  // The loss costs more than the embedding, so the last chunk is relieved first.
  for (int removed = 0; removed < surplus; ++removed)
    --counts[removed % 2 == 0 ? chunks - 1 - removed / 2 : removed / 2];
  return counts;
}

std::vector<int> round_robin_chunks(const PipelineShape& shape, int stage) {
  std::vector<int> chunks;
  for (int chunk = stage; chunk < shape.chunks(); chunk += shape.stages) chunks.push_back(chunk);
  return chunks;
}

}  // namespace trainsim
