"""Who counts as a visitor, the trail they carry, and the recording of their views."""
