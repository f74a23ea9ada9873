"""What no sensor sees, found in closed rounds. docs/leads.md has the method."""
