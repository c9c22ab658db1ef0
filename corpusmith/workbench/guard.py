"""Let in only the user's own browser, at the address that was printed."""

import re
from collections.abc import Iterable
from hmac import compare_digest
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.exceptions import Forbidden, HTTPException, MisdirectedRequest

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost)(?::\d+)?", re.I)


class Guard:
    """The token is the first part of every path. A cookie would go to all ports of this machine."""

    def __init__(self, app: WSGIApplication, token: str) -> None:
        self._app = app
        self._token = token

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        given, slash, path = environ["PATH_INFO"].removeprefix("/").partition("/")
        if refusal := self._refusal(environ, given):
            return refusal(environ, start_response)
        environ.update(SCRIPT_NAME=f"/{self._token}", PATH_INFO=slash + path)
        return self._app(environ, start_response)

    def _refusal(self, environ: WSGIEnvironment, token: str) -> HTTPException | None:
        host = environ.get("HTTP_HOST", "")
        if not _LOOPBACK.fullmatch(host):
            return MisdirectedRequest("The workbench answers only as 127.0.0.1 or localhost.")
        if not compare_digest(token.encode(), self._token.encode()):
            return Forbidden(
                "Open the address that `corpusmith serve` printed. Each run has its own."
            )
        own_origin = f"http://{host}"
        is_foreign = environ.get("HTTP_ORIGIN", own_origin) != own_origin or environ.get(
            "HTTP_SEC_FETCH_SITE", "none"
        ) not in ("none", "same-origin")
        if is_foreign and environ["REQUEST_METHOD"] not in ("GET", "HEAD"):
            return Forbidden("Only the workbench's own pages may change anything.")
        return None
