"""Field types for everything that callers send, and the one way their faults are worded."""

from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError

from kb.errors import Invalid
from kb.names import fold
from kb.periods import UNKNOWN, period
from kb.quotes import squeeze

MAX_NAME = 300
MAX_QUOTE = 10_000
MAX_ID = 2**63 - 1
# Pydantic lists all faults or none, at half a kilobyte each.
_MOST_FAULTS = 100_000


def storable(text: str) -> str:
    if "\x00" in text:
        raise ValueError("contains a NUL character, so it is not text")
    return text


def _name(text: str) -> str:
    folded = fold(storable(text))
    if not folded:
        raise ValueError("is blank")
    # Folding can lengthen a name, and an index entry must stay small.
    if len(folded.encode()) > 4 * MAX_NAME:
        raise ValueError("is too long")
    return squeeze(text)


def _year_as_text(value: Any) -> Any:
    return str(value) if type(value) is int else value


Text = Annotated[str, StringConstraints(min_length=0), AfterValidator(storable)]
Prose = Annotated[str, StringConstraints(max_length=MAX_QUOTE), AfterValidator(storable)]
Name = Annotated[str, StringConstraints(max_length=MAX_NAME), AfterValidator(_name)]
Key = Annotated[str, StringConstraints(pattern=r"^\w[\w.:-]*$", max_length=100)]
Id = Annotated[int, Field(ge=1, le=MAX_ID)]
DateText = Annotated[str, BeforeValidator(_year_as_text), AfterValidator(lambda text: period(text).text)]
EndText = Annotated[
    str, BeforeValidator(_year_as_text), AfterValidator(lambda text: text if text == UNKNOWN else period(text).text)
]


class Input(BaseModel):
    """Unknown fields are refused: a misspelt `valid_from` must not silently mean "no start"."""

    model_config = ConfigDict(extra="forbid", frozen=True, populate_by_name=True, serialize_by_alias=True)


Shape = TypeVar("Shape", bound=BaseModel)


def lean(parsed: Shape) -> Shape:
    """For one of very many. Its own note of which fields were given takes as much memory as the fields."""
    object.__setattr__(parsed, "__pydantic_fields_set__", _all_fields(type(parsed)))
    return parsed


@cache
def _all_fields(shape: type[BaseModel]) -> set[str]:
    return set(shape.model_fields)


def parse(shape: type[Shape], data: Any) -> Shape:
    """Raises Invalid, naming the first field at fault."""
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        if error.error_count() > _MOST_FAULTS:
            raise Invalid(f"It has {error.error_count():,} faults. Send a small part of it to see which.") from None
        fault = error.errors(include_url=False, include_input=False)[0]
        where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]).lstrip(".")
        wording = {"model_type": "must be a JSON object", "extra_forbidden": "is not a known field"}
        raise Invalid(wording.get(fault["type"], fault["msg"].removeprefix("Value error, ")), where) from None
