"""What each input does to the round, from the lock to the close."""
