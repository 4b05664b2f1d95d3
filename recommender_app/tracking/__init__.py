"""Who counts as a visitor, and the trail that they carry."""
