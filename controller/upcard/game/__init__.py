"""Cards, hands, money, rules and settlement. No I/O."""
