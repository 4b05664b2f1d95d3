"""Which addresses are public pages, and what is on them."""
