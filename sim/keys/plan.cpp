#include "models/limits.hpp"
#include "sim/keys/tables.hpp"

namespace trainsim {

Keys plan_keys(Plan& plan) {
  const auto limit_keys = [&limits = plan.limits] {
    return Keys{
        {"budget", limits.budget, between(parse_dollars, "1", "1000B"), unset(),
         "US dollars to buy the cluster, or to rent it for the work"},
        {"power", limits.power, between(parse_power, "1kW", "100GW"), unset(),
         "The site's peak, with cooling"},
        {"deadline", limits.deadline, between(parse_duration, "1min", "100y"), unset(), "For all the work"},
        {"confidence", limits.confidence, between(parse_share, "1%", "99.9%"), "90%",
         "The least odds of meeting the deadline"}};
  };
  return {
      format_key(),
      {"name", plan.name, any_text, unset("the file's"), "Shown in results"},
      {"base", unset(), "A plan file that this one changes"},
      {"work", required("{pretrain: {base: job.yaml}}"), "A map of [work](#work), by any name"},
      {"candidates", required("{h200: {gpu: h200-sxm}}"), "A map of [candidates](#candidates), by any name"},
      {"failures", unset(),
       "The [faults](scenario.md#failures) of all the work, unless a piece gives its own"},
      {"recovery", unset(),
       "The [recovery](scenario.md#recovery) of all the work, unless a piece gives its own"},
      {"options", unset(), "Keys, each with a list of values. Every combination is tried on every candidate"},
      {"limits", "", "What a design must keep to", limit_keys},
      {"goal", plan.goal, one_of<Goal>, "cheapest",
       "What to rank by: the [total cost](#the-total-cost), or with `fastest` the time"},
      {"uncertain", unset(), "Keys, each with [how far off it may be](#uncertain-inputs)"},
  };
}

Keys work_keys(Work& work) {
  return {
      {"gpus", work.gpus, whole(1, limits::planned_gpus), unset("the whole cluster"), "For each copy"},
      {"count", work.count, whole(1, 1'000'000'000), "1", "How many copies"},
      {"step_time", unset(),
       "A step that a vendor measured, by candidate, such as `{h200: 4.1s}`. It needs `gpus`"},
  };
}

Keys hold_keys(Hold& hold) {
  return {
      {"gpus", hold.gpus, whole(1, limits::planned_gpus), required("256"),
       "How many GPUs are kept from the other work"},
      {"duration", hold.duration, between(parse_duration, "1min", "100y"), required("365d"),
       "For how long they are kept, from the delivery on"},
  };
}

Keys candidate_keys(Offer& offer) {
  return {{"lead_time", offer.lead_time, between(parse_duration, "0", "100y"), "0",
           "The time from the order until the cluster works. It counts against the deadline"}};
}

}  // namespace trainsim
