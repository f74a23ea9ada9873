"""The dealer's keys, and the USB keyboard reports that carry them."""
