"""Write a layout as the source of an extractor module."""

import re
from collections.abc import Iterator, Mapping, Sequence

from corpusmith.learning.choosing import Choice
from corpusmith.learning.layouts import RecordLayout
from corpusmith.learning.rules import literal


def expression_of(choice: Choice, item: str) -> str:
    """A second rule goes on a line of its own."""
    return "\n    or ".join(rule.source(item) for rule in choice.rules)


def module_of(
    layout: RecordLayout,
    fields: Mapping[str, str],
    hosts: Sequence[str],
    kind: str = "",
    schema_from: str = "",
) -> str:
    """`fields` has each field's Python. `kind` is that of the documents that it gives, if any."""
    names = ", ".join(re.sub(r"[^\w.:-]", "", host) for host in hosts[:3])
    what = "Posts" if kind == "post" else "Records"
    lines = [f'"""{what} of {names}, as Corpusmith has learnt them."""', ""]
    if schema_from:
        lines += [f"from {schema_from} import SCHEMA  # noqa: F401", ""]
    lines += [
        f"from corpusmith import {'Document, ' * bool(kind)}pick",
        "",
        "",
        "def extract(response):",
    ]
    body = list(_post(layout, fields) if kind == "post" else _record(layout, fields, kind))
    if layout.items:
        lines.append(f"    for item in response.css({literal(layout.items)}):")
    indent = " " * (8 if layout.items else 4)
    return "\n".join([*lines, *(indent + part for line in body for part in line.split("\n")), ""])


def module_with(layout: str) -> str:
    """The module for a site's posts, which have this layout."""
    source = f"r'''\n{layout}'''" if "'''" not in layout else repr(layout)
    return (
        '"""A site\'s posts, as Corpusmith has learnt them."""\n\nfrom corpusmith import pick\n\n'
        f"LAYOUT = {source}\n\n\n"
        "def extract(response):\n    yield pick.documents(response, LAYOUT)\n"
    )


def _record(layout: RecordLayout, fields: Mapping[str, str], kind: str) -> Iterator[str]:
    yield "record = {"
    yield from (f"    {literal(name)}: {source}," for name, source in fields.items())
    yield "}"
    of_the_item = [
        n for n, choice in layout.fields.items() if choice and not choice.rules[0].query.on_page
    ]
    if kind:
        yield 'if record["text"]:'
        yield "    yield Document(**record)"
    elif of_the_item and len(of_the_item) < len(fields):  # The other fields are filled on any page.
        yield f"if any(record[name] for name in [{', '.join(map(literal, of_the_item))}]):"
    else:
        yield "if any(record.values()):"
    yield "    yield record"


def _post(layout: RecordLayout, fields: Mapping[str, str]) -> Iterator[str]:
    text = layout.fields["text"]
    assert text
    yield f"if text := {fields['text']}:"
    yield "    yield Document("
    yield "        text,"
    yield '        kind="post",'
    yield from (f"        {name}={source}," for name, source in fields.items() if name != "text")
    yield f"        quoted=pick.quotations({text.rules[0].query.source('item')}),"
    yield "    )"
