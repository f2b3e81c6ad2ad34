#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/collectives/algorithm.hpp"

namespace trainsim {

/// One table of an nccl-tests log. What the log does not tell is empty or 0.
struct NcclTest {
  struct Row {
    Bytes size;
    Seconds time;  ///< Out of place.
  };

  int line = 0;
  std::optional<Op> op;
  bool op_is_guessed = false;
  int ranks = 0;
  int nodes = 0;
  int groups = 1;       ///< Communicators that ran side by side. The ranks and nodes are those of one.
  std::string gpu;      ///< Its model, such as h100.
  std::string failure;  ///< If nccl-tests itself reported one.
  std::vector<Row> rows;
};

std::vector<NcclTest> read_nccl_tests(std::string_view text, const std::string& file);

}  // namespace trainsim
