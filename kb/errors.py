"""The ways a request can be refused. Each interface words or maps them once."""


class Refused(Exception):
    """The message names the cause and is safe to show to the caller."""

    status = 400


class Invalid(Refused):
    """Bad input. `where` is the path of the field at fault, such as `statements[2].quote`."""

    def __init__(self, message: str, where: str = "") -> None:
        super().__init__(f"{where}: {message}" if where else message)
        self.message = message
        self.where = where


class Forbidden(Refused):
    """The caller is a member, but the role is too low."""

    status = 403


class NotFound(Refused):
    """It does not exist, belongs to another base, or the caller may not know of it."""

    status = 404


class Changed(Refused):
    """The target has changed since the caller read it."""

    status = 409


class TooMany(Refused):
    """The caller may try again in `wait` seconds."""

    status = 429

    def __init__(self, message: str, wait: int) -> None:
        super().__init__(message)
        self.wait = wait
