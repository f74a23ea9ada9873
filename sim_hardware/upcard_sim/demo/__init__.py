"""`upcard-sim demo`: a few rounds on real processes, told in words."""
