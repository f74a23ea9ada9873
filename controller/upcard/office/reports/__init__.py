"""The day's report, with what only the office knows."""
