"""The pool's stored entries: writing them, reading them, and proving them."""
