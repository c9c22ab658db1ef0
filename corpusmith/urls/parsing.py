"""URLs: resolving them as a browser does, their identity, and their patterns."""

import re
from functools import lru_cache
from string import punctuation
from urllib.parse import quote

from ada_url import join_url

from corpusmith.encoding.hashing import digest, short_hash

NO_HOST = "files.invalid"
"""The host in the made-up URL of a file that has none. No such host can exist."""

_ESCAPE = re.compile("%[0-9A-Fa-f]{2}|[][|^`{}\"<>' ]")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")
_HOST = re.compile(r"[^/]*//(?:[^/@]*@)?(\[[^]]*\]|[^/:?]*)([^/?]*)")
_CREDENTIALS = re.compile(r"://[^/?#\s]*@")
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|jsp|cgi|cfm|pl|do)$")
_WORD_AND_NUMBER = re.compile(r"([a-z]{3,8})\d+(?:\.html?)?")
_BEFORE_A_NAME = re.compile(r"/(?:u|users?|members?|profiles?|authors?|tags?)/")
_KEYWORD = re.compile(r"[a-zA-Z_.-]{1,20}")
_VERB_PARAMETERS = frozenset(
    ["act", "action", "do", "mode", "module", "op", "option", "task", "view"]
)
_NOISE_PARAMETER = re.compile(
    r"""(?: utm_\w+ | pk_(?:campaign|kwd|source|medium) | mtm_\w+ | mc_[ce]id | _hs(?:enc|mi)
          | [dg]clid | [gw]braid | fbclid | msclkid | yclid | twclid | ttclid | igshid | _ga | _gl
          | gad_source | srsltid | mkt_tok | wt_mc | ref_src
          | (?:php|j)sess(?:ion)?id | (?:asp|cf)?_?sess(?:ion)?[_-]?id(?!=\d{1,9}$)
          | aspsessionid\w* | cfid | cftoken | oscsid | zenid )(?:=|$)
      # Under these names, other values are story ids, search terms and conference sessions.
      | (?:sid=(?=.{6})|(?:s|s_id|sess|session)=(?=.{16}))(?=[a-z]*\d)(?=\d*[a-z])[0-9a-z]+$""",
    re.I | re.X,
)
_PATH_SESSION = re.compile(
    r";(?:jsessionid|phpsessid|sid)=[^/?;]*|/\([A-Z]\(\w{20,}\)\)(?=/)", re.I
)


def resolve(link: str, base: str | None = None, encoding: str = "utf-8") -> str | None:
    """Return the absolute http(s) URL that a link means, or None.

    It has no fragment, and no user name or password: every URL that is stored comes from here.
    """
    if not link.isascii() and not encoding.startswith("utf"):
        # Browsers send a query in the encoding of the page that links to it.
        path, mark, query = link.strip().partition("?")
        link = path + mark + quote(query, punctuation, encoding, "xmlcharrefreplace")
    try:
        url = join_url(base or "about:blank", link)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    return without_passwords(url.partition("#")[0])


def view_of(url: str) -> str:
    """A fragment that begins with "#!" tells a script which view to show. A seed keeps it."""
    fragment = url.partition("#")[2]
    return f"#{quote(fragment, punctuation)}" if fragment.startswith("!") and fragment[1:] else ""


def without_passwords(text: str) -> str:
    """Drop the user name and the password from each URL in a text."""
    return _CREDENTIALS.sub("://", text) if "@" in text else text


def origin_of(url: str) -> str:
    """The scheme, host and port of a resolved URL."""
    return url.removesuffix(target_of(url))


def host_of(url: str) -> str:
    """The host name of a resolved URL."""
    match = _HOST.match(url)
    return match[1].strip("[]") if match else ""


@lru_cache(maxsize=1000)
def site_of(url: str) -> str:
    """The host name without "www."."""
    return host_of(url).removeprefix("www.")


def sites_of(url: str) -> tuple[str, str]:
    """The two ways to name its site: without the port, and with it."""
    match = _HOST.match(url)
    port = (match and match[2]) or (":443" if url.startswith("https") else ":80")
    return site_of(url), site_of(url) + port


