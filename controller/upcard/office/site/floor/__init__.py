"""The pages of the floor's PCs, staff, games, limits, settings and tables."""
