#include "tools/cli/commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "models/input_error.hpp"
#include "sim/engine/worker.hpp"
#include "sim/formats/files.hpp"
#include "sim/formats/limits.hpp"
#include "sim/formats/overlay.hpp"
#include "sim/formats/scenario/readers.hpp"
#include "sim/study/calibrate.hpp"
#include "sim/study/collective.hpp"
#include "sim/study/compare.hpp"
#include "sim/study/platform.hpp"
#include "sim/study/run.hpp"
#include "sim/study/search.hpp"
#include "sim/study/size.hpp"
#include "sim/study/slurm_array.hpp"
#include "sim/study/sweep.hpp"
#include "sim/study/tune.hpp"

namespace trainsim {
namespace {

template <class Parse>
auto flag_value(std::string_view flag, const Arguments::Text& text, const Parse& parse)
    -> std::optional<decltype(parse(""))> {
  try {
    return text ? std::optional(parse(*text)) : std::nullopt;
  } catch (const BadValue& error) {
    throw InputError(fmt::format("{}: {}", flag, error.what()));
  }
}

template <class Parse>
auto flag_values(std::string_view flag, const Arguments::Text& text, const Parse& parse) {
  std::vector<decltype(parse(""))> values;
  for (const std::string& item : text ? split_list(*text) : std::vector<std::string>())
    values.push_back(*flag_value(flag, item, parse));
  return values;
}

void require_one_of(const Arguments::Text& first, const Arguments::Text& second, std::string_view flags) {
  if (first.has_value() == second.has_value())
    throw InputError(fmt::format("give exactly one of {}.", flags));
}

Tree scenario_tree(const Arguments& arguments, std::size_t index = 0) {
  return with_assignments(load_scenario_tree(arguments.files[index]), arguments.set);
}

Json run(const Arguments& arguments, const StudyOptions& options) {
  const LoadedScenario loaded = load_scenario(scenario_tree(arguments));
  if (arguments.trace && !loaded.scenario.has_model)
    throw InputError("--trace: without a model there is no step to trace. Add a model to the scenario.");
  Json result = run_study(loaded, options);
  if (arguments.trace) write_output(*arguments.trace, as_chrome_trace(result));
  if (arguments.power) write_output(*arguments.power, as_power_csv(result));
  return result;
}

Json compare(const Arguments& arguments, const StudyOptions& options) {
  std::vector<Tree> scenarios;
  for (std::size_t index = 0; index < arguments.files.size(); ++index)
    scenarios.push_back(scenario_tree(arguments, index));
  return compare_study(scenarios, Grid(arguments.vary, limits::compared_designs), options);
}

Json tune(const Arguments& arguments, const StudyOptions& options) {
  const TuneChoices choices{
      flag_values("--restart", arguments.restart, word_or("auto", between(parse_duration, "0", "100y"))),
      flag_values("--spares", arguments.spares, parse_spares)};
  return tune_study(scenario_tree(arguments), Grid(arguments.vary, limits::compared_designs), choices,
                    options);
}

Json search(const Arguments& arguments, const StudyOptions& options) {
  Json result = search_study(load_scenario(scenario_tree(arguments)),
                             flag_value("--top", arguments.top, whole(1, 1000)).value_or(5), options);
  if (arguments.output) {
    std::vector<std::string> assignments = arguments.set;
    std::ranges::move(layout_assignments(result["results"][0]), std::back_inserter(assignments));
    write_overlay(*arguments.output, arguments.files[0], assignments,
                  {"The fastest layout that `trainsim search` found."});
  }
  return result;
}

Shard parse_shard(std::string_view text) {
  const auto parts = split(text, '/');
  if (parts.size() != 2)
    throw BadValue(fmt::format("{} is not a shard. Write I/N, such as 1/4.", in_quotes(text)));
  const int count = whole(1, limits::sweep_points)(parts[1]);
  return {whole(1, count)(parts[0]), count};
}

Json sweep(const Arguments& arguments, const StudyOptions& options) {
  if (arguments.slurm && (arguments.shard || arguments.html))
    throw InputError(
        "--slurm: cannot go with --shard or --html. Use --shards N, and ask for the page once the job has "
        "ended.");
  if (arguments.shards && !arguments.slurm)
    throw InputError("--shards: applies only with --slurm. To run one share here, use --shard I/N.");
  const Shard shard = flag_value("--shard", arguments.shard, parse_shard).value_or(Shard());
  const int shards = flag_value("--shards", arguments.shards, whole(1, 1000)).value_or(16);
  const Tree scenario = scenario_tree(arguments);
  const Grid grid(arguments.vary, limits::sweep_points);
  const SweepFolder folder(*arguments.output, scenario, grid);
  if (!arguments.slurm) return sweep_study(scenario, grid, folder, shard, options);

  std::vector<std::string> command{std::filesystem::read_symlink("/proc/self/exe"), "sweep",
                                   std::filesystem::absolute(arguments.files[0]),
                                   "--output=" + *arguments.output};
  for (const std::string& assignment : arguments.set) command.push_back("--set=" + assignment);
  for (const std::string& axis : arguments.vary) command.push_back("--vary=" + axis);
  if (arguments.jobs) command.push_back("--jobs=" + *arguments.jobs);
  return submit_to_slurm(folder, command, std::min(shards, grid.size()));
}

Json size(const Arguments& arguments, const StudyOptions& /*options*/) {
  require_one_of(arguments.params, arguments.model, "--params and --model");
  require_one_of(arguments.gpus, arguments.deadline, "--gpus and --deadline");
  const auto share = between(parse_share, "1%", "100%");
  SizeQuestion question{
      .parameters = flag_value("--params", arguments.params, between(parse_count, "1M", "1000T")),
      .model = arguments.model,
      .tokens = *flag_value("--tokens", arguments.tokens, between(parse_count, "1M", "1e20")),
      .gpus = flag_value("--gpus", arguments.gpus, whole(1, limits::gpus)),
      .deadline = flag_value("--deadline", arguments.deadline, between(parse_duration, "1s", "100y"))};
  question.gpu = arguments.gpu.value_or(question.gpu);
  question.mfu = flag_value("--mfu", arguments.mfu, share).value_or(question.mfu);
  question.goodput = flag_value("--goodput", arguments.goodput, share).value_or(question.goodput);
  Json result = size_study(question);
  if (arguments.output) write_output(*arguments.output, text_of(result["scenario"]));
  return result;
}

Json platform(const Arguments& arguments, const StudyOptions& /*options*/) {
  Reading reading;
  const Platform loaded = load_platform(arguments.files[0], arguments.set, reading);
  return platform_study(loaded, reading, arguments.output);
}

Json import_cluster(const Arguments& arguments, const StudyOptions& /*options*/) {
  Reading reading;
  const Platform imported = import_platform(arguments.files[0], arguments.gpu, arguments.set, reading);
  return platform_study(imported, reading, arguments.output);
}

Op parse_op(std::string_view text) {
  return static_cast<Op>(
      index_of_name(text, {names_of<Op>.begin(), names_of<Op>.begin() + static_cast<int>(Op::send)}));
}

const Algorithm* parse_algorithm(std::string_view text) {
  const std::string name = canonical(text);
  return name == "auto" ? nullptr
                        : row_of(algorithms())(name == "sharp" || name == "collnet" ? "in-network" : text);
}

Json collective(const Arguments& arguments, const StudyOptions& /*options*/) {
  require_one_of(arguments.bytes, arguments.check, "--bytes (with --op) and --check");
  if (arguments.bytes && !arguments.op)
    throw InputError("--op: is missing. Add it, such as --op all_reduce.");
  if (arguments.tolerance && !arguments.check)
    throw InputError("--tolerance: applies only with --check. Remove it.");
  const BenchmarkSetup setup{
      flag_value("--op", arguments.op, parse_op),
      flag_value("--nodes", arguments.nodes, whole(1, limits::gpus)),
      flag_value("--gpus-per-node", arguments.gpus_per_node, whole(1, limits::gpus)),
      flag_value("--algorithm", arguments.algorithm, parse_algorithm).value_or(nullptr),
      flag_value("--placement", arguments.placement, one_of<Placement>).value_or(Placement::packed),
      static_cast<std::uint64_t>(flag_value("--seed", arguments.seed, whole(0, 1 << 30)).value_or(1))};
  const std::vector<Bytes> sizes = flag_values("--bytes", arguments.bytes, between(parse_bytes, "0", "1PiB"));
  const double tolerance =
      flag_value("--tolerance", arguments.tolerance, between(parse_share, "0", "1000%")).value_or(0.2);
  Reading reading;
  const Platform loaded = load_platform(arguments.files[0], arguments.set, reading);
  return arguments.check ? check_study(loaded, reading, setup, *arguments.check, tolerance)
                         : collective_study(loaded, reading, setup, sizes);
}

Report report_collective_or_check(const Json& result) {
  return result.contains("pass") ? report_check(result) : report_collective(result);
}

Json calibrate(const Arguments& arguments, const StudyOptions& options) {
  if (arguments.nccl_tests.empty() && !arguments.training_log)
    throw InputError("calibrate needs a measurement. Add --nccl-tests LOG or --training-log LOG.");
  Json result = calibrate_study(load_scenario(scenario_tree(arguments)),
                                {arguments.nccl_tests, arguments.training_log}, options);
  result["output"] = *arguments.output;
  std::vector<std::string> assignments = arguments.set;
  for (const Json& entry : result["fitted"])
    assignments.push_back(text_of(entry["key"]) + "=" + text_of(entry["after"]));
  std::vector<std::string> comments = report_calibrate(result).verdict;
  comments.insert(comments.begin(), "Fitted by `trainsim calibrate`.");
  write_overlay(*arguments.output, arguments.files[0], assignments, comments);
  return result;
}

Json show_scenario(const Arguments& arguments, const StudyOptions& /*options*/) {
  const Reading reading = load_scenario(scenario_tree(arguments)).reading;
  Json result = new_result(reading.warnings);
  result.update({{"notes", reading.notes}, {"settings", settings_json(reading)}});
  return result;
}

Json list(const Arguments& /*arguments*/, const StudyOptions& /*options*/) {
  Json result = new_result({});
  for (const Presets kind : {Presets::gpus, Presets::models, Presets::software, Presets::failures}) {
    const std::string key(name_of(kind));
    result[key] = preset_names(kind);
    for (const std::string& name : preset_names(kind))
      result["descriptions"][key][name] = preset_summary(kind, name);
  }
  result.update({{"topologies", names_in(topologies())},
                 {"schedules", names_in(schedules())},
                 {"algorithms", names_in(algorithms())},
                 {"effects", names_in(effects())}});
  return result;
}

constexpr std::array<Command, 12> commands{{
    {"run", run, report_run, chart_run},
    {"compare", compare, report_compare, chart_compare},
    {"tune", tune, report_tune, chart_tune},
    {"search", search, report_search, chart_search},
    {"sweep", sweep, report_sweep, chart_sweep},
    {"size", size, report_size},
    {"platform", platform, report_platform},
    {"collective", collective, report_collective_or_check},
    {"import", import_cluster, report_platform},
    {"calibrate", calibrate, report_calibrate},
    {"show", show_scenario, report_settings},
    {"list", list, report_names},
}};

}  // namespace

const Command& command_named(std::string_view name) {
  return *std::ranges::find(commands, name, &Command::name);
}

StudyOptions study_options(const Arguments& arguments) {
  // Each is checked again when it is written; this fails before the work.
  const bool makes_folder = arguments.command == "sweep";
  std::error_code ignored;
  const auto in_full = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  };
  std::set<std::filesystem::path> outputs;
  for (const Arguments::Text& output :
       {makes_folder ? std::nullopt : arguments.output, arguments.trace, arguments.power, arguments.html}) {
    if (!output) continue;
    const std::filesystem::path path = in_full(*output);
    // A sweep's page may go into the folder that the sweep is about to make.
    if (!makes_folder || path.parent_path() / "" != in_full(*arguments.output) / "") check_output(*output);
    if (!outputs.insert(path).second && !std::filesystem::is_other(path, ignored))
      throw InputError(fmt::format("{}: is named for two outputs. Give each its own file.", *output));
  }
  return {flag_value("--jobs", arguments.jobs, whole(1, 4096)).value_or(engine::available_cores()),
          arguments.html || arguments.trace || arguments.power};
}

}  // namespace trainsim
