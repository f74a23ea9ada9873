"""Finding a round, telling it, and taking it away as a dispute file."""
