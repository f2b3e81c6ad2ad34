# Fitted by `trainsim calibrate`.
# Collectives: the mean error over 1 test was 19.1% before and is 0.6% after.
# Step: measured 3.5 s over 3 steady reports, with 2 ignored. The error was -8.1% before and is 0.0% after.
base: logged.yaml
platform:
  fabric:
    efficiency: 80.11%
    latency: 4.12us
training:
  software:
    gemm_efficiency: 0.9152
    attention_efficiency: 0.8895
    memory_passes: 1.04
