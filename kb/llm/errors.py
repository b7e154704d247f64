"""The ways a model can let its caller down. No message holds a key."""

from kb.errors import Refused


class ModelError(Refused):
    """Nothing will work until a person changes something, such as a key or a setting."""

    status = 502


class BadReply(ModelError):
    """This request got no usable answer. Other requests may."""


class TooLong(ModelError):
    """The request is more than the model can take."""


class Unavailable(ModelError):
    """The same request may work later: in `wait` seconds, if the endpoint said so."""

    status = 503

    def __init__(self, message: str, wait: float = 0) -> None:
        super().__init__(message)
        self.wait = wait


class TimedOut(Unavailable):
    """The endpoint took the request and did not answer in time."""


class OverBudget(Refused):
    status = 429
