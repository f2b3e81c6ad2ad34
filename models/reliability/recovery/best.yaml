# The best published practice: restarts in place, from copies in memory, as in ByteRobust (arXiv 2509.16293)
base: automated
detect: 30s
restart: 1min
from_memory: true
# Assumptions. ByteRobust watches the loss and rolls back by itself, and it updates code in place.
detect_corruption: 15min
fix: {median: 10min, p95: 1h}
