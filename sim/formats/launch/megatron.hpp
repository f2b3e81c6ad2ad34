#pragma once

#include "sim/formats/launch/table.hpp"

// The parts of Megatron-LM's table. The names of flags are those of its log.

namespace trainsim::megatron {

using Count = std::optional<std::int64_t>;

std::vector<Mapping> model_rows();
std::vector<Mapping> training_rows();
std::vector<Mapping> layout_rows();
std::vector<Mapping> software_rows();
std::vector<Mapping> checkpoint_rows();

Count gpus(Said& said);
const char* nearest_software(Said& said);
Unmodelled unmodelled(Said& said);

// What several parts ask.

bool says_experts(Said& said);
std::int64_t degree(Said& said, const char* name);
Count data_replicas(Said& said);
/// The layers of each chunk, if the file lays them out.
std::vector<int> laid_out(Said& said);
Count virtual_stages(Said& said);
Found read_precision(Said& said);
Found read_sharding(Said& said);
Mapping with_experts(const Mapping& row);

}  // namespace trainsim::megatron
