"""What code can tell from English prose with no model: sentences, clauses, hedges and cues."""
