"""Scores strategies on sessions that their model has not seen."""
