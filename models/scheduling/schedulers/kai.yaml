# KAI, which is Run:ai's: gangs by each queue's fair share, with reclaim, preemption, consolidation and fractions.
order: fair-share
blocking: false
placement: binpack
fractions: true
preemption: own-queue
reclaim: true
consolidation: true
preemptible_below: 100
