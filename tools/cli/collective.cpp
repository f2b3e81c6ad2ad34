#include "models/limits.hpp"
#include "sim/formats/logs/logs.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

static Op parse_op(std::string_view text) {
  return static_cast<Op>(
      index_of_name(text, {names_of<Op>.begin(), names_of<Op>.begin() + static_cast<int>(Op::send)}));
}

static const Algorithm* parse_algorithm(std::string_view text) {
  const std::string name = canonical(text);
  return name == "auto" ? nullptr
                        : row_of(algorithms())(name == "sharp" || name == "collnet" ? "in-network" : text);
}

static Action declare_collective(Flags& flags) {
  const auto input = flags.platform();
  const auto& op = flags.value(
      "--op", "OP", "all_reduce, all_gather, reduce_scatter, broadcast, alltoall or sendrecv", parse_op);
  const auto& sizes =
      flags.values("--bytes", "Sizes, as in nccl-tests' size column", between(parse_bytes, "0", "1PiB"));
  const auto& check =
      flags.text("--check", "LOG", "Judge an nccl-tests log; the exit status is 1 if it is too slow");
  const auto& tolerance =
      flags.value("--tolerance", "SHARE", "With --check: how much slower is acceptable (default: 20%)",
                  between(parse_share, "0", "1000%"));
  const auto& nodes = flags.value("--nodes", "N", "Default: all, or the log's", whole(1, limits::gpus));
  const auto& per_node =
      flags.value("--gpus-per-node", "K", "Default: all, or the log's", whole(1, limits::gpus));
  const auto& algorithm = flags.value(
      "--algorithm", "A", "One of those in `trainsim list` (default: auto, as NCCL picks)", parse_algorithm);
  const auto& placement =
      flags.value("--placement", "P", "packed (default), fragmented or random", one_of<Placement>);
  const auto& seed = flags.value("--seed", "N", "For placement and hashing (default: 1)", whole(0, 1 << 30));
  return [&, input](const StudyOptions& /*options*/) -> Result {
    require_one_of(!sizes.empty(), check.has_value(), "--bytes (with --op) and --check");
    if (!check && !op) throw InputError("--op: is missing. Add it, such as --op all_reduce.");
    if (tolerance && !check) throw InputError("--tolerance: applies only with --check. Remove it.");
    const BenchmarkSetup setup{op,
                               nodes,
                               per_node,
                               algorithm.value_or(nullptr),
                               placement.value_or(Placement::packed),
                               static_cast<std::uint64_t>(seed.value_or(1))};
    Reading reading;
    const Platform platform = input.platform(reading);
    if (check) return check_study(platform, reading, setup, load_nccl_log(*check), tolerance.value_or(0.2));
    return collective_study(platform, reading, setup, sizes);
  };
}

const Command collective_command("collective", "Predict nccl-tests' table, or check a real one",
                                 "platforms/h100-4096.yaml --op all_reduce --bytes 1MiB,1GiB --nodes 4",
                                 declare_collective);

}  // namespace trainsim
