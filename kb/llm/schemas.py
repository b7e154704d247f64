"""JSON schemas in the strict form that every endpoint accepts."""

from typing import Any


def object_of(fields: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
