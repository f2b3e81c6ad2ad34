#pragma once

#include <cstddef>

// Each is well above real use. docs/reference/input.md lists them.
namespace trainsim::limits {

inline constexpr std::size_t yaml_bytes = 1U << 20U;
inline constexpr std::size_t list_bytes = 64U << 20U;  ///< Incident lists and topology dumps.
inline constexpr std::size_t log_bytes = 256U << 20U;
inline constexpr std::size_t training_log_bytes = std::size_t{8} << 30U;  ///< It is not held in memory.
inline constexpr std::size_t arguments = 10'000;
inline constexpr std::size_t xml_bytes = 256U << 20U;
inline constexpr std::size_t xml_tags = 6'000'000;
inline constexpr int nesting = 32;
inline constexpr int yaml_values = 100'000;
inline constexpr int base_depth = 16;
inline constexpr int gpus = 1 << 21;
inline constexpr int gpus_in_xml = 1 << 18;
inline constexpr int sites = 64;
inline constexpr int switch_cables = 1 << 24;  ///< Between switches.
inline constexpr int degradations = 1024;
inline constexpr int stock_hosts = 1 << 16;
inline constexpr int unfolded_gpus = 2048;
inline constexpr int traced_ranks = 4096;
inline constexpr double traced_nodes = 2e7;                        ///< Over all the ranks.
inline constexpr std::size_t trace_bytes = std::size_t{1} << 30U;  ///< Of one rank, unpacked.
inline constexpr int layers = 10'000;
inline constexpr int responses = 1 << 18;  ///< In one step of reinforcement learning.
inline constexpr int lag = 16;
inline constexpr int trials = 100'000;
inline constexpr int phases = 64;
inline constexpr int causes = 256;
inline constexpr int incidents = 1'000'000;
inline constexpr double simulated_faults = 2e9;
inline constexpr int sweep_points = 100'000;
inline constexpr int compared_designs = 256;
inline constexpr int planned_designs = 4096;
inline constexpr int planned_gpus = 1 << 17;
inline constexpr int plan_entries = 64;            ///< Of work, of candidates, and of uncertain inputs.
inline constexpr double plan_processor_hours = 2;  ///< In one shard.
inline constexpr int cluster_variants = 64;
inline constexpr int queues = 1024;
inline constexpr int job_entries = 1024;
inline constexpr int jobs = 5'000'000;
inline constexpr double simulated_jobs = 2e8;

}  // namespace trainsim::limits
