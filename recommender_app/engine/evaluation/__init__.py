"""Measures tips: on past sessions, and in experiments."""
