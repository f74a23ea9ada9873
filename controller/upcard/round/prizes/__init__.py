"""Awards that need a supervisor, and the round's business with the pool."""
