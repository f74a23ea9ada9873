"""The pool's pure core: requests become entries. No clock, and no I/O."""
