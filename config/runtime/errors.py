class CannotStart(Exception):
    """Something on this machine is in the way. The message says what, and what to do about it."""
