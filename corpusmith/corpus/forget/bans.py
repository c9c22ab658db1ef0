"""From what the user names to entries of the blacklist."""

import re
import time

from corpusmith.corpus.edit.threads import threads_of
from corpusmith.corpus.read.documents import threads_on
from corpusmith.corpus.read.lookup import UrlFix, pages_at, redirect_targets
from corpusmith.corpus.read.secret import Secret
from corpusmith.errors import CorpusError
from corpusmith.frontier.blacklist import ban_target, prefix_target
from corpusmith.identity.evidence import Rank, thread_by_spelling, thread_id
from corpusmith.stores.base import Range, Store, chunks_by, first
from corpusmith.stores.rows import BanKind, BanRow, SentenceRow, VersionRow
from corpusmith.text.identity import sentence_key
from corpusmith.urls.parsing import redact, resolve, site_named, site_of, without_noise
from corpusmith.values.documents import authors_of

ID = re.compile("[0-9a-f]{32}")


def _ban(kind: BanKind, value: str, host: str) -> BanRow:
    return BanRow(f"{kind} {value}", time.time(), host)


def _url_of(text: str) -> str:
    url = resolve(text if "://" in text else f"http://{text}")
    if url is None or re.search(r"\s", text.strip()):
        raise CorpusError(f"{redact(text)!r} is neither a URL nor a host.")
    return url


def host_named(text: str) -> str:
    return site_of(_url_of(text))


def bans_for(store: Store, text: str, fix: UrlFix = without_noise) -> list[BanRow]:
    """The entries for a host, for a URL and those that it stands for, or for an id."""
    text = text.strip()
    if ID.fullmatch(text):
        return [_ban_of_id(store, text)]
    if text.endswith("*"):
        return [prefix_ban(text)]
    url = _url_of(text)
    now = time.time()
    if "#" in text and (row := _document_at(store, text)):
        return [_ban(BanKind.DOCUMENT, row.document_id, row.host)]
    if "/" not in text:
        return [BanRow(site_named(text), now, site_of(url))]
    urls = [url, *redirect_targets(store, url, fix)]
    urls += [page.url for url in urls for page in pages_at(store, url, fix)]
    hosts = {ban_target(url): site_of(url) for url in urls}
    return [BanRow(target, now, host) for target, host in hosts.items()]


def _ban_of_id(store: Store, text: str) -> BanRow:
    key = bytes.fromhex(text)
    if first(store, SentenceRow, {"key": key}):
        return sentence_ban(text)
    if first(store, VersionRow, {"key": key}):
        return document_ban(store, text)
    listed = store.find(BanRow, {"target": [f"{kind} {text}" for kind in BanKind]})
    if ban := next(iter(listed), None) or _thread_with_id(store, text):
        return BanRow(ban.target, time.time(), ban.host)
    plain = _unkeyed(store, text)
    if plain != text:
        return _ban_of_id(store, plain)
    raise CorpusError(f"No sentence, document or thread has the id {text}.")


def _unkeyed(store: Store, name: str) -> str:
    """The store's own id for one from a published dataset. Any other stays as it is."""
    secret = Secret(store)
    where = {"home_of": Range()}
    while rows := store.select(VersionRow, ["home_of", "key", "thread"], where, "home_of", 5000):
        ids = {plain for _, key, thread in rows for plain in (key.hex(), thread_id(thread))}
        if matching := [plain for plain in ids if secret.keyed(plain) == name]:
            return str(matching[0])
        where = {"home_of": Range(above=rows[-1][0])}
    return name


def prefix_ban(text: str) -> BanRow:
    url = _url_of(text.strip().removesuffix("*"))
    return _ban(BanKind.PREFIX, prefix_target(url), site_of(url))


def sentence_ban(text: str) -> BanRow:
    """`text` is the sentence or its id. The entry holds only the id."""
    if not text.strip():
        raise CorpusError("--sentence takes a sentence or its id.")
    name = text.strip() if ID.fullmatch(text.strip()) else sentence_key(text).hex()
    return _ban(BanKind.SENTENCE, name, "")


def author_ban(name: str, host: str) -> BanRow:
    names = list(filter(None, authors_of(name)))
    if len(names) != 1:
        raise CorpusError("--author takes one name. Repeat it for several.")
    return _ban(BanKind.AUTHOR, f"{site_named(host.strip())} {names[0]}", host_named(host))


def document_ban(store: Store, text: str) -> BanRow:
    """`text` is a document's id or its permalink."""
    text = text.strip()
    if ID.fullmatch(text):
        row = first(store, VersionRow, {"key": bytes.fromhex(text)})
        if not row and (ban := first(store, BanRow, {"target": f"{BanKind.DOCUMENT} {text}"})):
            return _ban(BanKind.DOCUMENT, text, ban.host)
        row = row or first(store, VersionRow, {"key": bytes.fromhex(_unkeyed(store, text))})
    else:
        row = _document_at(store, text)
    if row is None:
        raise CorpusError(
            f"No document has the id or the link {redact(text)}. "
            "`corpusmith explain URL` lists a page's documents."
        )
    return _ban(BanKind.DOCUMENT, row.document_id, row.host)


def _document_at(store: Store, link: str) -> VersionRow | None:
    url = _url_of(link.partition("#")[0])
    fragment = link.partition("#")[2]
    target = ban_target(url)
    for row in (
        row
        for rows in chunks_by(store, VersionRow, "thread", threads_on(site_of(url)))
        for row in rows
    ):
        permalink = row.link or (row.url if row.kind == "article" else "")
        location, _, its_fragment = permalink.partition("#")
        if permalink and its_fragment == fragment and ban_target(location) == target:
            return row
    return None


def thread_ban(store: Store, text: str, fix: UrlFix = without_noise) -> BanRow:
    """`text` is a thread's id, or the URL of one of its pages."""
    text = text.strip()
    if ID.fullmatch(text):
        ban = _thread_with_id(store, text) or first(
            store, BanRow, {"target": f"{BanKind.THREAD} {text}"}
        )
        ban = ban or _thread_with_id(store, _unkeyed(store, text))
        if ban is None:
            raise CorpusError(f"No thread has the id {text}.")
        return _ban(BanKind.THREAD, ban.value, ban.host)
    url = _url_of(text)
    url = [url, *redirect_targets(store, url, fix)][-1]
    shown = {"page": [page.id for page in pages_at(store, url, fix)], "rank": Range(int(Rank.COPY))}
    row = first(store, VersionRow, shown, "-standing -crawl_date")
    [thread] = threads_of(store, [row.own_thread if row else thread_by_spelling(url)]).values()
    return _ban(BanKind.THREAD, thread_id(thread), site_of(url))


def _thread_with_id(store: Store, name: str) -> BanRow | None:
    where = {"thread": Range()}
    while rows := store.select(VersionRow, ["thread", "host"], where, "thread", 5000):
        for thread, host in set(rows):
            if thread_id(thread) == name:
                return _ban(BanKind.THREAD, name, host)
        where = {"thread": Range(above=rows[-1][0])}
    return None
