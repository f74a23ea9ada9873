"""The dealer, the players and the supervisor. They see only the felt and the terminal."""
