"""The passwords that a user wrote into URLs. They are kept in memory only."""

from base64 import b64encode
from urllib.parse import unquote_to_bytes

from ada_url import URL

from corpusmith.urls.parsing import origin_of, resolve, without_passwords


class Logins:
    """Takes the passwords out of URLs, and gives each back for its own host."""

    def __init__(self) -> None:
        self._headers: dict[str, str] = {}

    def take(self, text: str) -> str:
        """Note the credentials in a URL, if it has any, and return it without them."""
        if "@" not in text or not (url := resolve(text)):
            return text
        parsed = URL(text.strip())
        if parsed.username or parsed.password:
            pair = unquote_to_bytes(f"{parsed.username}:{parsed.password}")
            self._headers[_site(url)] = f"Basic {b64encode(pair).decode()}"
        return without_passwords(text)

    def authorization(self, url: str) -> str | None:
        """The header for a request. A login for http also serves https, but not the reverse."""
        if not self._headers:
            return None
        site = _site(url)
        return self._headers.get(site) or self._headers.get(site.replace("https:", "http:", 1))


def _site(url: str) -> str:
    return origin_of(url).replace("://www.", "://", 1)
