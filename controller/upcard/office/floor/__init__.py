"""The floor's staff, games, limits, settings and tables, as numbered versions."""
