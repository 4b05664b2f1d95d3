"""Makes a model from pages and sessions. Web workers never import this."""
