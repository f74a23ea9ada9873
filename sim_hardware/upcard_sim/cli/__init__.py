"""The `upcard-sim` command."""
