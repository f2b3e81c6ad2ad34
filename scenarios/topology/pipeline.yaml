# Llama 3 70B on 4,096 GPUs with a pipeline and zero1: little traffic, and most of it hidden.
base: ../llama3-70b.yaml
