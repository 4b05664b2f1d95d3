"""One process: how it starts and stops, its snapshot, and the work that it keeps out of requests."""
