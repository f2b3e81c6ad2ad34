#include "models/limits.hpp"
#include "sim/keys/tables.hpp"

namespace trainsim {

Keys plan_keys(Plan& plan) {
  const auto limit_keys = [&limits = plan.limits] {
    return Keys{{"budget", limits.budget, between(parse_dollars, "1", "1000B"), unset(),
                 "The most US dollars to spend on buying the cluster, or on renting it for the work"},
                {"power", limits.power, between(parse_power, "1kW", "100GW"), unset(),
                 "The most power that the site may draw at its peak, with cooling"},
                {"deadline", limits.deadline, between(parse_duration, "1min", "100y"), unset(),
                 "The time within which all the work must be done"},
                {"confidence", limits.confidence, between(parse_share, "1%", "99.9%"), "90%",
                 "The lowest odds of meeting the deadline that you accept"}};
  };
  return {
      format_key(),
      {"name", plan.name, any_text, unset("the file's"), "The name that results show for this plan"},
      {"base", unset(), "Another plan file, which this one starts from and changes"},
      {"work", required("{pretrain: {base: job.yaml}}"),
       "The [work](#work) that the cluster must do: scenarios without a platform, each under a name of your "
       "own"},
      {"candidates", required("{h200: {gpu: h200-sxm}}"),
       "The [candidates](#candidates) to choose from: platforms with their prices, each under a name of your "
       "own"},
      {"failures", unset(),
       "The [faults](scenario.md#failures) of all the work, unless a piece gives its own"},
      {"recovery", unset(),
       "The [recovery](scenario.md#recovery) of all the work, unless a piece gives its own"},
      {"options", unset(),
       "Scenario keys, each with a list of values. Every combination is tried on every candidate"},
      {"limits", "", "The budget, power and deadline that a design must keep to", limit_keys},
      {"goal", plan.goal, one_of<Goal>, "cheapest",
       "What designs are ranked by: `cheapest` is the [total cost](#the-total-cost), and `fastest` is the "
       "time"},
      {"uncertain", unset(),
       "Scenario keys whose values you are unsure of, each with [how far off it may be](#uncertain-inputs)"},
  };
}

Keys work_keys(Work& work) {
  return {
      {"gpus", work.gpus, whole(1, limits::planned_gpus), unset("the whole cluster"),
       "The number of GPUs that each copy of this work runs on"},
      {"count", work.count, whole(1, 1'000'000'000), "1", "The number of copies of this work"},
      {"step_time", unset(),
       "A step that a vendor measured, by candidate, such as `{h200: 4.1s}`. It needs `gpus`"},
  };
}

Keys hold_keys(Hold& hold) {
  return {
      {"gpus", hold.gpus, whole(1, limits::planned_gpus), required("256"),
       "How many GPUs are kept from the other work"},
      {"duration", hold.duration, between(parse_duration, "1min", "100y"), required("365d"),
       "How long the held GPUs are kept from the other work, counted from the delivery"},
  };
}

Keys candidate_keys(Offer& offer) {
  return {{"lead_time", offer.lead_time, between(parse_duration, "0", "100y"), "0",
           "The time from the order until the cluster works. It counts against the deadline"}};
}

}  // namespace trainsim
