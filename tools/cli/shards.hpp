#pragma once

#include "tools/cli/command.hpp"

namespace trainsim {

/// --shard, --slurm and --shards, for work that several machines share through one folder.
class ShardFlags {
 public:
  ShardFlags(Flags& flags, const char* command);

  /// Refuses flags that do not go together.
  void check() const;
  bool is_for_slurm() const { return slurm_; }
  bool is_shared() const { return slurm_ || shard_; }
  Shard shard() const { return shard_.value_or(Shard()); }
  int count_for(int items) const { return std::min(count_.value_or(usual_count), items); }

  /// Submits the command as a job array, with a script in `folder`. `more` are its own flags.
  SlurmSubmission submit(const Flags::Input& input, const std::string& folder, std::vector<std::string> more,
                         int items, const std::string& results) const;

 private:
  static constexpr int usual_count = 16;

  const Flags& flags_;
  const char* command_;
  const std::optional<Shard>& shard_;
  const bool& slurm_;
  const std::optional<int>& count_;
};

/// Fails unless `output` can be written once `folder` is made, and is none of the folder's `own` names.
void check_beside(const std::filesystem::path& folder, const std::filesystem::path& output,
                  std::string_view own);

}  // namespace trainsim
