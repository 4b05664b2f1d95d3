"""Arrays in, arrays out.

Imports no Django, and outside `building` and `evaluation` nothing heavier than NumPy.
"""
