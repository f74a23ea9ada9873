"""Devices laid under a felt, and the settings that reach them."""
