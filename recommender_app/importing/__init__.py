"""Views from files."""
