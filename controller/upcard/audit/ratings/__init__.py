"""What play was worth: to the house, and by session."""
