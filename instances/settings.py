"""Parameters as users type them: `name=value`."""

import json
from typing import Any

from .errors import InputError


def parse_settings(pairs: list[str] | None) -> dict[str, Any]:
    """Turn `name=value` texts into keyword arguments. A value is a number, true, false, or else text."""
    settings = {}
    for pair in pairs or []:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not (name and equals):
            raise InputError(f"{pair!r} must have the form name=value")
        settings[name.replace("-", "_")] = _parse_value(text)
    return settings


def _parse_value(text: str) -> Any:
    for parse in (int, float, json.loads):
        try:
            return parse(text.lower())
        except (ValueError, RecursionError):
            continue
    return text
