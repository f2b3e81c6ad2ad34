#include "sim/study/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace trainsim {
namespace {

/// Below this, a difference is within what folding and rounding can cause.
constexpr double least_difference = 0.005;
/// How far off each default is supposed to be, when ranking their influence.
constexpr double doubt = 0.25;

double at(const Json& result, const char* section, const char* key) {
  return result[section][key].get<double>();
}

/// A design's time and cost for the work that the first one does.
struct Standing {
  const Json* result;
  std::string name;
  Seconds time;
  Dollars cost;
  double spread;  ///< Relative: placement, hashing and the mean's own error.
  double step_scale;
  bool is_eligible;
};

double work_per_step(const Json& result, bool in_tokens) {
  return in_tokens ? at(result, "step", "tokens_per_s") * at(result, "step", "time_s") : 1;
}

Standing stand(const Json& result, double work, bool in_tokens) {
  const std::vector<double> draws = result["step"]["draws_s"];
  const auto count = static_cast<double>(draws.size());
  const double step = std::accumulate(draws.begin(), draws.end(), 0.0) / count;
  double variance = 0;
  for (const double draw : draws) variance += std::pow(draw / step - 1, 2) / std::max(count - 1, 1.0);
  const Json& run = result["run"];
  const double wall_time = run["wall_time_s"]["mean"];
  // Not the replicas' mean goodput, in which a run that waited for months counts no more than a quick one.
  const double goodput = std::max(run["breakdown_s"]["productive"].get<double>() / wall_time, 1e-9);
  const double error_of_mean = std::max(run["goodput"]["stderr"].get<double>() / goodput,
                                        run["wall_time_s"]["stderr"].get<double>() / wall_time);
  const double steps = work / work_per_step(result, in_tokens);
  const Seconds time(steps * step / goodput);
  return {&result,
          result["name"],
          time,
          Dollars(at(result, "cost", "run_usd") * time.value() / wall_time),
          std::sqrt(variance + std::pow(error_of_mean, 2)),
          steps * step / draws.front(),
          result["memory"]["fits"] != false};
}

struct Margin {
  double size;
  std::string_view source;
};

/// The model's error cancels between designs that share their GPU, software and model, and otherwise does
/// not.
Margin margin_between(const Standing& first, const Standing& second) {
  const Json& left = *first.result;
  const Json& right = *second.result;
  Margin margin{least_difference, "what the simulation resolves"};
  if (const double spread = 2 * std::hypot(first.spread, second.spread); spread > margin.size)
    margin = {spread, "the spread between draws"};
  const bool shares_error = left["gpus"]["type"] == right["gpus"]["type"] &&
                            left["software"] == right["software"] && left["model"] == right["model"];
  const auto error = [](const Json& result) {
    return result["accuracy"].is_null() ? 0 : at(result, "accuracy", "mean_error");
  };
  if (const double model = std::hypot(error(left), error(right)); !shares_error && model > margin.size)
    margin = {model, "the model's error"};
  return margin;
}

/// With the same pace, a difference in price is certain, down to what is not worth a mention.
double cost_margin(const Standing& first, const Standing& second) {
  constexpr double negligible = 1e-3;
  const double margin = margin_between(first, second).size;
  return margin == least_difference && std::abs(first.time / second.time - 1) <= margin ? negligible : margin;
}

double cost_gap(const Standing& first, const Standing& second) {
  return std::max(first.cost, second.cost) / std::min(first.cost, second.cost) - 1;
}

/// The tiers that the groups behind a part of the step cross. NVLink counts only if they cross nothing else.
std::set<std::string> tiers_behind(const Json& result, const std::string& part) {
  std::set<std::string> tiers;
  for (const auto& group : result["network"]["groups"].items()) {
    const std::string& role = group.key();
    if ((contains(role, "data") ? "data" : split(role, '_').front()) == part)
      tiers.insert(group.value().begin(), group.value().end());
  }
  if (tiers.size() > 1) tiers.erase("nvlink");
  return tiers;
}

std::string full_tier(const Json& slower, const Json& faster, const std::string& part) {
  const std::set<std::string> crossed = tiers_behind(slower, part);
  std::string fullest;
  double most = 0;
  for (const auto& tier : slower["network"]["tiers"].items()) {
    const double before = faster["network"]["tiers"].value(tier.key(), Json::object()).value("demand", 0.0);
    const double demand = tier.value()["demand"];
    // A tier that holds traffic back explains more than one that merely runs at its own speed.
    const double weight = demand > std::max(1.05, 1.05 * before) ? 10 + demand
                          : crossed.contains(tier.key())         ? tier.value()["mean_load"].get<double>()
                                                                 : 0;
    if (weight <= most) continue;
    most = weight;
    fullest = weight > 10 ? fmt::format("; its {} links are full, asked for {:.1f} times what they carry",
                                        tier.key(), demand)
                          : fmt::format("; its busiest links are in the {} tier, full for {} of the step",
                                        tier.key(), show_percent(weight, 0));
  }
  return fullest;
}

std::string why_slower(const Standing& slower, const Standing& faster) {
  const Json& slow = *slower.result;
  const Json& fast = *faster.result;
  static const std::map<std::string, std::string> phrases{
      {"tensor", "exposed tensor-parallel traffic"}, {"context", "exposed context-parallel traffic"},
      {"expert", "exposed expert all-to-all"},       {"pipeline", "exposed pipeline traffic"},
      {"data", "exposed data-parallel traffic"},     {"bubble", "the pipeline bubble"}};
  std::string reason = fmt::format("its step takes {} against {}", show(Seconds(at(slow, "step", "time_s"))),
                                   show(Seconds(at(fast, "step", "time_s"))));
  // Steps that do different amounts of work can be compared only by their shares.
  const bool same_step = slow["run"]["tokens"].is_null() || fast["run"]["tokens"].is_null() ||
                         std::abs(work_per_step(slow, true) / work_per_step(fast, true) - 1) < 1e-9;
  const auto amount = [&](double seconds, const Json& result) {
    return same_step ? show(Seconds(seconds)) : show_percent(seconds / at(result, "step", "time_s"));
  };
  double largest = 0;
  if (!slow["network"].is_null() && !fast["network"].is_null()) {
    for (const auto& part : slow["step"]["breakdown_s"].items()) {
      const double mine = part.value();
      const double theirs = fast["step"]["breakdown_s"][part.key()];
      const double extra = mine * slower.step_scale - theirs * faster.step_scale;
      if (extra <= largest) continue;
      largest = extra;
      const bool is_traffic = phrases.contains(part.key());
      reason = fmt::format(
          "{} takes {} of its step against {}{}", is_traffic ? phrases.at(part.key()) : part.key(),
          amount(mine, slow), amount(theirs, fast),
          is_traffic && same_step && slow["layout"] == fast["layout"] ? full_tier(slow, fast, part.key())
                                                                      : "");
      if (slow["gpus"]["working"] != fast["gpus"]["working"])
        reason += fmt::format(", on {} GPUs against {}", show_whole(slow["gpus"]["working"]),
                              show_whole(fast["gpus"]["working"]));
    }
  } else {
    largest = at(slow, "step", "time_s") * slower.step_scale - at(fast, "step", "time_s") * faster.step_scale;
  }
  for (const auto& part : slow["run"]["breakdown_s"].items()) {
    const auto share = [&](const Json& result) {
      return result["run"]["breakdown_s"][part.key()].get<double>() /
             result["run"]["wall_time_s"]["mean"].get<double>();
    };
    const double extra = (share(slow) - share(fast)) * slower.time.value();
    if (part.key() == "productive" || extra <= largest) continue;
    largest = extra;
    std::string name = part.key();
    std::ranges::replace(name, '_', ' ');
    reason = fmt::format("{} takes {} of its run against {}", name, show_percent(share(slow)),
                         show_percent(share(fast)));
  }
  return reason;
}

/// The price at which the dearer design would cost what the cheaper does.
std::string break_even(const Standing& dearer, const Standing& cheaper, Json& pair) {
  const Json& cost = (*dearer.result)["cost"];
  const double price = cost["unit_price_usd"];
  const double even = price * (1 - (1 - cheaper.cost / dearer.cost) / cost["unit_share"].get<double>());
  const char* unit = cost["basis"] == "rented" ? "a GPU-hour" : "a node";
  if (!(even > 0)) return "";
  pair["break_even"] = {{"name", dearer.name}, {"usd", even}, {"per", unit}};
  return fmt::format(" {} would break even at {} {}, against {} now.", dearer.name, show(Dollars(even)), unit,
                     show(Dollars(price)));
}

Json judge_pair(const Standing& other, const Standing& fastest) {
  const Margin margin = margin_between(other, fastest);
  const double slower = other.time / fastest.time - 1;
  const bool time_is_close = std::abs(slower) <= margin.size;
  const bool cost_is_close = !(cost_gap(other, fastest) > cost_margin(other, fastest));
  const bool is_cheaper = other.cost < fastest.cost;
  Json pair{{"name", other.name},
            {"against", fastest.name},
            {"slower_s", (other.time - fastest.time).value()},
            {"cheaper_usd", (fastest.cost - other.cost).value()},
            {"margin", margin.size}};
  const std::string money =
      fmt::format("{} {}", show(is_cheaper ? fastest.cost - other.cost : other.cost - fastest.cost),
                  is_cheaper ? "cheaper" : "dearer");
  const std::string lag = other.time - fastest.time >= day / 10
                              ? fmt::format("{:.1f} days", (other.time - fastest.time) / day)
                              : show(other.time - fastest.time);
  const std::string within = fmt::format("{} is within {} ({})", show_percent(std::abs(slower)),
                                         margin.source, show_percent(margin.size));
  std::string text;
  if (!other.is_eligible) {
    pair["text"] = fmt::format("{} does not fit in memory, so it cannot win.", other.name);
    return pair;
  }
  if (time_is_close && cost_is_close) {
    text = fmt::format("{} against {} is too close to call: the difference of {}.", other.name, fastest.name,
                       within);
  } else if (time_is_close) {
    text = fmt::format("{} is {} than {} and as fast: the difference of {}.", other.name, money, fastest.name,
                       within);
  } else {
    text =
        fmt::format("{} {} and {} slower ({}) than {}, because {}.", other.name,
                    cost_is_close ? "costs about the same" : "is " + money, cost_is_close ? "is " + lag : lag,
                    show_percent(slower), fastest.name, why_slower(other, fastest));
  }
  pair["text"] = text + (cost_is_close ? ""
                         : is_cheaper  ? break_even(fastest, other, pair)
                                       : break_even(other, fastest, pair));
  return pair;
}

/// A default that both designs share moves both costs, so only the gap between its parts counts.
Json influential_defaults(const Standing& first, const Standing& second) {
  std::map<std::string, std::vector<std::pair<std::string, double>>> drivers;
  for (const Standing* design : {&first, &second}) {
    for (const Json& driver : (*design->result)["detail"]["drivers"]) {
      drivers[driver["key"]].emplace_back(
          driver["value"],
          driver["usd"].get<double>() * design->cost.value() / at(*design->result, "cost", "run_usd"));
    }
  }
  std::vector<Json> ranked;
  for (const auto& [key, parts] : drivers) {
    const bool is_shared = parts.size() == 2 && parts[0].first == parts[1].first;
    const double moved = doubt * (is_shared ? std::abs(parts[0].second - parts[1].second)
                                            : std::max(parts.front().second, parts.back().second));
    if (moved >= 1)
      ranked.push_back({{"key", key},
                        {"value", is_shared || parts.size() == 1 ? parts[0].first
                                                                 : parts[0].first + " and " + parts[1].first},
                        {"usd", moved}});
  }
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const Json& entry) { return entry["usd"].get<double>(); });
  ranked.resize(std::min<std::size_t>(ranked.size(), 3));
  return ranked;
}

}  // namespace

