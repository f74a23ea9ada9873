"""Byte-level devices, written apart from the drivers so as to share no bug with them."""
