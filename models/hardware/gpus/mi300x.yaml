# AMD Instinct MI300X, eight to a mesh
base: mi325x
memory: 192GiB
memory_bandwidth: 5.3TB/s
max_power: 750W
rated_power: 750W
gemm_efficiency: 0.53  # Its best measured GEMM, 668 TFLOP/s, with the ramp taken out.
node: {price: 200000}
