"""The Review page: one card at a time, or a list to decide in bulk."""
