#include "sim/keys/tables.hpp"

namespace trainsim {
namespace {

Keys usual_node_keys(UsualNode& node) {
  return {
      {"gpus", node.gpus, whole(1, 1024), required("8"),
       "The number of GPUs in the usual server, which is the default of `gpus_per_node`"},
      {"nvlink_domain", node.nvlink_domain, whole(1, 4096), required("8"),
       "The number of GPUs that NVLink usually joins, which is the default of `nvlink_domain`"},
      {"per_rack", node.per_rack, whole(1, 1000), required("4"),
       "The number of such servers in a rack, which is the default of `power.nodes_per_rack`. An assumption"},
      {"nic_bandwidth", node.nic_bandwidth, between(parse_bandwidth, "1Mbps", "1PB/s"), required("400Gbps"),
       "The bandwidth of the usual server's NICs, which is the default of `nic.bandwidth`"},
      {"host_power", node.host_power, between(parse_power, "0", "10MW"), required("4.4kW"),
       "The power of the usual server without its GPUs. An assumption"},
      {"host_memory", node.host_memory, between(parse_bytes, "1MB", "1PB"), "2TB",
       "The host memory of the usual server, which is the default of `host_memory`"},
      {"price", node.price, between(parse_dollars, "0", "1B"), required("250000"),
       "The price of the usual server, in US dollars. A placeholder"},
  };
}

}  // namespace

static Keys own_keys(Gpu& gpu) {
  const auto tflops = [](const char* least) {
    return [=](std::string_view text) { return between(parse_number, least, "1e7")(text) * 1e12; };
  };
  const auto bandwidth = [](std::string_view name, Bandwidth& member, std::string_view help) {
    return Key(name, member, between(parse_bandwidth, "1MB/s", "1PB/s"), required("450GB/s"), help);
  };
  const auto share = [](std::string_view name, double& member, std::string_view help,
                        const char* least = "0.01") {
    return Key(name, member, between(parse_number, least, "1"), required("0.8"), help);
  };
  const auto latency = [](std::string_view name, Seconds& member, std::string_view help) {
    return Key(name, member, between(parse_duration, "0", "1s"), required("3us"), help).in("us", microsecond);
  };
  return {
      {"bf16_tflops", gpu.bf16_flops, tflops("0.001"), required("989"),
       "The GPU's rated speed in BF16, in TFLOP/s, without sparsity"},
      {"fp8_tflops", gpu.fp8_flops, tflops("0"), required("1979"),
       "The GPU's rated speed in FP8, in TFLOP/s, or 0 if it has no FP8 units"},
      {"fp4_tflops", gpu.fp4_flops, tflops("0"), "0",
       "The GPU's rated speed in FP4, in TFLOP/s, or 0 if it has no FP4 units"},
      {"multiprocessors", gpu.multiprocessors, whole(1, 100'000), required("132"),
       "The number of streaming multiprocessors, which decides how well a small matrix fills the GPU"},
      {"memory", gpu.memory, between(parse_bytes, "1MB", "1PB"), required("80GB"),
       "The capacity of the GPU's memory"},
      bandwidth("memory_bandwidth", gpu.memory_bandwidth, "The rated bandwidth of the GPU's memory"),
      bandwidth("nvlink_bandwidth", gpu.nvlink_bandwidth,
                "The GPU's NVLink bandwidth in one direction. Data sheets often add both directions"),
      {"mesh", gpu.is_meshed, parse_flag, "false",
       "Whether the NVLink domain has a link from each GPU to each other one, in place of a switch"},
      bandwidth("host_bandwidth", gpu.host_bandwidth, "The bandwidth between the GPU and pinned host memory"),
      {"max_power", gpu.max_power, between(parse_power, "1W", "1MW"), required("700W"),
       "The GPU's power limit. If it is below `rated_power`, the GPU is slower"},
      Key("rated_power", gpu.rated_power, between(parse_power, "1W", "1MW"),
          derived("`max_power`", [&] { return gpu.max_power; }),
          "The power limit at which the GPU reaches its rated speeds")
          .in("W", 1),
      {"idle_power", gpu.idle_power, between(parse_power, "0", "1MW"), required("100W"),
       "The power that the GPU draws at rest"},
      share("memory_efficiency", gpu.memory_efficiency,
            "The share of `memory_bandwidth` that a streaming kernel reaches")
          .fitted({0.5, 0.95, 0.88, 0.12}),
      share("gemm_efficiency", gpu.gemm_efficiency,
            "The share of the rated speed that a large matrix multiplication reaches")
          .fitted({0.4, 0.95, 0.8, 0.1}),
      Key("fp8_efficiency", gpu.fp8_efficiency, between(parse_number, "0.01", "2"), "1",
          "The share of the rated speed that FP8 reaches, divided by the share that BF16 reaches")
          .fitted({0.7, 1.08, 0.95, 0.08}),
      Key("gemm_ramp", gpu.gemm_ramp, between(parse_number, "0", "10000"), required("150"),
          "The cost of starting and ending a tile of a matrix multiplication, in elements of its inner "
          "dimension")
          .fitted({20, 600, 150, 60}),
      share("attention_efficiency", gpu.attention_efficiency,
            "The share of the rated speed that the native attention kernel reaches on long sequences")
          .fitted({0.15, 0.85, 0.6, 0.15}),
      share("portable_attention_efficiency", gpu.portable_attention_efficiency,
            "The share of the rated speed that FlashAttention-2 reaches on long sequences")
          .fitted({0.1, 0.85, 0.5, 0.3}),
      {"sdpa_is_native", gpu.sdpa_is_native, parse_flag, "false",
       "Whether PyTorch's attention takes cuDNN's kernel on this GPU, and not FlashAttention-2"},
      latency("kernel_latency", gpu.kernel_latency, "The time that an empty kernel takes")
          .fitted({0.5, 10, 3, 2}),
      share(
          "sustained_clock", gpu.sustained_clock,
          "The speed of BF16 matrix multiplications in training, divided by their speed in a short benchmark")
          .fitted({0.75, 1, 0.88, 0.08}),
      share(
          "sustained_clock_fp8", gpu.sustained_clock_fp8,
          "The speed of FP8 matrix multiplications in training, divided by their speed in a short benchmark")
          .fitted({0.75, 1, 0.88, 0.08, "sustained_clock"}),
      Key("speed_spread", gpu.speed_spread, between(parse_number, "0", "0.2"), required("0.01"),
          "The standard deviation of speed between GPUs, as a share of the mean")
          .fitted({0.002, 0.04, 0.012, 0.006}),
      share("nvlink_efficiency", gpu.nvlink_efficiency,
            "The share of `nvlink_bandwidth` that a ring reaches in nccl-tests")
          .in("%", 0.01)
          .fitted({5, 100}),
      share("nvls_efficiency", gpu.nvls_efficiency,
            "The share of `nvlink_bandwidth` that a reduction in the NVSwitch reaches in nccl-tests, or 0 if "
            "the switch cannot reduce",
            "0"),
      bandwidth("low_latency_bandwidth", gpu.low_latency_bandwidth,
                "The most bandwidth that NCCL 2.30 expects of its low-latency protocol"),
      {"channel_bandwidth", gpu.channel_bandwidth, between(parse_bandwidth, "1MB/s", "1PB/s"), "16GB/s",
       "The bandwidth of one `sendrecv` channel to another node, from nccl-tests on H100s"},
      latency("collective_latency", gpu.collective_latency,
              "The fixed time that every collective takes on top of its transfers")
          .fitted({0, 500}),
      {"node", "", "The server that the GPU usually comes in", [&] { return usual_node_keys(gpu.node); }},
  };
}

Keys gpu_keys(Gpu& gpu) {
  Keys keys = own_keys(gpu);
  // Another GPU may fail at another rate, but one figure of it does not.
  for (Key& key : keys) key.shapes = {Pin::step};
  return keys;
}

}  // namespace trainsim