def site_named(text: str) -> str:
    """The site that a user means by a host or a URL, with its port if that is spelt out."""
    url = resolve(text if "://" in text else f"http://{text}") or ""
    port = re.match(r"(?:\w+://)?[^/?#]*?(:\d+)(?:[/?#]|$)", text)
    return site_of(url) + (port[1] if port else "")


def without_port(site: str) -> str:
    return site.rpartition(":")[0] if site.count(":") == 1 else site


@lru_cache(maxsize=1000)
def target_of(url: str) -> str:
    """The path and query of a resolved URL."""
    match = _HOST.match(url)
    return url[match.end() :] if match else url


def canonical(url: str) -> str:
    """One spelling for the URLs that differ only in their escapes or their parameters' order."""
    origin = origin_of(url)
    target = target_of(url)
    path, _, query = _ESCAPE.sub(_canonical_escape, target).partition("?")
    parameters = sorted(filter(None, query.split("&")), key=lambda part: part.partition("=")[0])
    return f"{origin}{path}?{'&'.join(parameters)}" if parameters else origin + path


def _canonical_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16)) if len(match[0]) == 3 else match[0]
    return character if _UNRESERVED.match(character) else f"%{ord(character):02X}"


@lru_cache(maxsize=10_000)
def url_key(url: str) -> bytes:
    return digest(canonical(url))


def url_hash(url: str) -> int:
    """A short hash that a live page shares with all captures of its URL."""
    return short_hash(url_key(url))


def pattern_of(url: str) -> str:
    """Reduce a URL to its kind, such as /thread/#/print or /index.php?action=profile&u.

    "#" stands for a number and "*" for any other part that names one page among many.
    """
    path, _, query = target_of(url).partition("?")
    segments = path.strip("/").split("/")[:6]
    names_someone = bool(_BEFORE_A_NAME.search(path))
    shape = [_segment_kind(segments, n, bool(query), names_someone) for n in range(len(segments))]
    parts = list(filter(None, re.split("[&;,]", query)))
    names = sorted({_parameter_kind(part) for part in parts if not part.isdigit()})
    names = [*("#" for part in parts if part.isdigit()), *names][:8]
    return f"/{'/'.join(shape)}{'?' * bool(names)}{'&'.join(names)}"


def _segment_kind(segments: list[str], place: int, has_a_query: bool, names_someone: bool) -> str:
    segment = segments[place]
    if not segment or _SCRIPT.search(segment):
        return segment[:40]
    if segment.isdigit():
        return "#"
    numbered = _WORD_AND_NUMBER.fullmatch(segment)
    if numbered and not names_someone:
        return f"{numbered[1]}#"
    is_a_keyword = _stands_as_a_keyword(segments, place, has_a_query, names_someone)
    return segment if is_a_keyword and _KEYWORD.fullmatch(segment) else "*"


def _stands_as_a_keyword(
    segments: list[str], place: int, has_a_query: bool, names_someone: bool
) -> bool:
    is_one_word = "-" not in segments[place]
    following = segments[place + 1 :]
    if place == 0:
        return has_a_query or bool(following)
    if following:
        return following[0].isdigit() or (place == 1 and is_one_word and not names_someone)
    return segments[place - 1][-1:].isdigit() and is_one_word


def _parameter_kind(parameter: str) -> str:
    name, _, value = parameter.partition("=")
    if name in _VERB_PARAMETERS and _KEYWORD.fullmatch(value):
        return parameter
    return name if _KEYWORD.fullmatch(name) else "*"


def redact(location: str) -> str:
    """Drop the credentials and options of a service's URI, even of a malformed one."""
    return re.sub(r"://.*@", "://", location, flags=re.S).partition("?")[0]


def without_noise(url: str) -> str:
    """Remove session and tracking parameters."""
    location, _, query = url.partition("?")
    if ";" in location or "(" in location:
        location = _PATH_SESSION.sub("", location)
    if query:
        query = "&".join(filter(None, map(_kept_part, query.split("&"))))
    return f"{location}?{query}" if query else location


def _kept_part(parameter: str) -> str:
    # Some forums part their parameters with semicolons.
    parts = parameter.split(";")
    return ";".join(
        part for part in parts if not _NOISE_PARAMETER.match(part.removeprefix("amp%3B"))
    )
