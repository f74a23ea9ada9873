"""An open controller for live Four Card Poker and Crazy 4 Poker tables."""
