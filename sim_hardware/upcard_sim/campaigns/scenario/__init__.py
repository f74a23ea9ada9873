"""Scenario files: reading one, and playing it."""
