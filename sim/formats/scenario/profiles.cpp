#include "sim/formats/scenario/readers.hpp"

namespace trainsim {
namespace {

FlopRate tflops(double count) { return FlopRate(count * 1e12); }

UsualNode read_usual_node(Section node) {
  UsualNode usual;
  usual.gpus = node.required("gpus", whole(1, 1024), "8");
  usual.nvlink_domain = node.required("nvlink_domain", whole(1, 4096), "8");
  usual.per_rack = node.required("per_rack", whole(1, 1000), "4");
  usual.nic_bandwidth = node.required("nic_bandwidth", between(parse_bandwidth, "1Mbps", "1PB/s"), "400Gbps");
  usual.host_power = node.required("host_power", between(parse_power, "0", "10MW"), "4.4kW");
  usual.price = node.required("price", between(parse_dollars, "0", "1B"), "250000");
  node.finish();
  return usual;
}

}  // namespace

Gpu read_gpu(Section& platform) {
  auto [keys, name] = open_reusable(platform, "gpu", Presets::gpus, "h100-sxm");
  if (!keys.has("node"))
    keys.fail("", "is not a whole GPU. Start from the nearest one, as in {base: h100-sxm, memory: 94GB}.");
  const auto bandwidth = between(parse_bandwidth, "1MB/s", "1PB/s");
  const auto efficiency = between(parse_number, "0.01", "1");
  const auto latency = between(parse_duration, "0", "1s");
  Gpu gpu;
  gpu.name = name;
  gpu.bf16_flops = tflops(keys.required("bf16_tflops", between(parse_number, "0.001", "1e7"), "989"));
  gpu.fp8_flops = tflops(keys.required("fp8_tflops", between(parse_number, "0", "1e7"), "1979"));
  gpu.multiprocessors = keys.required("multiprocessors", whole(1, 100'000), "132");
  gpu.memory = keys.required("memory", between(parse_bytes, "1MB", "1PB"), "80GB");
  gpu.memory_bandwidth = keys.required("memory_bandwidth", bandwidth, "3.35TB/s");
  gpu.nvlink_bandwidth = keys.required("nvlink_bandwidth", bandwidth, "450GB/s");
  gpu.host_bandwidth = keys.required("host_bandwidth", bandwidth, "25GB/s");
  gpu.max_power = keys.required("max_power", between(parse_power, "1W", "1MW"), "700W");
  gpu.idle_power = keys.required("idle_power", between(parse_power, "0", "1MW"), "100W");
  if (gpu.idle_power > gpu.max_power) keys.fail("max_power", "is below idle_power. Raise it, or lower that.");
  gpu.memory_efficiency = keys.required("memory_efficiency", efficiency, "0.88");
  gpu.gemm_efficiency = keys.required("gemm_efficiency", efficiency, "0.8");
  gpu.gemm_ramp = keys.required("gemm_ramp", between(parse_number, "0", "10000"), "150");
  gpu.attention_efficiency = keys.required("attention_efficiency", efficiency, "0.65");
  gpu.portable_attention_efficiency = keys.required("portable_attention_efficiency", efficiency, "0.35");
  gpu.kernel_latency = keys.required("kernel_latency", latency, "3us");
  gpu.sustained_clock = keys.required("sustained_clock", efficiency, "0.9");
  gpu.sustained_clock_fp8 = keys.required("sustained_clock_fp8", efficiency, "0.8");
  gpu.speed_spread = keys.required("speed_spread", between(parse_number, "0", "0.2"), "0.01");
  gpu.nvlink_efficiency = keys.required("nvlink_efficiency", efficiency, "0.82");
  gpu.nvls_efficiency = keys.required("nvls_efficiency", between(parse_number, "0", "1"), "0.85");
  gpu.low_latency_bandwidth = keys.required("low_latency_bandwidth", bandwidth, "141GB/s");
  gpu.collective_latency = keys.required("collective_latency", latency, "0");
  gpu.node = read_usual_node(keys.section("node"));
  keys.finish();
  return gpu;
}

Software read_software(Section& training) {
  // A map without a base adjusts the default profile.
  auto [keys, name] = open_reusable(training, "software", Presets::software, "megatron-2025", load_yaml_file,
                                    [](const Tree&) { return true; });
  Software software;
  software.name = name;
  for (const auto& [key, flag] : {std::pair{"sequence_parallel", &Software::sequence_parallel},
                                  {"tensor_overlap", &Software::tensor_overlap},
                                  {"data_overlap", &Software::data_overlap},
                                  {"pipeline_overlap", &Software::pipeline_overlap},
                                  {"expert_overlap", &Software::expert_overlap},
                                  {"merged_dispatch", &Software::merged_dispatch},
                                  {"cuda_graphs", &Software::cuda_graphs},
                                  {"fp8_attention", &Software::fp8_attention},
                                  {"fp8_gather", &Software::fp8_gather},
                                  {"fused_gradient_accumulation", &Software::fused_gradient_accumulation}}) {
    software.*flag = keys.required(key, parse_flag, "true");
  }
  software.gradient_precision = keys.required("gradient_precision", one_of<GradientPrecision>, "bf16");
  software.attention_kernel = keys.required("attention_kernel", one_of<AttentionKernel>, "native");
  const auto efficiency = between(parse_number, "0.01", "2");
  const auto passes = between(parse_number, "0", "100");
  const auto share = between(parse_number, "0", "1");
  const auto overhead = between(parse_duration, "0", "1h");
  software.gemm_efficiency = keys.required("gemm_efficiency", efficiency, "1");
  software.attention_efficiency = keys.required("attention_efficiency", efficiency, "1");
  software.memory_passes = keys.required("memory_passes", passes, "1");
  software.routing_passes = keys.required("routing_passes", passes, "1");
  software.collective_efficiency =
      keys.required("collective_efficiency", between(parse_number, "0.01", "1"), "1");
  software.overlap_share = keys.required("overlap_share", share, "0.7");
  software.overlap_slowdown = keys.required("overlap_slowdown", share, "0.1");
  software.launch_overhead = keys.required("launch_overhead", overhead, "30us");
  software.routing_overhead = keys.required("routing_overhead", overhead, "300us");
  software.step_overhead = keys.required("step_overhead", overhead, "20ms");
  keys.finish();
  return software;
}

}  // namespace trainsim
