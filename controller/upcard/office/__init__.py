"""One server for a floor: the source of its staff and rules, and a copy of its records."""
