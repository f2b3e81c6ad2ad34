#pragma once

#include "sim/step/lone_collective.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

/// Where and how nccl-tests runs. What is empty comes from the log, or else is the whole platform.
struct BenchmarkSetup {
  std::optional<Op> op;
  std::optional<int> nodes;
  std::optional<int> gpus_per_node;
  const Algorithm* algorithm = nullptr;
  Placement placement = Placement::packed;
  std::uint64_t seed = 1;
};

/// One line of nccl-tests' table, as predicted.
struct CollectiveRow : CollectiveTiming {
  Op op;
  int ranks, nodes;
  Bytes size;

  Bandwidth algorithm_bandwidth() const { return size / time; }
  Bandwidth bus_bandwidth() const { return algorithm_bandwidth() * bus_factor(op, ranks); }
};

struct CollectiveResult : Remarks {
  std::string gpu;
  std::vector<CollectiveRow> rows;
};

/// `trainsim collective`.
CollectiveResult collective_study(const Platform& platform, const Remarks& remarks,
                                  const BenchmarkSetup& setup, const std::vector<Bytes>& sizes);

/// One table of nccl-tests, placed on a platform.
struct PlacedTest {
  Op op;
  int nodes;
  Group gpus;
  std::vector<NcclTest::Row> rows;
  Network::Options options;
  std::string failure{};  ///< A sentence, if the test proves nothing.

  std::vector<CollectiveRow> expected_on(const Platform& platform) const;
};

/// Smaller messages time the hosts' software more than the fabric.
inline constexpr Bytes smallest_judged = 16 * mebibyte;

/// Says in `remarks` what it had to assume, and what does not match the platform.
std::vector<PlacedTest> place_tests(const NcclLog& log, const Platform& platform, const BenchmarkSetup& setup,
                                    Remarks& remarks);

struct CheckedRow : CollectiveRow {
  Seconds measured, allowed;
  std::optional<bool> passes;  ///< Empty if it is too small to judge.
};

struct CheckResult : Remarks {
  double tolerance;
  std::vector<CheckedRow> rows{};
  std::vector<std::string> failures{};

  int count(bool passing) const {
    return static_cast<int>(std::ranges::count(rows, passing, &CheckedRow::passes));
  }
  bool passes() const { return count(false) == 0 && failures.empty(); }
};

/// `trainsim collective --check`. `tolerance` is how much slower than expected a large message may be.
CheckResult check_study(const Platform& platform, const Remarks& remarks, const BenchmarkSetup& setup,
                        const NcclLog& log, double tolerance);

}  // namespace trainsim
