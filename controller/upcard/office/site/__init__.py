"""The office's pages, and the routes that couriers post to."""