Json judge(Json& results) {
  const bool in_tokens = std::none_of(results.begin(), results.end(),
                                      [](const Json& result) { return result["run"]["tokens"].is_null(); });
  double work = 0;
  for (const Json& result : results)
    work = work > 0 ? work : at(result, "run", "steps") * work_per_step(result, in_tokens);
  std::vector<Standing> standings;
  for (Json& result : results) {
    standings.push_back(stand(result, std::max(work, 1.0), in_tokens));
    result["equal_work"] = {{"time_s", standings.back().time.value()},
                            {"usd", standings.back().cost.value()},
                            {"spread", standings.back().spread}};
  }
  std::vector<Standing> by_time = standings;
  std::ranges::stable_sort(by_time, {},
                           [](const Standing& each) { return std::pair(!each.is_eligible, each.time); });
  std::vector<Standing> by_cost = standings;
  std::ranges::stable_sort(by_cost, {},
                           [](const Standing& each) { return std::pair(!each.is_eligible, each.cost); });

  const bool anything_fits = by_time[0].is_eligible;
  const bool fits_alone = !by_time[1].is_eligible;
  const bool has_fastest = anything_fits && (fits_alone || by_time[1].time / by_time[0].time - 1 >
                                                               margin_between(by_time[0], by_time[1]).size);
  const bool has_cheapest =
      anything_fits && (fits_alone || cost_gap(by_cost[0], by_cost[1]) > cost_margin(by_cost[0], by_cost[1]));
  std::string summary = "No design fits in memory, so none wins.";
  if (has_fastest && has_cheapest) {
    summary =
        by_time[0].name == by_cost[0].name
            ? fmt::format("{} wins: it is the fastest and the cheapest.", by_time[0].name)
            : fmt::format("{} is the fastest, and {} is the cheapest.", by_time[0].name, by_cost[0].name);
  } else if (has_fastest || has_cheapest) {
    const auto& tied = has_fastest ? by_cost : by_time;
    summary = fmt::format("{} wins on {}. On {}, {} and {} are too close to call.",
                          (has_fastest ? by_time : by_cost)[0].name, has_fastest ? "speed" : "cost",
                          has_fastest ? "cost" : "speed", tied[0].name, tied[1].name);
  } else if (anything_fits) {
    summary =
        standings.size() == 2
            ? "The two designs are too close to call, on speed and on cost."
            : fmt::format(
                  "No design wins alone: on speed and on cost, the best two of the {} are too close to call.",
                  standings.size());
  }
  Json verdict{{"summary", summary},
               {"fastest", has_fastest ? Json(by_time[0].name) : Json()},
               {"cheapest", has_cheapest ? Json(by_cost[0].name) : Json()},
               {in_tokens ? "tokens" : "steps", work},
               {"pairs", Json::array()}};
  for (const Standing& other : standings) {
    if (other.result != by_time[0].result) verdict["pairs"].push_back(judge_pair(other, by_time[0]));
  }
  verdict["influential_defaults"] = influential_defaults(by_cost[0], by_cost[1]);
  return verdict;
}

}  // namespace trainsim
