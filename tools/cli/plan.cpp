#include "tools/cli/plan/plan_folder.hpp"
#include "tools/cli/shards.hpp"

namespace trainsim {

static Action declare_plan(Flags& flags) {
  const auto input = flags.input("FILE", "A plan's YAML file");
  flags.study();
  const auto& output =
      flags.text("-o,--output", "DIR", "Write each design's scenarios; run it again to resume");
  const ShardFlags shards(flags, "plan");
  return [&, input, shards](const StudyOptions& options) -> Result {
    shards.check();
    if (shards.is_shared() && !output)
      throw InputError("shards share their results through a folder. Add -o DIR.");
    if (flags.html && output) check_beside(*output, *flags.html, PlanFolder::own_names);
    if (flags.html && !output) check_output(*flags.html);
    const PlanFile file(input.scenario());
    const Plan plan = load_plan(file);
    const auto offers = static_cast<int>(plan.offers.size());
    const CheckedPlan checked =
        check_plan(plan, shards.is_for_slurm() ? shards.count_for(offers) : shards.shard().count);
    if (!output) return plan_study(checked, options);

    const PlanFolder folder(*output, file);
    if (shards.is_for_slurm()) return shards.submit(input, *output, {}, offers, folder.verdict());
    PlanResult result = plan_study(checked, options, folder.store(shards.shard()));
    folder.write(result);
    return result;
  };
}

const Command plan_command("plan", "Find the cheapest cluster that does some work in time",
                           "scenarios/plans/quotes.yaml -o designs", declare_plan);

}  // namespace trainsim
