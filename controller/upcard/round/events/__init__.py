"""The facts that the journal holds, each with its effect on the state.

These are a stored format: a kind is never renamed, and a new field has a default. See `stored.py`.
"""
