#pragma once

#include "models/training/schedule.hpp"

namespace trainsim {

extern const Schedule one_f_one_b_schedule;
extern const Schedule gpipe_schedule;
extern const Schedule zero_bubble_schedule;
extern const Schedule dualpipe_schedule;

}  // namespace trainsim
