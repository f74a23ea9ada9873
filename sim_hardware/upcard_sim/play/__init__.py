"""A felt in the browser, for a person to deal and play on."""
