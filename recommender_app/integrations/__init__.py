"""Ties to other packages that a site may use."""
