"""Starts jobs, and runs each under its lock."""
