#include "sim/keys/tables.hpp"
#include "tests/docs/pages.hpp"

namespace trainsim {
namespace {

std::string rows_of(const Keys& keys, const std::string& prefix, bool has_defaults) {
  std::string rows;
  for (const Key& key : keys) {
    const std::string name = prefix + std::string(key.name);
    const std::string usual = key.usual.kind == Default::Kind::required ? "required"
                              : key.usual.kind == Default::Kind::literal && !key.open
                                  ? fmt::format("`{}`", key.usual.text)
                                  : std::string(key.usual.text);
    if (!key.open || key.usual.kind == Default::Kind::unset)
      rows += fmt::format("| `{}` |{} {} |\n", name, has_defaults ? " " + usual + " |" : "", key.help);
    if (key.open) rows += rows_of(key.open(), name + ".", has_defaults);
  }
  return rows;
}

/// The keys of a GPU or a profile have no default but their base's.
void expect_table(const std::string& page, const std::string& name,
                  const std::vector<std::pair<std::string, Keys>>& parts, bool has_defaults = true) {
  std::string table =
      has_defaults ? "| Key | Default | Meaning |\n|---|---|---|\n" : "| Key | Meaning |\n|---|---|\n";
  for (const auto& [prefix, keys] : parts) table += rows_of(keys, prefix, has_defaults);
  expect_says(contains(page, "/") ? page : "docs/reference/" + page,
              fmt::format("<!-- {} keys, from sim/keys/ -->{{}}<!-- end -->", name), {"\n" + table},
              "((?s:.*?))");
}

bool is_fitted(const Key& key) { return key.plausible.most > 0; }

Keys without(Keys keys, const std::function<bool(const Key&)>& is_left_out) {
  std::erase_if(keys, is_left_out);
  return keys;
}

TEST(Manual, HasTheFittedConstantsOnTheModelsPages) {
  Software software;
  Gpu gpu;
  const auto is_chosen = std::not_fn(is_fitted);
  expect_table("docs/models/step.md", "fitted software", {{"", without(software_keys(software), is_chosen)}},
               false);
  expect_table("docs/models/hardware.md", "fitted gpu", {{"", without(gpu_keys(gpu), is_chosen)}}, false);
}

TEST(Manual, HasEveryKeyOfAScenario) {
  Scenario scenario;
  Workload workload;
  Model model;
  Cause cause;
  cause.effect = row_of(effects())("slow");
  IncidentOptions incidents;
  Job& job = scenario.main().job;
  const std::string page = "scenario.md";
  expect_table(page, "top", {{"", scenario_keys(scenario)}});
  expect_table(page, "training", {{"", training_keys(scenario.main(), false, false)}});
  Reinforcement learning;
  expect_table(page, "rl", {{"", reinforcement_keys(learning, job.layout.engines)}});
  expect_table(page, "software", {{"", without(software_keys(job.training.software), is_fitted)}}, false);
  expect_table(page, "parallelism", {{"", parallelism_keys(job, 1)}});
  expect_table(page, "model", {{"", transformer_keys(model)}});
  for (const WorkForm& form : work_forms())
    expect_table(page, std::string(words_of(form.marks).front()), {{"", form.open(workload)}});
  expect_table(page, "checkpoint", {{"", checkpoint_keys(scenario.main().checkpoint)}});
  expect_table(page, "failures", {{"", failures_keys(scenario.failures)}});
  expect_table(page, "cause", {{"", cause_keys(cause)}, {"", effect_keys(cause)}});
  expect_table(page, "trace", {{"", incident_list_keys(incidents)}});
  expect_table(page, "recovery",
               {{"", recovery_keys(scenario.recovery)}, {"spares.", spares_keys(scenario.recovery.spares)}});
  expect_table(page, "simulation", {{"", simulation_keys(scenario)}});
  CalibratedRun calibrated;
  expect_table(page, "calibration", {{"", calibration_keys(calibrated)}}, false);
}

TEST(Manual, HasEveryKeyOfAClusterFile) {
  Cluster cluster;
  scheduling::Queue queue;
  JobEntry entry;
  std::string name;
  const std::string page = "cluster.md";
  expect_table(page, "top", {{"", cluster_keys(cluster)}});
  expect_table(page, "job", {{"", entry_keys(entry, name, name)}});
  expect_table(page, "queue", {{"", queue_keys(queue, name)}});
  expect_table(page, "scheduler", {{"", scheduler_keys(cluster.policy, false)}});
  expect_table(page, "simulation", {{"", cluster_simulation_keys(cluster)}});
}

TEST(Manual, HasEveryKeyOfAPlan) {
  Plan plan;
  Work work;
  expect_table("plan.md", "top", {{"", plan_keys(plan)}});
  expect_table("plan.md", "work", {{"", work_keys(work)}});
  Hold hold;
  expect_table("plan.md", "hold", {{"", hold_keys(hold)}});
  Offer offer;
  expect_table("plan.md", "candidate", {{"", candidate_keys(offer)}});
}

TEST(Manual, HasEveryKeyOfABlueprint) {
  Platform platform = platform_of("{gpu: h100-sxm, nodes: 1}");
  Blueprint blueprint;
  const std::string page = "platform.md";
  expect_table(page, "blueprint",
               {{"", blueprint_keys(blueprint)},
                {"", node_keys(blueprint.node, platform.gpu)},
                {"fabric.", wiring_keys(blueprint)},
                {"fabric.", network_keys(platform.network)},
                {"fabric.", state_keys(platform.state)},
                {"sites.", sites_keys(blueprint.sites, true)},
                {"sites.", window_keys(platform.network)}});
  Degradation entry;
  std::vector<std::pair<std::string, Keys>> of_link{{"", degraded_link_keys(entry)}};
  for (const Tier tier : {Tier::nic, Tier::spine, Tier::core, Tier::site})
    of_link.emplace_back("", degraded_place_keys(entry, tier));
  expect_table(page, "degraded link", of_link);
  expect_table(page, "degraded switch", {{"", degraded_switch_keys(entry)}});
  expect_table(page, "site", {{"", site_keys(platform, {})}});
  expect_table(page, "gpu", {{"", without(gpu_keys(platform.gpu), is_fitted)}}, false);
}

}  // namespace
}  // namespace trainsim
