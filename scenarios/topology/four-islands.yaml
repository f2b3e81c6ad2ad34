# The pipeline job on four islands of 1,024 GPUs, joined at 16:1.
base: pipeline.yaml
platform:
  fabric: {gpus_per_pod: 1024, pod_oversubscription: 16}
