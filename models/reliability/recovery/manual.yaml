# People find each fault's cause and restart by hand, as for OPT-175B
base: on-call
response: {median: 3h, p95: 21h}  # Its mean is the 6.1 h that OPT-175B lost a restart (its chronicles). The spread is assumed.
