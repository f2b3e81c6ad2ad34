# Software notices each fault and restarts the job, as in ByteRobust (arXiv 2509.16293)
response: 0
upkeep: 0
