# Llama 3's interruptions, with those of the network following the wiring
# Each month 0.057% of Alibaba's NIC links fail, and 0.051% of its leaves; a flap stalls training for over 9 s (HPN,
# SIGCOMM 2024). That other cables and switches fail alike, the repair times and the rate of flaps are assumptions.
base: llama3
causes:
  network_switch_or_cable: null
  cable:  {mtbf: 146y, per: cable, effect: degrade, repair: 4h}
  switch: {mtbf: 163y, per: switch, effect: degrade, repair: 4h}
  flap:   {mtbf: 2y, per: cable, effect: stall, duration: 10s}
