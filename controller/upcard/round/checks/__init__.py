"""One module for each family of checks. Each claims only what a sensor or a person saw."""
