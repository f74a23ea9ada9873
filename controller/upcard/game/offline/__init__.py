"""What `upcard settle` reads and writes: rounds that were played at no table."""
