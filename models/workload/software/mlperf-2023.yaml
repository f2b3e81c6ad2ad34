# NeMo as tuned for MLPerf Training v3.0 and v3.1
sequence_parallel: true
tensor_overlap: true
data_overlap: true
pipeline_overlap: true
expert_overlap: false
merged_dispatch: false
cuda_graphs: false
fp8_attention: false
fp8_gather: false
fused_gradient_accumulation: true
gradient_precision: bf16
attention_kernel: portable

# Set by `tools/accuracy.sh fit`; docs/accuracy.md lists the bounds and what was left at its prior.
gemm_efficiency: 1
attention_efficiency: 0.9
memory_passes: 1.3
routing_passes: 2
collective_efficiency: 0.9
overlap_share: 0.7
overlap_slowdown: 0.15
launch_overhead: 30us
routing_overhead: 300us
step_overhead: 20ms
