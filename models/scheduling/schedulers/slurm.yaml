# Slurm: by priority and then age, with conservative backfill, topology-aware placement, and preemption by requeue.
order: priority
backfill: true
preemption: any-queue
requeue_delay: 120s
