#include "sim/study/decision/size/size.hpp"

#include <bit>

#include "models/facility/fabric_parts.hpp"
#include "models/limits.hpp"
#include "models/training/optimizer.hpp"

namespace trainsim {
namespace {

// The usual figures for a first estimate; all are assumptions.
constexpr Bytes state_per_parameter{16};
constexpr Seconds save_time{30};
constexpr double tokens_per_step = 16e6;
constexpr double achieved_nic_share = 0.8;

/// A dense decoder in Llama's proportions, with about this many parameters.
Model model_of_size(double parameters) {
  // A layer has about 12.75 hidden^2 weights, and the model is about 100 times as wide as it is deep.
  Model model;
  model.layers = 1;
  model.hidden =
      static_cast<int>(std::max(1.0, std::round(std::cbrt(parameters * 100 / 12.75) / 1024))) * 1024;
  model.head_dim = model.value_dim = 128;
  model.heads = model.hidden / model.head_dim;
  model.kv_heads = 8;
  model.ffn = model.hidden * 7 / 2;
  const double per_layer = total_parameters(model);
  model.vocab = 128256;
  model.layers = std::clamp(std::round((parameters - 2.0 * model.vocab * model.hidden) / per_layer), 1.0,
                            1.0 * limits::layers);
  return model;
}

void add_layout(SizeResult& size) {
  const SizeQuestion& question = size.question;
  const Gpu& gpu = question.gpu;
  // Tensor parallelism fills a node, and the pipeline is as deep as leaves half the memory for activations.
  size.tensor = std::min(gpu.node.gpus, size.gpus);
  const double stages = std::min(1e6, std::ceil(size.state / size.tensor / (gpu.memory / 2)));
  size.pipeline = std::min<int>(size.gpus / size.tensor, std::bit_ceil(static_cast<unsigned>(stages)));
  const int replicas = std::max(1, size.gpus / size.tensor / size.pipeline);
  size.gradient_buffer = Bytes(2) * size.parameters / size.tensor / size.pipeline;
  size.gradients_sent = size.gradient_buffer * bus_factor(Op::all_reduce, replicas);
  size.gradient_time = size.gradients_sent / (gpu.node.nic_bandwidth * achieved_nic_share);

  // Each replica gets a power of two of sequences, so that all the GPUs can work.
  const double sequences =
      std::min(tokens_per_step, question.tokens / 1000) / question.sequence_length / replicas;
  size.starter.training.global_batch = replicas * std::exp2(std::max(0.0, std::round(std::log2(sequences))));
  size.starter.training.sequence_length = question.sequence_length;
  size.starter.model = question.model.value_or(model_of_size(size.parameters));
}

}  // namespace

SizeResult size_study(const SizeQuestion& question) {
  const Gpu& gpu = question.gpu;
  SizeResult size;
  size.question = question;
  size.parameters = question.model ? total_parameters(*question.model) : *question.parameters;
  size.active_parameters = question.model ? active_parameters(*question.model) : size.parameters;
  size.flops = Flops(6 * size.active_parameters * question.tokens);
  size.gpu_time = size.flops / (gpu.bf16_flops * question.mfu);
  const double gpus = question.gpus ? *question.gpus
                                    : round_up(size.gpu_time / (*question.deadline * question.goodput),
                                               std::max(gpu.node.gpus, gpu.node.nvlink_domain));
  if (gpus > limits::gpus)
    throw InputError("--deadline: this needs {} GPUs, past the limit of {}. Allow more time.",
                     show_whole(gpus), show_whole(limits::gpus));
  size.gpus = static_cast<int>(gpus);
  size.nodes = ceil_div(size.gpus, gpu.node.gpus);
  size.wall_time = size.gpu_time / gpus / question.goodput;
  size.step = size.gpu_time / gpus * tokens_per_step / question.tokens;
  size.state = state_per_parameter * size.parameters;
  if (size.state > gpu.memory * gpus)
    size.warn(Concern::does_not_fit, "--gpus",
              "the training state alone does not fit in these GPUs' memory. Use more of them.");
  add_layout(size);

  const Platform platform = question.platform_of(size.nodes);
  size.racks = ceil_div(size.nodes, platform.power.nodes_per_rack);
  size.job_mtbf =
      mtbf_of(causes_for_job(question.failures, whole_fleet(question.failures, platform)), interrupts);
  size.interval = young_daly_interval(size.job_mtbf, save_time);
  const auto goodput = [&](Seconds restart) {
    return exact_goodput(size.job_mtbf, size.interval, save_time, restart);
  };
  size.restart_gain = goodput(3 * minute) - goodput(10 * minute);
  size.checkpoint = checkpoint_bytes_per_parameter(Training()) * size.parameters;
  size.checkpoint_rate = size.checkpoint / save_time;
  size.fewest_spares = std::ceil(0.02 * size.nodes);
  size.most_spares = std::ceil(0.05 * size.nodes);

  size.fabric = platform.parts();
  size.it_power = platform.power.node * size.nodes;
  size.facility_power = size.it_power * platform.power.pue;
  size.swing = (gpu.max_power - gpu.idle_power) * gpus;
  return size;
}

}  // namespace trainsim
