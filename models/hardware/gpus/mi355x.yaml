# AMD Instinct MI355X, eight to a mesh
base: mi325x
bf16_tflops: 2500
fp8_tflops: 5000
fp4_tflops: 10100
multiprocessors: 256
memory: 288GiB
memory_bandwidth: 8TB/s
nvlink_bandwidth: 535.5GB/s
max_power: 1400W
rated_power: 1400W
gemm_efficiency: 0.645  # Its best measured GEMM, 1,565 TFLOP/s, with the ramp taken out.

# Fitted to training runs by `tools/accuracy.sh fit`.
sustained_clock: 0.954
sustained_clock_fp8: 0.974

node: {price: 350000}
