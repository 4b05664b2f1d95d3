"""Arrays in, arrays out. Imports no Django, and outside `building` nothing heavier than NumPy."""
