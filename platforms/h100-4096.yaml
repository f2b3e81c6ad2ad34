# A DGX SuperPOD of 512 nodes: rail-optimized, non-blocking InfiniBand in three tiers.
gpu: h100-sxm
nodes: 512
