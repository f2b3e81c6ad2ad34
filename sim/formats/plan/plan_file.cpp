#include "sim/formats/plan/plan_file.hpp"

#include <re2/re2.h>

#include "models/limits.hpp"
#include "sim/formats/platform/xml.hpp"
#include "sim/formats/scenario/scenario.hpp"
#include "sim/formats/yaml/reuse.hpp"
#include "sim/keys/grid.hpp"
#include "sim/keys/tables.hpp"

namespace trainsim {
namespace {

/// A key starts at the scenario, or else at the platform.
std::string scenario_key(std::string_view key) {
  std::string path;
  for (const std::string_view name : split(key, '.'))
    path.append(path.empty() ? "" : ".").append(canonical(trim(name)));
  return is_listed(split(path, '.').front(),
                   "platform model training parallelism checkpoint failures recovery simulation")
             ? path
             : "platform." + path;
}

/// {a: {b: 1}} as a.b: 1.
std::vector<Tree> leaves_of(const Tree& map, const std::string& prefix = "") {
  std::vector<Tree> leaves;
  for (Tree child : map.children) {
    child.key.insert(0, prefix);
    if (child.is_map()) std::ranges::move(leaves_of(child, child.key + "."), std::back_inserter(leaves));
    if (!child.is_map() && child.kind != Tree::Kind::null) leaves.push_back(std::move(child));
  }
  return leaves;
}

std::string fit_for_a_folder(const std::string& name) {
  constexpr std::size_t longest = 120;
  static const RE2 unsafe(R"([^\pL\pN._+-]+)");
  static const RE2 ends(R"(^[.-]+|[.-]+$)");
  const std::string safe = replaced(replaced(printable(name.substr(0, longest)), unsafe, "-"), ends, "");
  return safe.empty() ? "unnamed" : safe;
}

template <class Named>
std::string unused_name(const std::string& wanted, const std::vector<Named>& others) {
  std::string name = wanted;
  const auto is_taken = [&](const Named& other) { return lowercase(other.name) == lowercase(name); };
  for (int number = 2; std::ranges::any_of(others, is_taken); ++number)
    name = fmt::format("{}-{}", wanted, number);
  return name;
}

std::vector<Tree> entries_of(Section& root, const char* key, const char* example) {
  std::vector<Tree> entries = root.section(key).tree().children;
  std::erase_if(entries, [](const Tree& entry) { return entry.kind == Tree::Kind::null; });
  if (entries.empty()) root.fail_missing(key, example);
  if (std::ssize(entries) > limits::plan_entries)
    root.fail(key, "is past the limit of {} entries. Split the plan.", limits::plan_entries);
  return entries;
}

}  // namespace

PlanFile::PlanFile(const Tree& tree) : tree_(tree) {
  Section root(tree, "", plan_.reading);
  if (!root.has("work") && (root.has("model") || root.has("jobs")))
    root.fail("", "this is not a plan. Give it to `trainsim {}`, or name a scenario as a base under work.",
              root.has("jobs") ? "cluster" : "run");
  plan_.name = "plan";
  root.read(plan_keys(plan_)).finish();
  plan_.software = preset_names(Presets::software);
  read_options(root);
  read_candidates(root);
  read_work(root);
  read_uncertain(root);

  const Limits& limits = plan_.limits;
  if (std::ranges::all_of(plan_.offers, &Offer::has_nodes)) return;
  if (plan_.goal == Goal::fastest && !limits.budget && !limits.power)
    root.fail("goal",
              "a larger cluster is always faster. Add limits.budget or limits.power, or give each candidate "
              "its nodes.");
  if (plan_.goal == Goal::cheapest && !limits.deadline)
    plan_.reading.warn(
        Concern::doubtful_input, "limits.deadline",
        "with no limits.deadline, time is worth nothing, so the cheapest cluster is small and slow.");
}

void PlanFile::read_work(Section& root) {
  for (const Tree& written : entries_of(root, "work", "{pretrain: {base: job.yaml}}")) {
    Tree entry = written.is_scalar() ? merge(written, Tree::map(written.place)) : written;
    entry.key = written.key;
    Section keys(entry, "work." + written.key, plan_.reading);
    if (keys.has("platform")) keys.fail("platform", "is what the plan chooses. List it under candidates.");
    if (keys.has("duration") && !keys.has("model") && !keys.has("base")) {
      keys.read(hold_keys(plan_.holds.emplace_back(printable(written.key), Hold()).second)).finish();
      continue;
    }
    Work work{unused_name(fit_for_a_folder(written.key), plan_.work)};
    keys.read(work_keys(work));
    read_step_times(keys, work);
    work_.push_back(read_scenario_of(keys, work));
    plan_.work.push_back(std::move(work));
  }
  if (plan_.work.empty())
    root.fail("work", "only holds GPUs, so no candidate is faster than another. Add work that has a model.");
}

void PlanFile::read_step_times(Section& entry, Work& work) {
  const Tree* given = entry.raw("step_time");
  if (given == nullptr) return;
  if (!given->is_map())
    entry.fail("step_time", "must say on which candidate it was measured. Write {{{}: 4.1s}}.",
               plan_.offers.front().candidate);
  if (!work.gpus) entry.fail("step_time", "holds only for the GPUs that it was measured on. Add gpus.");
  Section times = entry.section("step_time");
  for (const Offer& offer : plan_.offers) {
    if (work.step_times.contains(offer.candidate)) continue;
    std::optional<Seconds> time;
    times.read({Key(offer.candidate, time, between(parse_duration, "1us", "1d"), unset(), "").measured()});
    if (time) work.step_times[offer.candidate] = *time;
  }
  times.finish();
}

Tree PlanFile::read_scenario_of(Section& entry, const Work& work) {
  std::optional<Tree> given = tenant_in(entry, {"platform"});
  entry.finish();
  if (!given || given->find("model") == nullptr)
    entry.fail("",
               "has no model, so its speed on each candidate is unknown. Add one, or a base that has one. To "
               "hold GPUs, give only gpus and duration.");
  const bool has_phases = given->at_path("training.phases") != nullptr;
  if (!has_phases && given->at_path("training.tokens") == nullptr &&
      given->at_path("training.steps") == nullptr)
    entry.fail("", "has no amount of work to finish. Add training.tokens or training.steps.");
  if (has_phases && !work.step_times.empty())
    entry.fail("step_time", "cannot stand for several phases. Make each phase a piece of work.");
  for (const char* key : {"failures", "recovery"}) {
    if (tree_.find(key) == nullptr) continue;
    // What the plan names replaces a base's, and what the work itself says comes on top.
    given->set(key, *tree_.find(key));
    if (entry.has(key)) given->set(key, *entry.tree().find(key));
  }

  Tree scenario = with_free_layout(*given);
  std::vector<std::string_view> chosen;
  if (given->at_path("parallelism.base") == nullptr && scenario.at_path("parallelism.base") != nullptr)
    chosen.emplace_back("layout");
  for (const char* key :
       {"training.step_time", "checkpoint.interval", "recovery.spares", "training.deadline"}) {
    if (given->at_path(key) == nullptr) continue;
    scenario.set(key, Tree());
    chosen.emplace_back(key);
  }
  if (const Tree* spares = tree_.at_path("recovery.spares")) {
    scenario.set("recovery.spares", *spares);
    std::erase(chosen, "recovery.spares");
  }
  if (!chosen.empty())
    plan_.reading.notes.push_back(fmt::format("{}: each design has its own in place of the written {}.",
                                              work.name, fmt::join(chosen, ", ")));
  return scenario;
}

void PlanFile::read_options(Section& root) {
  const Section keys = root.section("options");
  double combinations = 1;
  for (const Tree& leaf : leaves_of(keys.tree())) {
    Option& option = options_.emplace_back(Option{scenario_key(leaf.key), leaf.children});
    for (const std::string& value : leaf.is_scalar() ? split_list(leaf.text) : std::vector<std::string>())
      option.values.push_back(Tree::scalar(value, leaf.place));
    if (option.values.empty()) keys.fail(leaf.key, "has no values. List some, such as [1, 2].");
    combinations *= static_cast<double>(option.values.size());
  }
  const double designs =
      combinations * static_cast<double>(root.section("candidates").tree().children.size());
  if (std::max(designs, combinations) > limits::planned_designs)
    root.fail("options",
              "make {} designs, past the limit of {}. List fewer values, or settle some options in a plan of "
              "their own first.",
              show_whole(designs), show_whole(limits::planned_designs));
  combinations_ = static_cast<int>(combinations);
}

void PlanFile::read_candidates(Section& root) {
  for (Tree candidate : entries_of(root, "candidates", "{h200: {gpu: h200-sxm}}")) {
    if (candidate.kind == Tree::Kind::list)
      root.section("candidates").fail(candidate.key, "is a list. Write a platform, such as {gpu: h200-sxm}.");
    Offer terms;
    if (candidate.is_map())
      Section(candidate, "candidates." + candidate.key, plan_.reading).read(candidate_keys(terms));
    candidate.erase("lead_time");
    for (const Tree& key : candidate.children) {
      if (closest(canonical(key.key), std::vector<std::string>{"lead_time"}))
        throw InputError(key.place.at(fmt::format("candidates.{}.{}", candidate.key, key.key)),
                         "unknown key. Did you mean lead_time?");
    }
    for (int combination = 0; combination < combinations_; ++combination)
      add_offer(candidate, terms.lead_time, combination);
  }
}

void PlanFile::add_offer(const Tree& candidate, Seconds lead_time, int combination) {
  OfferValues changes{{{"platform", candidate}}};
  std::string name = fit_for_a_folder(candidate.key);
  Changes options;
  for (int stride = combinations_; const Option& option : options_) {
    stride /= static_cast<int>(option.values.size());
    const Tree& value = option.values[combination / stride % option.values.size()];
    changes.values.emplace_back(option.key, value);
    if (option.values.size() == 1) continue;
    const std::string text = value.is_scalar() ? value.text : on_one_line(value);
    options.push_back({option.key, printable(text)});
    const bool speaks_for_itself = RE2::FullMatch(text, "[a-zA-Z][\\w-]*") &&
                                   !is_listed(lowercase(text), "true false yes no on off auto none");
    name += "_" + fit_for_a_folder(
                      speaks_for_itself ? text : fmt::format("{}-{}", split(option.key, '.').back(), text));
  }

  Tree changed = Tree::map(candidate.place);
  for (const auto& [key, value] : changes.values) changed.set(key, value);
  bool is_xml = false;
  const Tree resolved = resolve(changed.children.front(), Presets::none, "candidates." + candidate.key,
                                [&](const std::filesystem::path& path) {
                                  is_xml = is_xml || is_xml_file(path);
                                  return is_xml_file(path) ? Tree::map({}) : load_yaml_file(path);
                                })
                            .tree;
  if (!is_xml) changes.blueprint = resolved;
  const Tree* sites = resolved.at_path("sites.count");
  plan_.offers.push_back(
      {unused_name(fit_for_a_folder(name), plan_.offers), printable(candidate.key), options,
       is_xml || resolved.find("nodes") != nullptr,
       static_cast<int>(std::clamp<double>(sites != nullptr ? plain_number(sites->text).value_or(1) : 1, 1,
                                           limits::sites)),
       lead_time});
  offers_.push_back(std::move(changes));
}

void PlanFile::read_uncertain(Section& root) {
  const std::vector<Tree> leaves = leaves_of(root.section("uncertain").tree());
  if (std::ssize(leaves) > limits::plan_entries)
    root.fail("uncertain", "is past the limit of {} entries. Keep those that matter.", limits::plan_entries);
  for (const Tree& leaf : leaves) {
    UncertainInput input{printable(leaf.key), scenario_key(leaf.key), ""};
    for (const Offer& offer : plan_.offers) {
      const std::string prefix = "candidates." + offer.candidate + ".";
      if (canonical(leaf.key).starts_with(canonical(prefix)))
        std::tie(input.candidate, input.key) =
            std::pair(offer.candidate, scenario_key(leaf.key.substr(prefix.size())));
    }
    Tree one = Tree::map(leaf.place);
    one.children.push_back(leaf);
    Section(one, "uncertain", plan_.reading)
        .read({{leaf.key, input.share, between(parse_number, "0", "1000%"), unset(), ""}});
    plan_.uncertain.push_back(std::move(input));
  }
}

Tree PlanFile::scenario_of(const SizedWork& sized) const {
  const OfferValues& offer = offers_[sized.offer];
  Tree scenario = work_[sized.work];
  for (const auto& [key, value] : offer.values) scenario.set(key, value);
  const auto give = [&](const char* key, const char* limit) {
    if (const Tree* value = tree_.at_path(limit)) scenario.set(key, *value);
  };
  if (!sized.is_alone && offer.blueprint.at_path("power.limit") == nullptr &&
      offer.blueprint.at_path("cost.gpu_hour") == nullptr)
    give("platform.power.limit", "limits.power");
  if (!sized.is_alone && plan_.work.size() == 1 && plan_.work.front().count == 1 &&
      plan_.offers[sized.offer].lead_time == Seconds())
    give("training.deadline", "limits.deadline");
  const auto choose = [&](const char* key, std::string text) {
    scenario.set(key, Tree::scalar(std::move(text), Place::in({"the plan"})));
  };
  if (sized.nodes && offer.blueprint.is_map()) choose("platform.nodes", std::to_string(*sized.nodes));
  if (const auto rate = sized.store.bandwidth)
    choose("platform.storage.write_bandwidth", fmt::format("{:.0f}GB/s", *rate / gigabyte_per_second));
  if (const auto room = sized.store.capacity)
    choose("platform.storage.capacity", fmt::format("{:.0f}TB", *room / terabyte));
  for (const char* key : {"sites", "fabric.degraded_links", "fabric.degraded_switches"}) {
    if (sized.is_alone && offer.blueprint.at_path(key) != nullptr)
      scenario.set(fmt::format("platform.{}", key), Tree());
  }
  if (sized.software) apply_change(scenario, {"training.software", *sized.software}, "the plan:");
  if (sized.varied) {
    Tree value = parse_yaml(sized.varied->text, Place::in({"the plan"}).source);
    value.scale = sized.factor;
    // A map that was merged in would not bring its scale.
    scenario.set(sized.varied->key, Tree());
    scenario.set(sized.varied->key, value);
  }
  return scenario;
}

Tree PlanFile::scenario_of(const SizedWork& sized, const WorkChoices& choices, const Scenario& chosen) const {
  Changes changes{{"parallelism", "{}"}, {"parallelism.base", "null"}};
  for (std::size_t index = 0; index < chosen.phases.size(); ++index) {
    const Phase& phase = chosen.phases[index];
    Changes own = changes_for(phase.job.choice());
    if (phase.job.reinforcement() == nullptr)
      own.push_back({"training.global_batch", std::to_string(phase.job.training.global_batch)});
    if (phase.length.steps) own.push_back({"training.steps", fmt::format("{:.0f}", *phase.length.steps)});
    if (chosen.lists_phases) own.insert(own.begin(), {"parallelism.base", "null"});
    for (const Change& change : own)
      changes.push_back({chosen.key_in_phase(index, change.key), change.value});
  }
  if (choices.spare_nodes) changes.push_back({"recovery.spares", std::to_string(*choices.spare_nodes)});
  if (choices.step_time)
    changes.push_back({"training.step_time", fmt::format("{}s", choices.step_time->value())});
  return with_changes(scenario_of(sized), changes, "the plan:");
}

Tree PlanFile::contents() const {
  Tree all = tree_;
  const auto add = [&](std::string_view key, Tree value) {
    Tree& entry = all.children.emplace_back(Tree::map({}));
    entry.key = std::to_string(all.children.size());
    entry.set(key, std::move(value));
  };
  for (const Tree& scenario : work_) add("work", scenario);
  for (const OfferValues& offer : offers_) {
    for (const auto& [key, value] : offer.values) add(key, value);
  }
  return all;
}

}  // namespace trainsim
