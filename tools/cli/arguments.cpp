#include "tools/cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "models/input_error.hpp"
#include "sim/formats/text.hpp"

namespace trainsim {
namespace {

/// Declares one command's options.
class Usage {
 public:
  Usage(CLI::App& app, Arguments& arguments, const char* name, const char* summary,
        const std::string& example)
      : command_(app.add_subcommand(name, summary)), arguments_(arguments) {
    command_->footer("Example:\n  trainsim " + example);
    command_->add_flag("--json", arguments.json, "Print the result as JSON");
  }

  Usage& files(const char* name, const char* help, int most = 1) {
    command_->add_option(name, arguments_.files, help)
        ->required()
        ->expected(1, most)
        ->allow_extra_args(most > 1)
        ->type_name("");
    return *this;
  }
  Usage& text(const char* flag, Arguments::Text Arguments::*field, const char* type, const char* help,
              bool is_required = false) {
    command_
        ->add_option_function<std::string>(
            flag, [&value = arguments_.*field](const std::string& given) { value = given; }, help)
        ->type_name(type)
        ->required(is_required);
    return *this;
  }
  Usage& list(const char* flag, std::vector<std::string> Arguments::*field, const char* type,
              const char* help, bool is_required = false) {
    command_->add_option(flag, arguments_.*field, help)
        ->type_name(type)
        ->allow_extra_args(false)
        ->required(is_required);
    return *this;
  }
  Usage& flag(const char* name, bool Arguments::*field, const char* help) {
    command_->add_flag(name, arguments_.*field, help);
    return *this;
  }

  Usage& settable() {
    return list("--set", &Arguments::set, "KEY=VALUE", "Override a key, such as recovery.restart=3min");
  }
  Usage& scenario() { return files("SCENARIO", "A scenario's YAML file").settable(); }
  Usage& platform() { return files("PLATFORM", "A blueprint, a SimGrid XML file, or a scenario").settable(); }
  Usage& varied(bool is_required = false) {
    return list("--vary", &Arguments::vary, "KEY=A,B", "Try each value; several make a grid", is_required);
  }
  Usage& study() {
    return text("--html", &Arguments::html, "FILE", "Also write a self-contained report")
        .text("-j,--jobs", &Arguments::jobs, "N", "Cores to use (default: all); results do not depend on it");
  }

