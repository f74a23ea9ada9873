"""Cards, hands, money, rules and settlement. Only `library` reads a file."""
