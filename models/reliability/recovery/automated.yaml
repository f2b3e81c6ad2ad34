# Software notices each fault and starts the job again through the scheduler
response: 0
upkeep: 0
