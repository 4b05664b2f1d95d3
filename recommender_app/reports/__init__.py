"""What the dashboard and the API tell a webmaster. Quick enough for a request, and no heavier than NumPy."""
