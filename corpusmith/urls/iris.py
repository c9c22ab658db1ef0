"""IRIs, as RDF needs them."""

import re
from urllib.parse import quote, urljoin

_ENDS_OF_PLANES = "".join(chr(plane << 16 | end) for plane in range(14) for end in (0xFFFE, 0xFFFF))
_NOT_IN_AN_IRI = re.compile(
    '[\0- <>"{}|\\\\^`\x7f-\x9f\ud800-\uf8ff\ufdd0-\ufdef\ufff0-\uffff\U000e0000-\U0010ffff]'
    f"|[{_ENDS_OF_PLANES}]|%(?![0-9A-Fa-f]{{2}})"
)
_ORIGIN = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:(?://[^/?#]*)?")


def absolute_iri(value: str, base: str = "") -> str:
    """Resolve against `base`, and percent-encode what an IRI cannot hold."""
    value = _NOT_IN_AN_IRI.sub(lambda match: quote(match[0], errors="replace"), value.strip())
    if not _ORIGIN.match(value) and base:
        value = urljoin(absolute_iri(base), value) + ("#" if value.endswith("#") else "")
    match = _ORIGIN.match(value)
    origin = match[0] if match else ""
    location, mark, fragment = value.removeprefix(origin).partition("#")
    rest = location + mark + fragment.replace("#", "%23")
    return origin + rest.replace("[", "%5B").replace("]", "%5D")
