"""A card-reading packet shuffler, over the open protocol in docs/shuffler-link.md."""
