"""Recognise an error page that was sent with status 200."""

import re
from enum import Enum, auto

from corpusmith.extraction.html.parsed import LITTLE_TEXT, ParsedPage

_TITLE_SEPARATOR = re.compile(r"\s[-·«»•/]\s|[|:：–—]")
_ERROR = r"(?:http|error|fehler|erreur|errore|erro|fout|chyba|błąd|ошибка|错误|エラー|page|seite)"
_APOLOGY = r"(?:oops|sorry|whoops|ups|hoppla|oups|error|fehler|erreur)"
_NOT_FOUND = rf"""
    (?:{_ERROR}\W*)*404\W*{_ERROR}?
  | (?:(?:the|this|that|requested)\s)*(?:page|file|article|post|topic|content|document|product|url)?
    (?:\syou\s(?:requested|(?:are|were)\slooking\sfor))?\s?
    (?:(?:was\s|is\s)?(?:not|can.?t\sbe|cannot\sbe|could\s?n.t\sbe)\sfound
       | does\s?n.t\sexist | no\slonger\sexists)
  | nothing\s(?:was\s)?found
  | (?:we\s)?(?:can.?t|cannot|could\s?n.t)\sfind\s(?:that|this|the)\spage.{{0,30}}
  | (?:(?:die|diese|angeforderte|gesuchte)\s)*(?:seite|datei|inhalt|artikel)?\s?
    (?:(?:wurde|konnte|leider)\s)*nichts?\sgefunden(?:\swerden)?
  | (?:diese\s)?seite\s(?:existiert|gibt\ses)\s(?:leider\s)?nicht(?:\smehr)?
  | s[iy]{{1,2}}te\s(?:nöd|nid|ned)\sgfun[dg]e
  | (?:cette\s|la\s)?page\s(?:est\s)?(?:introuvable|non\strouvée|inexistante|n.existe\spas)
  | pagina\s(?:non\strovata|niet\sgevonden|nu\sa\sfost\sgăsită)
  | página\s(?:no|não)\sencontrada | no\sse\s(?:encontró|ha\sencontrado)\sla\spágina
  | stránka\s(?:nebyla\s|ne)nalezena
  | nie\sznaleziono\sstrony | strona\snie\s(?:istnieje|została\sznaleziona)
  | sidan\s(?:hittades\sinte|kunde\sinte\shittas) | siden\sblev?\sikke\s(?:fundet|funnet)
  | sivua\sei\slöy(?:dy|tynyt) | az\soldal\snem\stalálható | sayfa\sbulunamadı
  | страница\sне\sнайдена | сторінку\sне\sзнайдено | η\sσελίδα\sδεν\sβρέθηκε
  | halaman\stidak\sditemukan | không\stìm\sthấy\strang
  | الصفحة\sغير\sموجودة | صفحه\s(?:یافت|پیدا)\sنشد
  | (?:お探しの)?ページ[がは]見つかりません(?:でした)? | 페이지를\s찾을\s수\s없습니다
  | 页面(?:不存在|未找到) | 找不到(?:页面|網頁|网页)"""
_OTHER_CODE = rf"(?:{_ERROR}\W*)*(?:40[013]|410|429|50[0234])\W*{_ERROR}?"
_OTHER_TROUBLE = r"""
    (?:page|service)\s(?:temporarily\s)?(?:unavailable|not\savailable)
  | access\sdenied | forbidden | internal\sserver\serror | bad\sgateway | too\smany\srequests
  | database\serror | (?:site\s)?(?:under|down\sfor)\smaintenance | just\sa\smoment
  | zugriff\sverweigert | wartungsarbeiten | gateway\stime-?out | maintenance(?:\smode)?
  | (?:we.ll|we\swill)\sbe\s(?:right\s)?back(?:\ssoon|\sshortly)? | something\swent\swrong
  | an\serror\s(?:has\s)?occurred | site\sen\smaintenance | error | fehler | erreur"""
_CLEAR_TROUBLE = r"""
    attention\srequired! | error\sestablishing\sa\sdatabase\sconnection
  | fehler\sbeim\saufbau\seiner\sdatenbankverbindung | wartungsmodus | account\ssuspended"""
# These can stand beside the site's name.
_MISSING = re.compile(rf"\W*(?:{_APOLOGY}\W*)?(?:(?:{_NOT_FOUND})\W*){{1,2}}", re.I | re.X)
_CLEAR = re.compile(
    rf"\W*(?:{_APOLOGY}\W*)?(?:{_OTHER_CODE}\W*(?:{_OTHER_TROUBLE}) | {_CLEAR_TROUBLE})\W*",
    re.I | re.X,
)
# These are also the topics of ordinary pages, so they count only as a whole title or heading.
_DOUBTFUL = re.compile(
    rf"\W*(?:{_APOLOGY}\W*)?(?:{_OTHER_CODE} | {_OTHER_TROUBLE})\W*", re.I | re.X
)


class ErrorPage(Enum):
    """What an error page says about the page that was asked for."""

    NOT_FOUND = auto()
    OUTAGE = auto()


def error_of(parsed: ParsedPage) -> ErrorPage | None:
    """An error page has nothing but a message for its title or heading, above little text."""
    titles = (parsed.title[:150], parsed.heading[:150])
    parts = [part for title in titles for part in (title, *_TITLE_SEPARATOR.split(title))]
    if any(map(_MISSING.fullmatch, parts)):
        error = ErrorPage.NOT_FOUND
    elif any(map(_CLEAR.fullmatch, parts)) or any(map(_DOUBTFUL.fullmatch, titles)):
        error = ErrorPage.OUTAGE
    else:
        return None
    return error if len(parsed.text) < LITTLE_TEXT else None
