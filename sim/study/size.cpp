#include "sim/study/size.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "models/collectives/algorithm.hpp"
#include "models/input_error.hpp"
#include "sim/formats/limits.hpp"
#include "sim/formats/scenario/readers.hpp"
#include "sim/study/platform.hpp"

namespace trainsim {
namespace {

// The usual figures for a first estimate; all are assumptions.
constexpr Bytes state_per_parameter{16};
constexpr Seconds save_time{30};
constexpr double tokens_per_step = 16e6;
constexpr double achieved_nic_share = 0.8;
constexpr int starter_sequence = 8192;

Tree flag_tree(const std::string& flag, const std::string& key, const std::string& value) {
  const Place place{std::make_shared<const Source>(Source{flag})};
  Tree tree = Tree::map(place);
  tree.set(key, value.starts_with('{') ? parse_yaml(value, place.source) : Tree::scalar(value, place));
  return tree;
}

/// A dense decoder in Llama's proportions, with about this many parameters.
std::string model_of_size(double parameters) {
  // A layer has about 12.75 hidden^2 weights, and the model is about 100 times as wide as it is deep.
  Model model;
  model.layers = 1;
  model.hidden =
      static_cast<int>(std::max(1.0, std::round(std::cbrt(parameters * 100 / 12.75) / 1024))) * 1024;
  model.head_dim = 128;
  model.heads = model.hidden / model.head_dim;
  model.kv_heads = 8;
  model.ffn = model.hidden * 7 / 2;
  const double per_layer = total_parameters(model);
  model.vocab = 128256;
  const double layers = std::clamp(std::round((parameters - 2.0 * model.vocab * model.hidden) / per_layer),
                                   1.0, 1.0 * limits::layers);
  return fmt::format(
      "{{layers: {}, hidden: {}, heads: {}, kv_heads: 8, ffn: {}, vocab: {}}}  # a guess in Llama's "
      "proportions",
      layers, model.hidden, model.heads, model.ffn, model.vocab);
}

std::string as_yaml_value(const std::string& name) {
  if (name.starts_with('{')) return printable(name);
  std::error_code ignored;
  return std::string(trim(to_yaml(Tree::scalar(
      std::filesystem::exists(name, ignored) ? std::filesystem::absolute(name).string() : name, {}))));
}

std::string starter_scenario(const SizeQuestion& question, int nodes, int replicas) {
  // Each replica gets a power of two of sequences, so that all the GPUs can work.
  const double batch =
      replicas *
      std::exp2(std::max(0.0, std::round(std::log2(std::min(tokens_per_step, question.tokens / 1000) /
                                                   starter_sequence / replicas))));
  return fmt::format(
      "platform: {{gpu: {}, nodes: {}}}\nmodel: {}\ntraining: {{sequence_length: {}, global_batch: {:.0f}, "
      "tokens: {:g}}}\nparallelism: auto\n",
      as_yaml_value(question.gpu), nodes,
      question.model ? as_yaml_value(*question.model) : model_of_size(*question.parameters), starter_sequence,
      batch, question.tokens);
}

}  // namespace

Json size_study(const SizeQuestion& question) {
  Reading reading;
  double parameters = question.parameters.value_or(0);
  double active = parameters;
  if (question.model) {
    Section holder(flag_tree("--model", "model", *question.model), "", reading);
    const Model model = read_model(holder);
    parameters = total_parameters(model);
    active = active_parameters(model);
  }
  Tree blueprint = flag_tree("--gpu", "gpu", question.gpu);
  Section holder(blueprint, "", reading);
  const Gpu gpu = read_gpu(holder);

  const Flops flops(6 * active * question.tokens);
  const Seconds gpu_time = flops / (gpu.bf16_flops * question.mfu);
  const double gpus = question.gpus
                          ? *question.gpus
                          : round_up(gpu_time / (*question.deadline * question.goodput), gpu.node.gpus);
  if (gpus > limits::gpus)
    throw InputError(fmt::format("--deadline: this needs {} GPUs, past the limit of {}. Allow more time.",
                                 show_whole(gpus), show_whole(limits::gpus)));
  const int nodes = ceil_div(static_cast<int>(gpus), gpu.node.gpus);
  blueprint.set("nodes", Tree::scalar(std::to_string(nodes), blueprint.place));
  const Platform platform = read_platform(blueprint, reading, {});

  // Tensor parallelism fills a node, and the pipeline is as deep as leaves half the memory for activations.
  const int tensor = std::min(gpu.node.gpus, static_cast<int>(gpus));
  const double stages_needed = std::ceil(state_per_parameter * parameters / tensor / (gpu.memory / 2));
  const int pipeline =
      std::min(static_cast<int>(gpus / tensor),
               static_cast<int>(std::bit_ceil(static_cast<unsigned>(std::min(1e6, stages_needed)))));
  const int replicas = std::max(1, static_cast<int>(gpus / tensor / pipeline));
  const Bytes buffer = Bytes(2) * parameters / tensor / pipeline;
  const Bytes sent = buffer * bus_factor(Op::all_reduce, replicas);

  Fleet fleet;
  fleet.domain_of_node.resize(nodes);
  Section defaults(Tree::map(blueprint.place), "", reading);
  const Seconds mtbf = mtbf_of(causes_for_job(read_failures(defaults), fleet), is_unplanned);
  const Seconds interval = young_daly_interval(mtbf, save_time);
  const Bytes checkpoint = checkpoint_bytes_per_parameter * parameters;
  const Watts compute_power = platform.power.node * nodes;

  Json result = new_result(reading.warnings);
  if (state_per_parameter * parameters > gpu.memory * gpus)
    add_warning(result, "the training state alone does not fit in these GPUs' memory. Use more of them.");
  result.update({{"parameters", parameters},
                 {"active_parameters", active},
                 {"tokens", question.tokens},
                 {"gpu", gpu.name},
                 {"mfu", question.mfu},
                 {"goodput", question.goodput},
                 {"flops", flops.value()},
                 {"gpu_hours", gpu_time / hour},
                 {"gpus", static_cast<int>(gpus)},
                 {"nodes", nodes},
                 {"days", gpu_time / gpus / question.goodput / day},
                 {"state_bytes", (state_per_parameter * parameters).value()},
                 {"checkpoint_bytes", checkpoint.value()},
                 {"checkpoint_bytes_per_s", (checkpoint / save_time).value()},
                 {"job_mtbf_s", mtbf.value()},
                 {"young_daly_interval_s", interval.value()},
                 {"restart_gain", exact_goodput(mtbf, interval, save_time, 3 * minute) -
                                      exact_goodput(mtbf, interval, save_time, 10 * minute)},
                 {"step_time_s", (gpu_time / gpus * tokens_per_step / question.tokens).value()}});
  result["gradient_all_reduce"] = {
      {"tensor", tensor},
      {"pipeline", pipeline},
      {"buffer_bytes", buffer.value()},
      {"sent_bytes", sent.value()},
      {"time_s", (sent / (gpu.node.nic_bandwidth * achieved_nic_share)).value()}};
  result["fabric"] = fabric_json(platform);
  result["power"] = {{"it_w", compute_power.value()},
                     {"facility_w", (compute_power * platform.power.pue).value()},
                     {"swing_w", ((gpu.max_power - gpu.idle_power) * gpus).value()}};
  result["spare_nodes"] = {{"low", static_cast<int>(std::ceil(0.02 * nodes))},
                           {"high", static_cast<int>(std::ceil(0.05 * nodes))}};
  result["scenario"] = starter_scenario(question, nodes, replicas);
  return result;
}

}  // namespace trainsim
