"""Recall, verification and reports."""
