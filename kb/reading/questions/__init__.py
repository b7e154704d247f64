"""The proposer for small models: code lists what a sentence could say, and the model answers closed questions."""