 private:
  CLI::App* command_;
  Arguments& arguments_;
};

void declare_studies(CLI::App& app, Arguments& arguments) {
  using A = Arguments;
  Usage(app, arguments, "run", "Predict step time, MFU, memory, goodput, power and cost",
        "run scenarios/llama3-405b.yaml --set recovery.restart=3min")
      .scenario()
      .study()
      .text("--trace", &A::trace, "FILE.json", "Write one step for Perfetto")
      .text("--power", &A::power, "FILE.csv", "Write the power through steps, a checkpoint and a crash");
  Usage(app, arguments, "compare", "Say which design is better, by how much, and why",
        "compare scenarios/llama3-70b.yaml --vary platform.fabric.oversubscription=1,2")
      .files("SCENARIO", "Scenarios' YAML files", 1000)
      .settable()
      .varied()
      .study();
  Usage(app, arguments, "tune", "Find the best checkpoint interval, and what restarts and spares buy",
        "tune scenarios/llama3-405b.yaml --restart 1min,3min,10min")
      .scenario()
      .varied()
      .study()
      .text("--restart", &A::restart, "A,B", "Restart times to try, such as 1min,3min")
      .text("--spares", &A::spares, "A,B", "Spare nodes to try, such as 0,16,2%");
  Usage(app, arguments, "search", "Find the fastest parallel layouts that fit in memory",
        "search scenarios/llama3-70b.yaml -o fastest.yaml")
      .scenario()
      .study()
      .text("--top", &A::top, "N", "How many to show (default: 5)")
      .text("-o,--output", &A::output, "FILE.yaml", "Write a scenario with the fastest");
  Usage(app, arguments, "sweep", "Run a grid into DIR/results.csv; run it again to resume",
        "sweep scenarios/llama3-70b.yaml --vary failures.scale=1,2,4 -o sweep")
      .scenario()
      .varied(true)
      .study()
      .text("-o,--output", &A::output, "DIR", "The sweep's folder", true)
      .text("--shard", &A::shard, "I/N", "Run only this share of the points, from 1/N")
      .flag("--slurm", &A::slurm, "Submit the shards as a Slurm job array")
      .text("--shards", &A::shards, "N", "With --slurm: how many (default: one a point, up to 16)");
  Usage(app, arguments, "size", "Make a first estimate from 6ND",
        "size --params 70B --tokens 15T --gpus 4096")
      .text("--params", &A::params, "COUNT", "Parameters, such as 70B")
      .text("--model", &A::model, "MODEL", "Or a model's name or config.json")
      .text("--tokens", &A::tokens, "COUNT", "Tokens to train on, such as 15T", true)
      .text("--gpus", &A::gpus, "N", "GPUs to train on")
      .text("--deadline", &A::deadline, "TIME", "Or the time allowed, such as 47d")
      .text("--gpu", &A::gpu, "GPU", "Default: h100-sxm")
      .text("--mfu", &A::mfu, "SHARE", "Default: 40%")
      .text("--goodput", &A::goodput, "SHARE", "Default: 95%")
      .text("-o,--output", &A::output, "FILE.yaml", "Write the starter scenario");
}

void declare_cluster_commands(CLI::App& app, Arguments& arguments) {
  using A = Arguments;
  Usage(app, arguments, "platform", "Print the bill of materials, and write the SimGrid platform",
        "platform platforms/h100-4096.yaml -o cluster.xml")
      .platform()
      .text("-o,--output", &A::output, "FILE.xml", "Write the SimGrid platform file");
  Usage(app, arguments, "collective", "Predict nccl-tests' table, or check a real one",
        "collective platforms/h100-4096.yaml --op all_reduce --bytes 1MiB,1GiB --nodes 4")
      .platform()
      .text("--op", &A::op, "OP", "all_reduce, all_gather, reduce_scatter, broadcast, alltoall or sendrecv")
      .text("--bytes", &A::bytes, "A,B", "Sizes, as in nccl-tests' size column")
      .text("--check", &A::check, "LOG", "Judge an nccl-tests log; the exit status is 1 if it is too slow")
      .text("--tolerance", &A::tolerance, "SHARE",
            "With --check: how much slower is acceptable (default: 20%)")
      .text("--nodes", &A::nodes, "N", "Default: all, or the log's")
      .text("--gpus-per-node", &A::gpus_per_node, "K", "Default: all, or the log's")
      .text("--algorithm", &A::algorithm, "A",
            "One of those in `trainsim list` (default: auto, as NCCL picks)")
      .text("--placement", &A::placement, "P", "packed (default), fragmented or random")
      .text("--seed", &A::seed, "N", "For placement and hashing (default: 1)");
  Usage(app, arguments, "import", "Make a platform from Slurm's topology or ibnetdiscover",
        "import topology.conf --gpu h100-sxm -o cluster.xml")
      .files("FILE", "topology.conf, topology.yaml, or the output of ibnetdiscover")
      .list("--set", &A::set, "KEY=VALUE",
            "A blueprint key that the file cannot tell, such as gpus_per_node=4")
      .text("--gpu", &A::gpu, "GPU", "Default: h100-sxm")
      .text("-o,--output", &A::output, "FILE.xml", "The platform file to write");
  Usage(app, arguments, "calibrate", "Fit a scenario to your own measurements",
        "calibrate run.yaml --nccl-tests all_reduce.log --training-log train.log -o fitted.yaml")
      .scenario()
      .list("--nccl-tests", &A::nccl_tests, "LOG", "An nccl-tests log; may be repeated")
      .text("--training-log", &A::training_log, "LOG", "A Megatron-LM log of the scenario's job")
      .text("-o,--output", &A::output, "FILE.yaml", "The scenario to write, on top of the original", true);
  Usage(app, arguments, "show", "Print every resolved value and where it came from",
        "show scenarios/llama3-405b.yaml")
      .scenario();
  Usage(app, arguments, "list", "Print the built-in names", "list");
}

/// CLI11 only says that a word was not expected.
void check_spelling(CLI::App& app, const std::vector<std::string>& words) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (words.front().starts_with('-')) return;
  if (std::ranges::count(names, words.front()) == 0)
    throw InputError(in_quotes(words.front()) + " is not a command. " + suggest(words.front(), names));
  names.clear();
  for (const CLI::Option* option : app.get_subcommand(words.front())->get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  for (const std::string& word : words) {
    if (word == "--") return;
    const std::string flag = word.substr(0, word.find('='));
    if (flag.starts_with("--") && std::ranges::count(names, flag) == 0)
      throw InputError(words.front() + " has no option " + printable(flag) + ". " + suggest(flag, names));
  }
}

}  // namespace

std::optional<Arguments> parse_arguments(int count, const char* const* words) {
  Arguments arguments;
  arguments.words.assign(words + 1, words + count);
  CLI::App app("trainsim simulates a training run on a GPU cluster.", "trainsim");
  app.set_version_flag("--version", "trainsim " TRAINSIM_VERSION);
  app.require_subcommand(1);
  app.footer(
      "`trainsim COMMAND --help` lists a command's options.\nExit status: 0 done, 2 the input is wrong, 1 "
      "anything else.");
  declare_studies(app, arguments);
  declare_cluster_commands(app, arguments);
  if (arguments.words.empty())
    throw InputError("name a command, such as `trainsim run SCENARIO`. `trainsim --help` lists them.");
  check_spelling(app, arguments.words);
  try {
    app.parse(count, words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(printable(error.what()) + ". See `trainsim " +
                     (app.get_subcommands().empty() ? "" : arguments.words.front() + " ") + "--help`.");
  }
  arguments.command = app.get_subcommands().front()->get_name();
  return arguments;
}

}  // namespace trainsim
