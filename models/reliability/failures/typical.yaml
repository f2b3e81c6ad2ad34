# A typical operator: Llama 3's rates on your wiring, and stops for bugs, rollbacks and changes
# docs/models/failures.md has the source of each rate. The repair times and the rollback are assumptions.
base: llama3
spread: true
causes:
  # Alibaba's rates (HPN, SIGCOMM 2024), doubled to give the 35 faults of Llama 3's network.
  network_switch_or_cable: null
  cable:  {mtbf: 73y, per: cable, effect: degrade, repair: 4h}
  switch: {mtbf: 82y, per: switch, effect: degrade, repair: 4h, keep_spares: false}
  # What Marin's GB200 run had beyond Llama 3's rate. One such fault in three took its rack down.
  rack_nvlink: {mtbf: 49d, per: rack, node_gpus: 72, repair: 0}
  rack_down:   {mtbf: 97d, per: rack, node_gpus: 72, repair: 8h, keep_spares: false}
  # One stop in 2.7 days, as in published logs of runs. The split into thirds is an assumption.
  bug:        {mtbf: 8.1d, per: job, fix: true}
  divergence: {mtbf: 8.1d, per: job, fix: true, rollback: 30min}
  change:     {mtbf: 8.1d, per: job, fix: true, effect: planned}
