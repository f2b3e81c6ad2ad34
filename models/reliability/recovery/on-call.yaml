# Someone on call answers each fault, and the site stops for upkeep, as for BLOOM
response: {median: 30min, p95: 4h}  # An assumption.
upkeep: 15h  # Fitted to the 89% that BLOOM kept (BigScience's chronicles): maintenance, and stops to fix bugs.
