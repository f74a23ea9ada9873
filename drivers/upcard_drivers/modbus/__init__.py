"""Discrete I/O modules on a Modbus RTU bus: bet spots, card spots, lamps and keys."""
