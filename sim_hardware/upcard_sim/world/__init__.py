"""The felt, and how people go about a deal. It knows nothing of any device."""
