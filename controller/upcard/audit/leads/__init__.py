"""What no sensor sees, found in closed rounds. `evidence.py` has the method."""
