"""The gaming day's report. Each part watches the records go by, and then gives its exhibits."""
