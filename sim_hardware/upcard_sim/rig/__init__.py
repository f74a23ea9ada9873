"""Devices laid under a felt, and the settings and the staff file that go with them."""
