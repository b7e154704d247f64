"""Derived facts: what the axioms draw from the asserted ones. Plain Python, like the timeline."""
