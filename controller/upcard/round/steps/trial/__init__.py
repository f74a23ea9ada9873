"""What a trial does for a dealer who presses nothing."""
