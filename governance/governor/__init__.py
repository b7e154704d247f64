"""The agent that works through duplicates, doubtful and stale facts, and conflicts. The model decides, code checks."""
