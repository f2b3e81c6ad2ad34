# Megatron-LM of 2021 and 2022, before fused attention
base: megatron-2025
tensor_overlap: false
data_overlap: false
pipeline_overlap: false
dispatcher: all-to-all
fp8_gather: false
attention_kernel: unfused
gradient_precision: fp32

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.963
memory_passes: 1.3
attention_efficiency: 0.811
collective_efficiency: 0.884
