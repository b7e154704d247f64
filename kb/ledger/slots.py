from typing import NamedTuple


class Slot(NamedTuple):
    """The facts of one property at one or both ends. An absent end is any."""

    property: str
    subject: int | None
    object: int | None
