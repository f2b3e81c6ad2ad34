# Llama 3's job and failure rates on 100,096 GPUs, which is 782 of its 128-GPU replicas.
# Assumptions: the batch grows with the job, and the store does not.
base: ../llama3-405b.yaml
platform: {nodes: 12512}
training: {global_batch: 12512}
parallelism: {data: 782}
recovery: {restart: auto}
