"""Shoes that read each card as it is drawn."""
