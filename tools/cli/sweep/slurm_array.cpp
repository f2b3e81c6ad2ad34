#include "tools/cli/sweep/slurm_array.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <cstdio>

#include "sim/output/files.hpp"
#include "sim/text/text.hpp"

namespace trainsim {

std::string submit_to_slurm(const SweepFolder& folder, const std::vector<std::string>& command, int shards) {
  const std::filesystem::path place = std::filesystem::absolute(folder.script()).parent_path();
  std::string line;
  for (const std::string& word : command) line += shell_quoted(word) + " ";
  write_atomically(
      folder.script(),
      fmt::format(
          "#!/bin/sh\n#SBATCH --job-name=trainsim-sweep\n#SBATCH --array=1-{0}\n#SBATCH "
          "--output=slurm-%A_%a.log\ncd {1} || exit 1\nexec {2}--shard \"$SLURM_ARRAY_TASK_ID/{0}\"\n",
          shards, shell_quoted(std::filesystem::current_path().string()), line));

  const std::string submit =
      fmt::format("cd {} && sbatch --parsable sweep.sbatch 2>&1", shell_quoted(place.string()));
  FILE* pipe = popen(submit.c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("cannot start sbatch");
  std::string reply(4096, '\0');
  reply.resize(std::fread(reply.data(), 1, reply.size(), pipe));
  if (const int status = pclose(pipe); status != 0) {
    constexpr int not_found = 127;
    throw std::runtime_error(
        WEXITSTATUS(status) == not_found
            ? "sbatch is not on the PATH. Run this on a Slurm login node, or leave --slurm out."
            : "sbatch refused the job: " + printable(trim(reply)));
  }
  const std::string_view last_line = split(trim(reply), '\n').back();
  return std::string(split(last_line, ';').front());
}

}  // namespace trainsim
