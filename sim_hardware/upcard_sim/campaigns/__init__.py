"""Ways of putting the product to the test, each with a command of its own."""
