"""What a round should have come to, worked out with none of the controller's code."""
