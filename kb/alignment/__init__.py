"""Gives properties to statements that came with none, and suggests what the ontology lacks."""
