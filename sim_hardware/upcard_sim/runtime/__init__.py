"""Brokers and processes, real or in virtual time."""
