"""A day on a floor whose office and couriers are killed, and whose network is cut."""
