#include "sim/formats/logs/nccl_rows.hpp"

#include "models/limits.hpp"
#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

namespace trainsim {

static bool is_element_type(std::string_view word) {
  return std::ranges::any_of(std::array{"float", "double", "half", "bfloat", "int", "uint", "f8", "fp8"},
                             [&](const char* type) { return word.starts_with(type); });
}

std::optional<NcclRow> parse_nccl_row(const std::vector<std::string_view>& words, bool has_cpu_time) {
  std::size_t type = 2;
  while (type < words.size() &&
         !(is_element_type(words[type]) && plain_number(words[type - 1]) && plain_number(words[type - 2])))
    ++type;
  if (type >= words.size()) return std::nullopt;
  NcclRow row{.size = *plain_number(words[type - 2])};
  // Out of place, and then in place.
  for (std::size_t at = type + 1; at + 2 < words.size(); ++at) {
    const double printed = plain_number(words[at]).value_or(0);
    const auto algorithm = plain_number(words[at + 1]);
    const auto bus = plain_number(words[at + 2]);
    const bool is_triple =
        printed > 0 && algorithm && bus && contains(words[at + 1], ".") && contains(words[at + 2], ".");
    const double time = is_triple && has_cpu_time ? row.size / std::max(*algorithm, 0.005) / 1e3 : printed;
    if (is_triple && time > 0 && time < 1e12 &&
        std::abs(row.size / time / 1e3 - *algorithm) <= 0.011 + 0.02 * *algorithm) {
      if (row.microseconds == 0)
        std::tie(row.microseconds, row.algorithm_bandwidth, row.bus_bandwidth) =
            std::tie(time, *algorithm, *bus);
      at += 3;
      // Old logs have the largest error here, as in 2e-07, and new ones a count, as in 2.5e+06.
      const bool is_count =
          at < words.size() && (without_digits(words[at]).empty() || contains(words[at], "e+"));
      row.is_wrong = row.is_wrong || (is_count && plain_number(words[at]) >= 1);
    } else if (row.microseconds == 0) {
      row.reduces = row.reduces || is_listed(words[at], "sum prod min max avg mulsum");
      row.has_root = row.has_root || words[at] == "0";
    }
  }
  // Collectives with a root print equal bandwidths. Otherwise the 0 was a rank's label, in a row that was
  // cut.
  row.has_root = row.has_root && row.bus_bandwidth == row.algorithm_bandwidth;
  return row;
}

std::vector<Op> ops_that_could_print(const NcclRow& row, int ranks) {
  const double factor = row.bus_bandwidth / std::max(row.algorithm_bandwidth, 0.01);
  const double rounding = 0.016 / std::max(row.algorithm_bandwidth, 0.01);
  std::vector<Op> ops;
  for (const Op op :
       {Op::all_reduce, Op::reduce_scatter, Op::sendrecv, Op::all_gather, Op::alltoall, Op::broadcast}) {
    const bool prints_a_sum = op == Op::all_reduce || op == Op::reduce_scatter;
    const bool has_its_columns =
        row.has_root == (op == Op::broadcast) && (op == Op::sendrecv || row.reduces == prints_a_sum);
    const double least = bus_factor(op, ranks > 0 ? ranks : 2);
    const double most = bus_factor(op, ranks > 0 ? ranks : limits::gpus);
    if (has_its_columns && factor > least - rounding && factor < most + rounding) ops.push_back(op);
  }
  return ops;
}

int ranks_implied_by(const NcclRow& row, Op op) {
  if (row.algorithm_bandwidth < 0.5 || op == Op::broadcast || op == Op::sendrecv) return 0;
  const double others = row.bus_bandwidth / row.algorithm_bandwidth / (op == Op::all_reduce ? 2 : 1);
  const double ranks = 1 / std::max(1 - others, 1e-9);
  return ranks * ranks * 0.01 < row.algorithm_bandwidth && ranks < limits::gpus
             ? static_cast<int>(std::lround(ranks))
             : 0;
}

}  // namespace trainsim
