#pragma once

#include "models/training/schedule.hpp"

namespace trainsim {

extern const Schedule one_f_one_b_schedule;
extern const Schedule gpipe_schedule;
extern const Schedule zero_bubble_schedule;
extern const Schedule dualpipe_schedule;

std::string_view runs_any_shape(const PipelineShape& shape);
/// Chunks dealt to the stages in turn.
std::vector<int> round_robin_chunks(const PipelineShape& shape, int stage);
int round_robin_stage(const PipelineShape& shape, int chunk, int micro_batch);

}  // namespace trainsim
