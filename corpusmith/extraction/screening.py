"""Pages that are no content: opt-outs, and error pages sent with status 200."""

import re
from collections.abc import Iterable

from corpusmith.extraction.document import Document

_OPT_OUTS = ("noindex", "none", "noai")
_VALUED_DIRECTIVES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_TITLE_SEPARATOR = re.compile(r"\s[-–—·»/]\s|[|:：–—]")
_CODE = r"(?:(?:http\W*)?(?:error|fehler|erreur|errore|erro|fout|chyba|błąd|ошибка)?\W*(?:40[0134]|410|429|50[0234])\W*(?:error|fehler)?)"  # noqa: E501
_PHRASE = r"""(?:
    (?:(?:the|this|that|requested)\s)*(?:page|file|article|post|topic|content|document|product)?\s?
        (?:(?:was|is)\s)?(?:not|can.?t\sbe|cannot\sbe|could\snot\sbe|couldn.t\sbe)\sfound
    | nothing\s(?:was\s)?found | (?:this\s)?page\s(?:does\snot|doesn.t|no\slonger)\sexists?
    | (?:we\s)?(?:can.?t|cannot|couldn.t|could\snot)\sfind\s(?:that|this|the)\spage.{0,30}
    | (?:page|service)\s(?:temporarily\s)?(?:unavailable|not\savailable)
    | access\sdenied | forbidden | internal\sserver\serror | bad\sgateway | too\smany\srequests
    | database\serror | (?:site\s)?(?:under|down\sfor)\smaintenance | just\sa\smoment
    | (?:(?:die|diese|angeforderte|gesuchte)\s)*(?:seite|datei|inhalt|artikel)?\s?
        (?:(?:wurde|konnte|leider)\s)*(?:nicht|nichts)\sgefunden(?:\swerden)?
    | (?:diese\s)?seite\sexistiert\snicht(?:\smehr)? | zugriff\sverweigert | wartungsarbeiten
    | s[iy]{1,2}te\s(?:nöd|nid|ned)\sgfun[dg]e
    | (?:cette\s|la\s)?page\s(?:est\s)?(?:introuvable|non\strouvée|inexistante|n.existe\spas)
    | pagina\s(?:non\strovata|niet\sgevonden|nu\sa\sfost\sgăsită)
    | página\s(?:no|não)\sencontrada | no\sse\s(?:encontró|ha\sencontrado)\sla\spágina
    | stránka\s(?:nebyla\s|ne)nalezena | nie\sznaleziono\sstrony | strona\snie\s(?:istnieje|została\sznaleziona)
    | sidan\s(?:hittades\sinte|kunde\sinte\shittas) | siden\s(?:blev|ble)\sikke\s(?:fundet|funnet)
    | sivua\sei\slöy(?:dy|tynyt) | az\soldal\snem\stalálható | sayfa\sbulunamadı
    | страница\sне\sнайдена | сторінку\sне\sзнайдено | η\sσελίδα\sδεν\sβρέθηκε
    | halaman\stidak\sditemukan | không\stìm\sthấy\strang | الصفحة\sغير\sموجودة | صفحه\s(?:یافت|پیدا)\sنشد
    | (?:お探しの)?ページ[がは]見つかりません(?:でした)? | 页面(?:不存在|未找到) | 找不到(?:页面|網頁|网页)
    | 페이지를\s찾을\s수\s없습니다
)"""
_APOLOGY = r"(?:oops|sorry|whoops|ups|hoppla|oups|error|fehler|erreur)"
_ERROR = re.compile(
    rf"\W*(?:{_APOLOGY}\W*)?(?:{_CODE}\W*{_PHRASE}?|{_PHRASE}\W*{_CODE}?)\W*", re.I | re.X
)
_LONGEST_ERROR_TEXT = 900


def directives(headers: Iterable[str], document: Document | None, agent: str) -> set[str]:
    """The robots directives for us, from X-Robots-Tag headers and meta tags."""
    found = set()
    for header in headers:
        applies = True
        for part in header.lower().split(","):
            name, colon, rest = (word.strip() for word in part.partition(":"))
            if colon and name not in _VALUED_DIRECTIVES and " " not in name:
                applies, name = name in (agent, "*"), rest
            if applies:
                found.update(name.split())
    for content in document.meta("robots", agent) if document else ():
        found.update(re.split(r"[\s,;]+", re.sub(r"\s*:\s*", ":", content.lower())))
    return found


def opt_out(found: set[str]) -> str | None:
    return next((word for word in _OPT_OUTS if word in found), None)


def is_error_page(document: Document) -> bool:
    """Whether the title or heading is nothing but an error message, above little text."""
    titles = (document.title[:200], document.heading[:200])
    parts = [part for title in titles for part in (title, *_TITLE_SEPARATOR.split(title))]
    return any(map(_ERROR.fullmatch, parts)) and len(document.text) < _LONGEST_ERROR_TEXT
