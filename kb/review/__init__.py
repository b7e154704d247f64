"""What waits for a person. Every queue gives the same cards, so one page and one API serve them all."""
