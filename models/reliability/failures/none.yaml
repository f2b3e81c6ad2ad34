# Nothing fails.
spread: false
causes: {}
