#include <re2/re2.h>

#include <numeric>

#include "sim/formats/launch/readers.hpp"
#include "sim/formats/logs/logs.hpp"
#include "sim/text/quantities.hpp"

namespace trainsim {
namespace {

/// The number that follows a label, and any colon or equals sign.
std::optional<double> number_after(std::string_view line, std::string_view label) {
  const std::size_t at = line.find(label);
  if (at == std::string_view::npos) return std::nullopt;
  line.remove_prefix(std::min(line.find_first_not_of(" \t:=", at + label.size()), line.size()));
  std::string digits(line.substr(0, line.find_first_not_of("0123456789.,e+-")));
  std::erase(digits, ',');
  return plain_number(digits);
}

/// The reports of step times, run by run.
class Reports {
 public:
  explicit Reports(const std::string& file) : file_(file) {}

  void read(std::string_view line) {
    Report report{.time = number_after(line, "elapsed time per iteration (ms)").value_or(0) / 1000};
    for (const char* label : {"elapsed time per iteration (s)", "train_step_timing in s"})
      report.time = report.time > 0 ? report.time : number_after(line, label).value_or(0);
    const double rate =
        report.time == 0 && contains(line, "step") ? number_after(line, " tps:").value_or(0) : 0;
    if (rate > 0) report.time = 1 / rate;
    if (!(report.time > 0 && report.time < 1e7)) return;
    report.batch =
        number_after(line, "global batch size").value_or(number_after(line, "global_batch_size").value_or(0));
    std::optional<double> step;
    for (const char* label : {"global_step", "step:", "iteration "})
      step = step ? step : number_after(line, label);
    // Several ranks may report, and not quite in order.
    constexpr double disorder = 2;
    if (step && *step < last_step_ - disorder) end_run();
    last_step_ = std::max(last_step_, step.value_or(0));
    is_per_token_ = rate > 0;
    constexpr std::ptrdiff_t most_kept = 1 << 20;
    if (std::ssize(reports_) == most_kept) reports_.erase(reports_.begin(), reports_.begin() + most_kept / 2);
    reports_.push_back(report);
    ++count_;
  }

  void end_run() {
    constexpr std::size_t most_runs = 1000;
    if (runs.size() == most_runs) runs.erase(runs.begin());
    if (reports_.size() > 1) runs.push_back(summary());
    batch = reports_.size() > 1 ? reports_.back().batch : batch;
    reports_.clear();
    count_ = 0;
    last_step_ = 0;
  }

  std::vector<LoggedSteps> runs;
  double batch = 0;  ///< At the end of the last run; 0 if it does not say.

 private:
  struct Report {
    double time = 0;
    double batch = 0;
  };

  LoggedSteps summary() const {
    // A report this far from the median held a checkpoint, an evaluation or a stall.
    constexpr double spike = 0.05;
    // The first report includes start-up, and a batch that is ramping up makes other steps.
    std::vector<double> times;
    for (const Report& report : std::span(reports_).subspan(1)) {
      if (report.batch == reports_.back().batch) times.push_back(report.time);
    }
    std::ranges::sort(times);
    const double median = times[(times.size() - 1) / 2];
    std::erase_if(times, [&](double time) { return std::abs(time / median - 1) > spike; });
    const auto steady = static_cast<int>(times.size());
    return {file_, Seconds(std::accumulate(times.begin(), times.end(), 0.0) / steady), is_per_token_, steady,
            count_ - steady};
  }

  const std::string& file_;
  std::vector<Report> reports_;
  int count_ = 0;
  double last_step_ = 0;
  bool is_per_token_ = false;
};

/// What a log says of its job's settings.
class Announcements {
 public:
  explicit Announcements(const std::string& file)
      : arguments_{Framework::megatron, file, Arguments::Absence::unknown, true} {}

  void read(std::string_view line, std::string_view lower, int number) {
    number_ = number;
    if (config_margin_) return read_config(line);
    if (contains(lower, "* experiment configuration *")) awaits_config_ = true;
    if (awaits_config_ && start_nemos_config(line)) return;
    read_figures(lower);
    if (const std::size_t at = lower.find("_target_:");
        at != std::string_view::npos && contains(lower, "configcontainer")) {
      start_config(line, at);
    }
    // A long name leaves a single dot, or none.
    static const RE2 argument(R"((?:^|\s)(\w+) \.+ ?(.*)|(?:^|\s)(\w{46,})\s+(.*))");
    std::array<std::string, 4> parts;
    const bool has_dots =
        contains(lower, " ...") || (is_in_dump_ && arguments_.values.size() < limits::arguments);
    if (has_dots &&
        RE2::PartialMatch({line.data(), line.size()}, argument, parts.data(), &parts[1], &parts[2],
                          &parts[3]) &&
        (is_in_dump_ || !has_seen_dump_) && arguments_.values.size() < limits::arguments / 2)
      set(parts[0] + parts[2], parts[1] + parts[3]);
    if (const auto size = number_after(lower, "padded vocab (size"))
      set("tokenizer_vocab_size", fmt::format("{:.0f}", *size));
    if (contains(lower, "end of arguments")) is_in_dump_ = false;
    if (contains(lower, "building ") || contains(lower, "trainer is init") || contains(lower, "applied ") ||
        contains(lower, "compiling each"))
      read_titan(std::string(lower));
  }

