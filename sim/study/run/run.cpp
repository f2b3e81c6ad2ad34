#include "sim/study/run/run.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include "models/evidence/calibration.hpp"
#include "models/training/framework.hpp"
#include "sim/study/layout/fitting.hpp"

namespace trainsim {
namespace {

StepFigures step_figures(const PreparedRun& run, std::size_t index) {
  const Phase& phase = run.scenario.phases[index];
  const Job& job = phase.job;
  StepFigures step;
  step.time = run.phases[index].step_time;
  step.is_measured = phase.step_time.has_value();
  if (phase.has_batch) {
    step.tokens_per_s = job.tokens_per_step() / step.time.value();
    step.samples_per_s = job.training.samples_per_step() / step.time.value();
  }
  if (const auto& simulated = run.phases[index].step) {
    step.breakdown = simulated->breakdown;
    step.cycle = simulated->cycle;
  }
  const std::optional<TokenFlops> flops = job.work().flops(job.training);
  if (!flops) return step;

  const auto rate = [&](Flops per_token) {
    return per_token * job.tokens_per_step() / job.layout.gpus_with_engines() / step.time;
  };
  const FlopRate peak = run.scenario.platform->gpu.peak(job.training.precision);
  step.rate_per_gpu = rate(flops->matrices + flops->causal_attention);
  step.mfu = *step.rate_per_gpu / peak;
  step.precision = job.training.precision;
  if (job.work().has_tokens()) step.mfu_6nd = rate(Flops(6 * job.parameters().active)) / peak;
  step.mfu_full_attention = rate(flops->matrices + flops->full_attention) / peak;
  return step;
}

void add_model(RunOutcome& outcome, const PreparedRun& run) {
  const Job& job = run.scenario.main().job;
  const Platform& platform = *run.scenario.platform;
  outcome.model = {job.work().name,         job.training.software.name, job.parameters().total,
                   job.parameters().active, job.work().is_measured(),   job.work().has_tokens()};
  MemoryFigures& memory = outcome.memory;
  const Blocks blocks = run.scenario.deploy().blocks();
  memory.stages = memory_by_stage(job, blocks);
  outcome.data = data_feed(run.scenario.deploy(), blocks);
  for (MemoryUse& stage : memory.stages) {
    if (job.reinforcement() != nullptr) stage.host += parked_in_host(job, blocks);
    if (outcome.data && outcome.data->source == DataSource::gpu) stage.buffers += outcome.data->held;
  }
  memory.peak = std::ranges::max(memory.stages, {}, &MemoryUse::tensors).tensors();
  memory.reserved = std::ranges::max(memory.stages, {}, &MemoryUse::reserved).reserved();
  memory.headroom = platform.gpu.memory - *memory.reserved;
  memory.fits = memory.headroom >= Bytes();
  outcome.passes = run.main().step->passes;
  outcome.traffic = run.main().step->traffic;
  outcome.cycle_spans = run.main().step->cycle_spans;
}

void judge_data(RunOutcome& outcome, const PreparedRun& run) {
  constexpr double telling_share = 0.02;
  const DataFeed& feed = *outcome.data;
  const StepResult& step = *run.main().step;
  if (feed.held > feed.room && feed.held > Bytes()) {
    outcome.memory.fits = false;
    outcome.warn({Concern::does_not_fit,
                  "training.data.from",
                  fmt::format("the data does not fit: each {} would hold {} of it, and has room for {}.",
                              feed.source == DataSource::gpu ? "GPU" : "host", show(feed.held),
                              show(std::max(feed.room, Bytes()))),
                  {{"Keep it where it fits", {{"training.data.from", "auto"}}}}});
  }
  if (feed.source != DataSource::storage && feed.held == Bytes())
    outcome.warn(Concern::assumed, "training.data.size",
                 "the data is taken to need no room. Give training.data.size to check that it fits.");
  if (step.data_wait > telling_share * step.time && !outcome.step.is_measured)
    outcome.warn(advice_on(feed, run.scenario.deploy(), step.time - step.data_wait, step.data_wait));
}

void list_phases(RunOutcome& outcome, const PreparedRun& run) {
  for (std::size_t index = 0; index < run.phases.size(); ++index) {
    const Job& job = run.scenario.phases[index].job;
    PhaseFigures& figures = outcome.phases.emplace_back();
    figures.step = step_figures(run, index);
    if (!job.work().has_blocks()) continue;
    figures.layout = job.choice().in_words();
    figures.fits = fits(run.scenario.deploy(job));
    outcome.memory.fits = *outcome.memory.fits && *figures.fits;
  }
}

void judge_memory(RunOutcome& outcome, const Scenario& scenario, const Reading& reading) {
  const MemoryFigures& memory = outcome.memory;
  if (*memory.fits && *memory.headroom / memory.capacity < memory_margin)
    outcome.warn(Concern::imprecise, "parallelism",
                 "the fullest GPU has only {} left, which is within the error of the memory model. A real "
                 "run may be slowed by its allocator, or run out.",
                 show(*memory.headroom));
  const char* key = "training.software.gradient_precision";
  const Setting* assumed = reading.default_of(key);
  Deployment wider = scenario.deploy();
  GradientPrecision& precision = wider.job.training.software.gradient_precision;
  if (assumed == nullptr || assumed->text == "auto" || !wider.job.is_transformer()) return;
  const std::string name = boost::to_upper_copy(std::string(name_of(precision)));
  const bool was_wide = std::exchange(precision, GradientPrecision::fp32) == GradientPrecision::fp32;
  const MemoryUse use = fullest_gpu(wider);
  const std::string text = fmt::format("{} gradients are assumed ({}).", name, key);
  if (was_wide || use.tensors() < 1.005 * *memory.peak) return;
  const std::string instead = fmt::format("{} With FP32, which is Megatron's default, the tensors take {}",
                                          text, show(use.tensors()));
  if (*memory.fits && !use.fits(scenario.platform->gpu))
    return outcome.warn(Concern::assumed, key, "{} and do not fit.", instead);
  outcome.notes.push_back(instead + ".");
}

/// A save that is written in the background waits in the host, as do the copies that are kept there.
void judge_host_memory(RunOutcome& outcome, const PreparedRun& run) {
  const Platform& platform = *run.scenario.platform;
  const CheckpointPolicy& policy = run.main().checkpoint;
  const StorePolicy& kept = policy.stores[Store::memory];
  const int gpus = run.scenario.main().job.layout.gpus();
  const int in_a_node = std::min(gpus, platform.fabric.gpus_per_node());
  const int copies = std::max(policy.mode == SaveMode::async ? 1 : 0, kept.enabled ? kept.copies : 0);
  const Bytes offloaded = std::ranges::max(outcome.memory.stages, {}, &MemoryUse::host).host * in_a_node;
  const Bytes saved = *run.main().checkpoint_size * copies * in_a_node / gpus;
  outcome.memory.host = offloaded + saved;
  if (offloaded + saved <= platform.host_memory) return;
  if (offloaded > platform.host_memory) outcome.memory.fits = outcome.memory.host_holds_offload = false;
  outcome.warn(Concern::does_not_fit, "platform.host_memory",
               "a node's host needs {} for what is offloaded and {} for saves, and has {}. Use more nodes, "
               "offload less, set checkpoint.mode to sync, or give the real platform.host_memory.",
               show(offloaded), show(saved), show(platform.host_memory));
}

void judge_sites(RunOutcome& outcome, const Layout& layout) {
  const bool cuts_data = layout.across_sites == AcrossSites::data;
  std::vector<std::string_view> strays;
  for (const Role role : all_of<Role>()) {
    const bool is_meant =
        cuts_data ? part_of(role) == StepPart::data && role != Role::embedding : role >= Role::embedding;
    if (!is_meant && role <= Role::pipeline && outcome.network->crosses(role, Tier::site))
      strays.push_back(name_of(role));
  }
  if (!strays.empty())
    outcome.warn(
        Concern::doubtful_input, "parallelism.across_sites",
        "parallelism.across_sites is {}, but {} traffic crosses between sites: {} does not cut this job "
        "into whole parts that each fit a site. Change it, or the layout.",
        name_of(layout.across_sites), fmt::join(strays, " and "),
        cuts_data ? fmt::format("data: {}", layout.data) : fmt::format("pipeline: {}", layout.pipeline));
}

void judge_step(RunOutcome& outcome, const PreparedRun& run, std::span<const MeasuredSeries> evidence) {
  const Deployment deployment = run.scenario.deploy();
  const Job& job = deployment.job;
  if (outcome.step.is_measured && outcome.step.mfu > 1)
    outcome.warn(
        Concern::doubtful_input, "training.step_time",
        "training.step_time is faster than the GPUs' peak allows. Check it against the batch and the model.");
  if (outcome.step.is_measured) return;
  if (const auto caveat = job.work().caveat()) outcome.warn(*caveat);
  if (job.work().family().empty()) return;
  const Regime regime = regime_of(*run.main().step);
  if (job.reinforcement() == nullptr) warn_if_launch_bound(job, regime.launching, outcome);
  outcome.accuracy = known_error(deployment, regime, evidence);
  narrow(*outcome.accuracy, deployment, regime.step, run.scenario.calibration);
}

void add_power(RunOutcome& outcome, const PreparedRun& run, const Site& site) {
  outcome.power_profile = site.profile(outcome.step.time, *outcome.saves[Store::shared],
                                       run.scenario.recovery.detect, outcome.run.restart);
  outcome.power = site.power(outcome.power_profile, outcome.run.breakdown);
  if (const auto& limit = outcome.power_limit = run.scenario.platform->power.limit;
      limit && outcome.power.peak_facility > *limit)
    outcome.warn(
        Concern::past_a_limit, "platform.power.limit",
        "peak power of {} is past the site's limit of {}. Use fewer nodes, or raise platform.power.limit.",
        show(outcome.power.peak_facility), show(*limit));
}

void add_cost(RunOutcome& outcome, const PreparedRun& run, const Site& site, const Reading& reading) {
  const Prices& prices = run.scenario.platform->prices;
  const RunBreakdown& time = outcome.run.breakdown;
  const double written_off = carrying_charge(prices, time.sum());
  const Dollars nodes = prices.node * site.nodes() * written_off;
  CostFigures& cost = outcome.cost;
  static_cast<RunCost&>(cost) = site.cost(time);
  if (outcome.run.tokens > 0) cost.per_million_tokens = cost.total() / *outcome.run.tokens * 1e6;
  cost.per_gpu_hour = cost.total() / (outcome.gpus.paid * (time.sum() / hour));
  cost.is_rented = prices.gpu_hour.has_value();
  RunBreakdown productive;
  productive[RunPart::productive] = time[RunPart::productive];
  cost.energy_at_work = site.cost(productive).parts[CostPart::energy];
  cost.unit_price = prices.gpu_hour.value_or(prices.node);
  cost.unit_share =
      (cost.is_rented ? cost.parts[CostPart::rent] : nodes) / std::max(cost.total(), Dollars(1e-12));

  const auto drives = [&](std::string_view key, Dollars part) {
    if (const Setting* setting = reading.default_of(key); setting != nullptr && part > Dollars())
      outcome.drivers.push_back({*setting, part});
  };
  for (const auto& [key, price] : site.bill().by_key()) drives(key, price * written_off);
  drives("platform.cost.life",
         cost.parts[CostPart::nodes] + cost.parts[CostPart::network] + cost.parts[CostPart::storage]);
  drives("platform.cost.kwh", cost.parts[CostPart::energy]);
  for (const CostDriver& price : outcome.drivers) cost.placeholder_prices.push_back(price.setting.key);
  const auto cost_of = [&](Seconds part) { return cost.total() * (part / time.sum()); };
  for (const CostPart part : {CostPart::capital, CostPart::support, CostPart::facility})
    drives(fmt::format("platform.cost.{}", name_of(part)), cost.parts[part]);
  drives("platform.power.pue", cost.parts[CostPart::energy]);
  drives("recovery.restart", cost_of(time[RunPart::restart]));
  drives("recovery.detect", cost_of(time[RunPart::detection]));
  drives("recovery.repair", cost_of(time[RunPart::waiting_for_nodes]));
  drives("recovery.fix", cost_of(time[RunPart::bugs_and_changes]));
  drives("failures", cost_of(time.sum() - time[RunPart::productive] - time[RunPart::checkpoint]));
}

}  // namespace

RunOutcome run_study(const PreparedRun& run, const LoadedScenario& request, const StudyOptions& options) {
  const Reading& reading = request.reading;
  const Scenario& scenario = run.scenario;
  const Platform& platform = *scenario.platform;
  RunOutcome outcome;
  static_cast<Remarks&>(outcome) = reading;
  static_cast<Inputs&>(outcome) = {scenario.name, reading.settings, scenario.seed};
  outcome.take_warnings(run.remarks);
  outcome.choice = scenario.main().job.choice();
  outcome.stage_layers = scenario.main().job.stage_layers;
  const auto spare_nodes = scenario.recovery.spares.count(run.faults.fleet);
  outcome.gpus = {platform.gpu.name, run.paid_gpus(run.faults.spares.nodes()),
                  scenario.main().job.layout.gpus_with_engines(),
                  spare_nodes.value_or(0) * platform.fabric.gpus_per_node(), !spare_nodes};
  outcome.step = step_figures(run, scenario.main_index);
  outcome.memory.capacity = platform.gpu.memory;
  if (run.main().step) outcome.network = run.main().step->network;
  if (scenario.main().job.work().has_blocks()) {
    add_model(outcome, run);
    judge_memory(outcome, scenario, reading);
    judge_host_memory(outcome, run);
    if (outcome.data) judge_data(outcome, run);
    judge_sites(outcome, scenario.main().job.layout);
  }
  judge_step(outcome, run, request.evidence);
  if (scenario.lists_phases) list_phases(outcome, run);
  outcome.checkpoint_size = run.main().checkpoint_size;
  for (const Store store : all_of<Store>()) {
    if (run.main().checkpoint.stores[store].enabled) outcome.saves[store] = run.main_setup().saves[store];
  }
  Trials trials = add_long_run(outcome, run, request.other_recoveries, options);

  const int paid = paid_spares(trials, run.faults);
  outcome.gpus.paid = run.paid_gpus(paid);
  const Site site = run.site(paid);
  outcome.fabric = site.parts();
  add_power(outcome, run, site);
  add_cost(outcome, run, site, reading);
  if (options.keep_timeline) outcome.trials = std::move(trials);
  return outcome;
}

RunOutcome run_study(const LoadedScenario& loaded, const StudyOptions& options) {
  const PreparedRun run(loaded.scenario, options);
  if (options.on_step) {
    const StepFigures step = step_figures(run, run.scenario.main_index);
    options.on_step({step.time, step.mfu});
  }
  return run_study(run, loaded, options);
}

}  // namespace trainsim
