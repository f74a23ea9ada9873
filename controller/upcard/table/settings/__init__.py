"""A table's settings file: reading it, checking it, and writing a new one."""
