"""A document, and its three forms: text, a printable page and CSV."""
