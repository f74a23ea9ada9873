"""A simulated table that speaks to the real drivers in bytes."""
