"""Measures the check of the deal against untidy people, in clean rounds and in misdeals."""
