# Nothing fails.
causes: {}
