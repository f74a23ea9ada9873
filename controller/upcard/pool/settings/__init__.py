"""A pool's settings file: reading it, and writing a new one."""
