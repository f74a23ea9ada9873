"""FEIG readers, over their ISO host protocol."""
