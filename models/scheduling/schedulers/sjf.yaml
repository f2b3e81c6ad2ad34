# Shortest job first, by its true duration, as in the Helios simulator.
base: fifo
order: duration
