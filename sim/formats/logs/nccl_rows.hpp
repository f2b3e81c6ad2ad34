#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "models/collectives/algorithm.hpp"

namespace trainsim {

/// One row of nccl-tests' table.
struct NcclRow {
  double size = 0;
  double microseconds = 0;  ///< 0 while the row is incomplete.
  double algorithm_bandwidth = 0;
  double bus_bandwidth = 0;
  bool reduces = false;
  bool has_root = false;
  bool is_wrong = false;
};

/// A row is found by its content, whatever prefixes it: a size, a count and a type, and later a time and two
/// bandwidths that agree with the size. That holds for every layout of the columns, but where the time is the
/// host's.
std::optional<NcclRow> parse_nccl_row(const std::vector<std::string_view>& words, bool has_cpu_time);

/// Those whose columns, and whose bus bandwidth over their algorithm bandwidth, are like the row's. `ranks`
/// is 0 if it is not known.
std::vector<Op> ops_that_could_print(const NcclRow& row, int ranks);

/// From that ratio. 0 where two decimals do not pin it down.
int ranks_implied_by(const NcclRow& row, Op op);

}  // namespace trainsim
