"""Entities that may be one, and names that may be two."""