  /// Whether this line starts the arguments of a run.
  bool starts_over(std::string_view lower) {
    if (!contains(lower, "- arguments -")) return false;
    arguments_.values.clear();
    logged_ = {};
    rank_parameters_.clear();
    is_in_dump_ = has_seen_dump_ = true;
    return true;
  }

  Arguments finish() {
    // Even Megatron of 2021 prints over a hundred. Fewer are an excerpt.
    constexpr std::size_t whole_dump = 60;
    if (config_margin_) read_config("---");
    if (arguments_.values.size() >= whole_dump && !is_in_dump_)
      arguments_.absence = Arguments::Absence::usual;
    Said said(arguments_);
    const auto degree = [&](const char* name) { return said.count(name).value_or(1); };
    // Each rank counts its own experts, so only a dense model's counts add up.
    const bool has_every_rank =
        !rank_parameters_.empty() && degree("expert_model_parallel_size") == 1 && !said.on("deepspeed") &&
        1.0 * std::ssize(rank_parameters_) ==
            1.0 * degree("tensor_model_parallel_size") * degree("pipeline_model_parallel_size");
    for (const auto& [rank, count] : has_every_rank ? rank_parameters_ : decltype(rank_parameters_)())
      logged_.parameters = logged_.parameters.value_or(0) + count;
    logged_.tells_gpus = said.lists("world_size") || said.lists("parallelism.data_parallel_shard_degree");
    arguments_.logged = logged_;
    return arguments_;
  }

 private:
  void set(std::string_view name, std::string_view text) {
    arguments_.set(name, text, {arguments_.file, static_cast<int>(number_)});
  }

  void read_figures(std::string_view lower) {
    static const RE2 of_rank(
        R"(number of parameters on \([\w, ]+\) model parallel rank \(([\d, ]+)\): (\d+))");
    static const RE2 of_model(R"(size: ([\d,]+) total parameters)");
    static const RE2 titans_memory(R"(memory: +([\d.]+)gib\()");
    constexpr Bytes mebibyte{1024.0 * 1024};
    const re2::StringPiece line(lower.data(), lower.size());
    std::string text;
    double number = 0;
    if (contains(lower, " parameters")) {
      if (RE2::PartialMatch(line, of_rank, &text, &number) && rank_parameters_.size() < limits::arguments)
        rank_parameters_[text] = number;
      if (RE2::PartialMatch(line, of_model, &text)) logged_.parameters = number_after(":" + text, ":");
    }
    std::optional<Bytes> peak;
    if (const auto megatrons = number_after(lower, "max allocated")) peak = mebibyte * *megatrons;
    if (contains(lower, "gib(") && RE2::PartialMatch(line, titans_memory, &number))
      peak = mebibyte * 1024 * number;
    if (peak > logged_.peak_memory.value_or(Bytes())) logged_.peak_memory = peak;
  }

