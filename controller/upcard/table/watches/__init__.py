"""Notices, off the event loop, what changes in files while a table runs."""
