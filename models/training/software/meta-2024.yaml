# Llama 3's in-house stack: FP32 gradients, and tensor-parallel traffic taken as exposed
base: megatron-2025
framework: any
tensor_overlap: false
fp8_gather: false
fused_gradient_accumulation: false
gradient_precision: fp32

# Fitted to training runs by `tools/accuracy.sh fit`.
gemm_efficiency: 0.989
