"""Builds a model from the catalogue and the stored views."""
