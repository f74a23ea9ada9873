"""The table's side of its drivers."""
