platform: {gpu: h100-sxm, nodes: 8, cost: {gpu_hour: 2}}
training: {step_time: 1s, steps: 1e6}
checkpoint: {stall: 10s, durable_after: 30s, tiers: {memory: {stall: 1s, load: 2s}}}
recovery: {load: 10s, spares: 1}
failures: {trace: incidents.csv, trace_nodes: 8, trace_duration: 1y, mode: resample, date_order: day-first}
simulation: {replicas: 10}