  /// Blank lines stand for those before it, so that an error has the log's own line.
  void start_config(std::string_view line, std::size_t margin) {
    config_margin_ = margin;
    config_ = std::string(number_ - 1 < 100'000 ? number_ - 1 : 0, '\n').append(line.substr(margin)) + "\n";
  }

  /// NeMo's starts at the first key after its heading.
  bool start_nemos_config(std::string_view line) {
    static const RE2 key(R"((?:\s*\d+:)?\s+([a-z_]\w*):(?: .*)?)");
    re2::StringPiece name;
    if (!RE2::FullMatch({line.data(), line.size()}, key, &name)) return false;
    awaits_config_ = false;
    start_config(line, name.data() - line.data());
    return true;
  }

  /// Megatron-Bridge and NeMo print their YAML, which may have a launcher's prefix on each line.
  void read_config(std::string_view line) {
    static const RE2 yaml(R"(\s.*|- .*|\w+:( .*)?|)");
    const std::string own(line.substr(std::min(*config_margin_, line.size())));
    const bool is_a_message = contains(line.substr(0, *config_margin_), "[NeMo");
    if (line != "---" && !is_a_message && RE2::FullMatch(own, yaml) && config_.size() < limits::yaml_bytes) {
      config_ += own + "\n";
      return;
    }
    config_margin_.reset();
    arguments_ = read_bridge(parse_yaml(config_, Place::in({arguments_.file}).source), arguments_.file);
    has_seen_dump_ = true;
  }

  void read_titan(const std::string& line) {
    if (has_seen_dump_) return;
    const auto set_titan = [&](const std::string& name, const std::string& text) {
      arguments_.framework = Framework::torchtitan;
      set(name, text);
    };
    const auto set_degree = [&](const std::string& axis, const std::string& degree) {
      static const std::map<std::string, std::string> names{
          {"pp", "pipeline_parallel"},         {"dp_replicate", "data_parallel_replicate"},
          {"dp_shard", "data_parallel_shard"}, {"cp", "context_parallel"},
          {"tp", "tensor_parallel"},           {"ep", "expert_parallel"},
          {"etp", "expert_tensor_parallel"}};
      if (names.contains(axis)) set_titan("parallelism." + names.at(axis) + "_degree", degree);
    };
    const bool knows_titan = arguments_.framework == Framework::torchtitan;
    std::string first;
    std::string second;
    if (contains(line, "device mesh")) {
      for (const char* axis : {"pp", "dp_replicate", "dp_shard", "cp", "tp"}) set_degree(axis, "1");
      for (re2::StringPiece rest(line); RE2::FindAndConsume(&rest, R"((\w+)=(\d+))", &first, &second);)
        set_degree(first, second);
      const bool has_lists = RE2::PartialMatch(line, R"(\[('.*')\], \[(.*)\])", &first, &second);
      const auto axes = split(first, ',');
      const auto degrees = split(second, ',');
      for (std::size_t at = 0; has_lists && at < std::min(axes.size(), degrees.size()); ++at)
        set_degree(replaced(std::string(axes[at]), RE2(R"(\W)"), ""), std::string(degrees[at]));
    } else if (!knows_titan && !contains(line, "[titan]")) {
      // Other programs build and apply things too.
      return;
    } else if (RE2::PartialMatch(line, R"(building (\w+) ([\w.-]+)(?: with .*\(| with \{|\s*$))", &first,
                                 &second) &&
               !arguments_.values.contains("model.name") && first != "device") {
      set_titan("model.name", first);
      set_titan("model.flavor", second);
    } else if (RE2::PartialMatch(line, R"(applied (full|selective)(ac)? activation checkpointing)", &first,
                                 &second)) {
      set_titan(second.empty() ? "activation_checkpoint.mode" : "activation_checkpoint.policy", first);
    } else if (contains(line, "compiling each")) {
      set_titan("compile.enable", "True");
    } else if (contains(line, "applied cpu offloading")) {
      set_titan("training.enable_cpu_offload", "True");
    } else if (RE2::PartialMatch(line, R"((\d+) tokens per dp rank, (\d+) tokens per train step)", &first,
                                 &second)) {
      // In a pipeline, the first is for all of its micro-batches.
      if (Said(arguments_).count("parallelism.pipeline_parallel_degree") == 1)
        set_titan("training.num_tokens_per_microbatch_per_dp_rank", first);
      set_titan("training.num_tokens_per_train_step", second);
    }
    for (const auto& [label, name] : {std::pair{"local batch size", "training.local_batch_size"},
                                      {"global batch size", "training.global_batch_size"},
                                      {"sequence length", "training.seq_len"},
                                      {"maximum context length", "training.seq_len"},
                                      {"total steps", "training.steps"}}) {
      if (const auto number = number_after(line, label); number && contains(line, "trainer is init"))
        set_titan(name, fmt::format("{:.0f}", *number));
    }
  }

  Arguments arguments_;
  int number_ = 0;
  bool is_in_dump_ = false;
  bool has_seen_dump_ = false;
  bool awaits_config_ = false;
  Arguments::Logged logged_;
  std::map<std::string, double> rank_parameters_;
  std::optional<std::size_t> config_margin_;
  std::string config_;
};

}  // namespace

TrainingLog read_training_log(const std::function<void(const LineReader&)>& read, const std::string& file) {
  Reports reports(file);
  Announcements announcements(file);
  int number = 0;
  read([&](std::string_view raw) {
    const std::string plain = contains(raw, "\x1B") ? without_colour_codes(raw) : "";
    const std::string_view line = contains(raw, "\x1B") ? plain : raw;
    const std::string lower = lowercase(line);
    number += number < std::numeric_limits<int>::max() ? 1 : 0;
    if (announcements.starts_over(lower)) reports.end_run();
    announcements.read(line, lower, number);
    reports.read(lower);
  });
  reports.end_run();
  TrainingLog log{announcements.finish(), std::move(reports.runs)};
  if (reports.batch > 0 && log.arguments.framework == Framework::megatron)
    log.arguments.set("logged_batch_size", fmt::format("{:.0f}", reports.batch), {file});
  return log;
}

}  // namespace trainsim
