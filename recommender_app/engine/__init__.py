"""Arrays in, arrays out.

Imports no Django. What makes a box imports nothing heavier than NumPy, so a strategy imports the modules that
fit it only when it is fitted.
"""
