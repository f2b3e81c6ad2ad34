# Llama 3's run with bursts, the midday heat that the paper reports, and assumed slow parts.
base: ../llama3-405b.yaml
failures:
  base: llama3
  weibull_shape: 0.62
  midday_slowdown: 2%
  causes:
    throttled_gpu: {mtbf: 20y, per: gpu, effect: slow, slowdown: 15%, detect: 30min}
    degraded_link: {mtbf: 20y, per: node, effect: slow, slowdown: 100%, component: link, detect: 2h}
