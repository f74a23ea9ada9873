"""The pure core: `decide` turns an input into events, and `evolve` folds them into state."""
