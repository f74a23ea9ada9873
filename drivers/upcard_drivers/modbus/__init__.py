"""Discrete I/O modules on a Modbus RTU bus: bet spots, card spots, lamps and keys."""

from upcard_drivers.modbus.settings import ModbusSettings

__all__ = ["ModbusSettings"]
