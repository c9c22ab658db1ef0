"""Turn what an extractor yields into a record's data."""

from typing import Any

from itemadapter import ItemAdapter, is_item
from pydantic import AliasChoices, AliasPath, BaseModel
from pydantic_core import to_jsonable_python


def record_data(item: Any, schema: type[BaseModel] | None) -> dict[str, Any]:
    """It may raise pydantic's `ValidationError`."""
    if not is_item(item):
        raise TypeError(
            f"it yielded a {type(item).__name__}, which is no record, document, link or statement"
        )
    data: Any = item if schema and isinstance(item, schema) else ItemAdapter(item).asdict()
    if schema:
        model = schema.model_validate(data)
        data = _with_undeclared(model.model_dump(mode="json"), model, data)
    return plain_data(data)


def plain_data(data: dict[str, Any]) -> dict[str, Any]:
    """As JSON has it."""
    try:
        plain: dict[str, Any] = to_jsonable_python(data, inf_nan_mode="null", fallback=str)
    except UnicodeError:  # It holds bytes that are no text, such as an image.
        plain = to_jsonable_python(data, inf_nan_mode="null", bytes_mode="base64", fallback=str)
    return plain


def _with_undeclared(dumped: Any, validated: Any, given: Any) -> Any:
    """pydantic drops the fields that a model lacks. They stay, unless the model says otherwise."""
    if all(isinstance(form, list) for form in (dumped, validated, given)):
        is_aligned = len(dumped) == len(validated) == len(given)
        return list(map(_with_undeclared, dumped, validated, given)) if is_aligned else dumped
    if not (
        isinstance(validated, BaseModel) and isinstance(dumped, dict) and isinstance(given, dict)
    ):
        return dumped
    kept = {
        name: _with_undeclared(value, getattr(validated, name, None), given.get(name))
        for name, value in dumped.items()
    }
    if "extra" in validated.model_config:
        return kept
    taken = kept.keys() | _input_names(type(validated))
    return kept | {name: value for name, value in given.items() if name not in taken}


def _input_names(model: type[BaseModel]) -> set[object]:
    names: set[object] = set(model.model_fields)
    for field in model.model_fields.values():
        alias = field.validation_alias
        choices = alias.choices if isinstance(alias, AliasChoices) else [alias]
        names.update(
            choice.path[0] if isinstance(choice, AliasPath) else choice for choice in choices
        )
    return names
