# The same job on H200s.
base: llama3-70b.yaml
platform: ../platforms/h200-4096.yaml
