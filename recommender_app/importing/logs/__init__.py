"""Views from access logs."""
