# AMD Instinct MI325X, eight to a mesh
base: h100-sxm
bf16_tflops: 1307
fp8_tflops: 2610
multiprocessors: 304
memory: 256GiB
memory_bandwidth: 6TB/s
nvlink_bandwidth: 448GB/s
mesh: true
max_power: 1000W
rated_power: 1000W
gemm_efficiency: 0.62  # Its best measured GEMM, 785 TFLOP/s, with the ramp taken out.

# Assumptions.
idle_power: 140W
memory_efficiency: 0.75
attention_efficiency: 0.4
portable_attention_efficiency: 0.25
nvlink_efficiency: 0.72
nvls_efficiency: 0

# Fitted to training runs by `tools/accuracy.sh fit`.
sustained_clock: 0.935
sustained_clock_fp8: 0.938
fp8_efficiency: 1.05

node: {per_rack: 2, price: 240000}
