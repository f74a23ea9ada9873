"""The dealer's keys."""
