"""The settings reader and the shipped games."""
