"""Exact house edges."""
