#pragma once

#include <optional>
#include <string>
#include <vector>

namespace trainsim {

/// The command line as it was typed. Each command reads its own part.
struct Arguments {
  using Text = std::optional<std::string>;

  std::string command;
  std::vector<std::string> words;  ///< All of them, after the program's name.
  std::vector<std::string> files;
  std::vector<std::string> set;
  std::vector<std::string> vary;
  std::vector<std::string> nccl_tests;
  bool json = false;
  bool slurm = false;
  Text jobs, output, html, trace, power;
  Text restart, spares, top, shard, shards;
  Text params, model, tokens, gpus, deadline, gpu, mfu, goodput;
  Text op, bytes, check, nodes, gpus_per_node, algorithm, placement, seed, tolerance, training_log;
};

/// Empty once it has printed the help or the version. Throws InputError.
std::optional<Arguments> parse_arguments(int count, const char* const* words);

}  // namespace trainsim
