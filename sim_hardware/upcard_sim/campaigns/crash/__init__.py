"""Kills real controllers and a real pool during play, and checks that nothing was lost."""
