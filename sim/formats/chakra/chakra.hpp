#pragma once

#include <filesystem>
#include <map>

#include "models/hardware/gpu.hpp"
#include "models/training/step_graph.hpp"

namespace trainsim {

/// Each PREFIX.RANK.et, or .et.gz, by its rank.
std::map<int, std::filesystem::path> chakra_files(const std::filesystem::path& prefix);

/// Gathers one step's traces.
class ChakraReader {
 public:
  /// `gpu` times the nodes that give only their FLOPs and bytes.
  ChakraReader(int ranks, const Gpu& gpu);

  /// A JSON map from each group's name to its ranks.
  void read_groups(std::string_view text, const std::string& file);
  /// The next rank's.
  void read_rank(std::string_view bytes, const std::string& file);
  StepGraph finish();

 private:
  struct Record;

  void define_group(const std::string& name, RankGroup members, const std::string& place);
  void read_process_groups(const Record& record, const std::string& place);
  GraphNode node_of(const Record& record, const std::string& place);
  GraphNode transfer_of(const Record& record, const std::string& place);

  int ranks_;
  const Gpu& gpu_;
  StepGraph graph_;
  std::map<std::string, int> group_named_;
  std::map<int, std::string> first_uses_;  ///< Of the groups that nothing has defined yet.
  double nodes_ = 0;
};

/// With the groups of PREFIX.json, if there is one.
StepGraph load_chakra(const std::filesystem::path& prefix, const Gpu& gpu);

/// One rank's trace. `groups` are those that its collectives name.
std::string as_chakra(const std::vector<GraphNode>& nodes, int rank, const std::vector<RankGroup>& groups);

/// Writes a trace for each rank, and the process groups. Returns the files' names.
std::vector<std::string> write_chakra(const RecordedStep& step, const std::string& prefix);

}  // namespace trainsim
