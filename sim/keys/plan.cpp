#include "sim/keys/plan.hpp"

#include <re2/re2.h>

#include "models/limits.hpp"

namespace trainsim {

Keys plan_keys(Plan& plan, int& format) {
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
      {"format", format, whole(1, 1000), unset("1"), "The version of this format"},
      {"name", plan.name, any_text, unset("the file's"), "Shown in results"},
      {"base", unset(), "A plan file that this one changes"},
      {"work", required("{pretrain: {base: job.yaml}}"), "A map of [work](#work), by any name"},
      {"candidates", required("{h200: {gpu: h200-sxm}}"),
       "A map of [platforms](platform.md), by any name. The plan chooses `nodes` where it is left out"},
      {"options", unset(), "Keys, each with a list of values. Every combination is tried on every candidate"},
      {"limits", "", "What a design must keep to", limit_keys},
      {"goal", plan.goal, one_of<Goal>, "cheapest", "The least to buy, or `fastest`"},
      {"uncertain", unset(), "Keys, each with [how far off it may be](#uncertain-inputs)"},
  };
}

Keys work_keys(Work& work) {
  return {
      {"gpus", work.gpus, whole(1, limits::planned_gpus), unset("the whole cluster"), "For each copy"},
      {"count", work.count, whole(1, 1'000'000'000), "1", "How many copies"},
  };
}

std::vector<std::string> assignments_of(const LayoutChoice& choice) {
  const Layout& layout = choice.layout;
  const std::string lines = fmt::format(
      "tensor={} context={} pipeline={} data={} virtual_stages={} context_method={} expert={} "
      "expert_tensor={} sharding={} shard_group={} schedule={} order={} placement={}",
      layout.tensor, layout.context, layout.pipeline, layout.data, layout.virtual_stages,
      name_of(layout.context_method), layout.expert, layout.expert_tensor, name_of(layout.sharding),
      layout.shard_group > 0 ? std::to_string(layout.shard_group) : "null", layout.schedule->name,
      layout.order_in_words(), name_of(layout.placement));
  std::vector<std::string> assignments;
  for (const std::string_view line : words_of(lines))
    assignments.push_back(fmt::format("parallelism.{}", line));
  assignments.insert(assignments.end(), {fmt::format("training.micro_batch={}", choice.micro_batch),
                                         fmt::format("training.recompute={}", choice.recompute.in_words()),
                                         "training.step_time=null"});
  return assignments;
}

std::optional<std::string> scaled_text(const std::string& text, double factor) {
  static const RE2 grouping(R"((\d)[,_](\d{3}))");
  static const RE2 next_number(R"(((?:[a-zA-Z][\w-]*|[^\w.])*)(\d*\.?\d+(?:[eE][+-]?\d+)?)([a-zA-Z]*))");
  const std::string plain = replaced(replaced(text, grouping, R"(\1\2)"), grouping, R"(\1\2)");
  re2::StringPiece rest(plain);
  std::string scaled;
  std::string before;
  std::string unit;
  for (double number = 0; RE2::Consume(&rest, next_number, &before, &number, &unit);) {
    // The digits that end a word, as in p95 or llama3, are no number.
    const bool is_in_word =
        !before.empty() &&
        (std::isalnum(static_cast<unsigned char>(before.back())) != 0 || before.back() == '-');
    scaled += fmt::format("{}{:.10g}{}", before, is_in_word ? number : number * factor, unit);
  }
  scaled.append(rest.data(), rest.size());
  return scaled != plain ? std::optional(scaled) : std::nullopt;
}

}  // namespace trainsim
