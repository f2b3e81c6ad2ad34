# Llama 3's job with every way of losing time. The figures show the keys; none is Meta's.
base: ../llama3-405b.yaml
training:
  evaluation: {every: 1000 steps, takes: 4min}
  phases:
    - {training: {tokens: 8T}}
    - {training: {tokens: 400B, sequence_length: 131072, global_batch: 128}, parallelism: {context: 16}}
failures:
  base: llama3-fabric
  lemons: {share: 5%, weight: 20}
  causes:
    divergence: {mtbf: 20d, per: job, rollback: 200 steps}
recovery:
  restart: {median: 8min, p95: 40min}
  restart_success: 80%
  time_limit: 100h
  queue_wait: 2min
  spares: 3%
