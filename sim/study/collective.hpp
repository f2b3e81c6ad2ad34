#pragma once

#include <optional>

#include "sim/formats/logs/nccl_tests.hpp"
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

/// `trainsim collective`.
Json collective_study(const Platform& platform, const Reading& reading, const BenchmarkSetup& setup,
                      const std::vector<Bytes>& sizes);

/// One table of a log, placed on a platform.
struct MeasuredTest {
  Op op;
  int nodes;
  Group gpus;
  std::vector<NcclTest::Row> rows;
  Network::Options options;
  std::string failure;  ///< A sentence, if nccl-tests itself reported one.

  std::vector<CollectiveTiming> expected_on(const Platform& platform) const;
};

/// Smaller messages time the hosts' software more than the fabric.
inline constexpr Bytes smallest_judged = 16 * mebibyte;

/// Says in `reading` what it had to assume, and what does not match the platform.
std::vector<MeasuredTest> load_nccl_log(const std::filesystem::path& log, const Platform& platform,
                                        const BenchmarkSetup& setup, Reading& reading);

/// `trainsim collective --check`. `tolerance` is how much slower than expected a large message may be.
Json check_study(const Platform& platform, Reading reading, const BenchmarkSetup& setup,
                 const std::filesystem::path& log, double tolerance);

}  // namespace trainsim
