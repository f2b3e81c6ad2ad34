# The same model fully sharded: every layer's weights cross the fabric in every pass.
base: ../llama3-70b.yaml
parallelism: {tensor: 2, pipeline: 1, virtual_stages: 1, sharding: zero3}
training: {recompute: full}
