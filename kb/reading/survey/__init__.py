"""Under a large ontology, the closed questions go only to what a passage gives a lead to."""
