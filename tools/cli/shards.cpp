#include "tools/cli/shards.hpp"

#include "models/limits.hpp"
#include "tools/process/process.hpp"

namespace trainsim {

static Shard parse_shard(std::string_view text) {
  const auto parts = split(text, '/');
  if (parts.size() != 2) throw BadValue("{} is not a shard. Write I/N, such as 1/4.", in_quotes(text));
  const int count = whole(1, limits::sweep_points)(parts[1]);
  return {whole(1, count)(parts[0]), count};
}

/// Returns the job's id.
static std::string submit_to_slurm(const std::filesystem::path& place,
                                   const std::vector<std::string>& command, int shards, int cpus) {
  const std::string script = command[1] + ".sbatch";
  std::string line;
  for (const std::string& word : command) line += shell_quoted(word) + " ";
  check_own_output(place / script, "#SBATCH --job-name=trainsim-");
  write_atomically(
      place / script,
      fmt::format("#!/bin/sh\n#SBATCH --job-name=trainsim-{3}\n#SBATCH --array=1-{0}\n"
                  "#SBATCH --cpus-per-task={4}\n#SBATCH --output=slurm-%A_%a.log\ncd {1} || exit 1\nexec "
                  "{2}--shard \"$SLURM_ARRAY_TASK_ID/{0}\"\n",
                  shards, shell_quoted(std::filesystem::current_path().string()), line, command[1], cpus));

  const std::optional<Reply> reply = run_program("sbatch", {"--parsable", script}, place);
  if (!reply)
    throw std::runtime_error(
        "sbatch is not on the PATH. Run this on a Slurm login node, or leave --slurm out.");
  if (reply->status != 0) throw std::runtime_error("sbatch refused the job: " + printable(trim(reply->text)));
  const std::string_view last_line = split(trim(reply->text), '\n').back();
  return std::string(split(last_line, ';').front());
}

ShardFlags::ShardFlags(Flags& flags, const char* command)
    : flags_(flags),
      command_(command),
      shard_(flags.value("--shard", "I/N", "Run only this share of the work, from 1/N", parse_shard)),
      slurm_(flags.toggle("--slurm", "Submit the shards as a Slurm job array")),
      count_(flags.value("--shards", "N", "With --slurm: how many (default: up to 16)", whole(1, 1000))) {
  // The page may go into the folder that is about to be made, so it is checked later.
  flags.outputs.clear();
}

void ShardFlags::check() const {
  if (slurm_ && (shard_ || flags_.html))
    throw InputError(
        "--slurm: cannot go with --shard or --html. Use --shards N, and ask for the page once the job has "
        "ended.");
  if (count_ && !slurm_)
    throw InputError("--shards: applies only with --slurm. To run one share here, use --shard I/N.");
}

SlurmSubmission ShardFlags::submit(const Flags::Input& input, const std::string& folder,
                                   std::vector<std::string> more, int items,
                                   const std::string& results) const {
  if (input.files[0] == "-")
    throw InputError("--slurm: the shards cannot read this standard input. Name a file.");
  std::vector<std::string> command{std::filesystem::canonical(own_program()), command_,
                                   std::filesystem::absolute(input.files[0]), "--output=" + folder};
  for (const std::string& assignment : input.set) command.push_back("--set=" + assignment);
  std::ranges::move(more, std::back_inserter(command));
  if (flags_.jobs) command.push_back(fmt::format("--jobs={}", *flags_.jobs));
  return {
      {},
      submit_to_slurm(std::filesystem::absolute(folder), command, count_for(items), flags_.jobs.value_or(1)),
      count_for(items),
      results};
}

void check_beside(const std::filesystem::path& folder, const std::filesystem::path& output,
                  std::string_view own) {
  const std::filesystem::path inside = in_full(output).lexically_relative(in_full(folder));
  if (!inside.empty() && (inside == "." || is_listed(inside.begin()->string(), own)))
    throw InputError(output.string() + ": is the folder's own, and would be lost. Choose another name.");
  if (inside.has_parent_path() || std::filesystem::exists(folder)) check_output(output);
}

}  // namespace trainsim
