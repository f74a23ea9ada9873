"""Devices and links. Drivers report what they sense and know nothing of games."""
