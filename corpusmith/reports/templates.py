"""The Jinja templates beside this module."""

from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined


def fill(template: str, **values: Any) -> str:
    environment = Environment(
        autoescape=".html" in template,
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["number"] = "{:,}".format
    return environment.from_string(
        (files(__package__) / template).read_text(encoding="utf-8")
    ).render(values)
