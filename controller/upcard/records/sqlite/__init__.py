"""Logs kept in SQLite files, and the copying of those files."""
