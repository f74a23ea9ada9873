"""Antennas that read the tags in chips and cards."""
