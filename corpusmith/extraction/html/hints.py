"""What a container's tag, class names, id and role say about it, as bits of an integer."""

import re
from functools import lru_cache

_WORD_GROUPS = {
    "content": "content main body text story article entry prose rich richtext wysiwyg markdown"
    " articlebody inhalt paragraph editor copy",
    "post": "post posts message messages postbody thread topic reply answer answers question"
    " discussion forum bb cooked beitrag postcontent",
    "comment": "comment comments commentlist kommentar kommentare commentaire commentaires"
    " comentario comentarios commenti disqus reactions",
    "respond": "respond form login signin register search input",
    "navigation": "nav navbar navigation menu submenu breadcrumb breadcrumbs pagination pager toc"
    " tabs dropdown skip toolbar",
    "header": "header masthead banner top head topbar",
    "footer": "footer foot copyright contentinfo legal bottom colophon disclaimer disclosure",
    "sidebar": "sidebar aside side rail complementary secondary widget widgets",
    "related": "related recommended recommendations popular trending latest recent more teaser"
    " similar next prev previous outbrain taboola",
    "promotion": "ad ads advert advertisement promo sponsor sponsored newsletter subscribe"
    " subscription signup cta paywall donate",
    "social": "share sharing social follow like likes vote rating",
    "byline": "author byline bio meta metadata date time timestamp tags tag category categories"
    " user username profile avatar info",
    "signature": "signature sig signatur",
    "caption": "caption credit credits figure image img photo gallery video media slider carousel",
    "quotation": "quote blockquote pullquote tweet twitter embed testimonial testimonials",
    "lead": "lead intro summary subtitle standfirst dek excerpt description abstract",
    "title": "title headline heading",
    "card": "card item tile grid list product",
    "question": "faq faqs accordion collapse panel",
    "review": "review reviews",
    "note": "note notes footnote footnotes reference references notice alert",
    "overlay": "modal popup overlay dialog alertdialog tooltip drawer hidden",
}
_TAG_GROUPS = {
    "<p>": "p",
    "<h1>": "h1",
    "<h2-6>": "h2 h3 h4 h5 h6",
    "<li>": "li dd dt",
    "<td>": "td th",
    "<pre>": "pre",
    "<blockquote>": "blockquote",
    "<figure>": "figure figcaption",
    "<article>": "article",
    "<main>": "main",
    "<section>": "section",
    "<nav>": "nav menu",
    "<header>": "header",
    "<footer>": "footer address",
    "<aside>": "aside",
    "<form>": "form fieldset",
    "<dialog>": "dialog",
}
HINT_NAMES = (*_WORD_GROUPS, *_TAG_GROUPS, "consent", "hidden")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# These class names tell the state or the topic of a post, not what the element is.
_STATE_CLASS = re.compile(r"\b(?:tag|category|has|with|no(?![-_]?js|[-_]script))[-_]\S+")
# "cookie" and "consent" alone can be an article's topic, and "no-js" is a state of the page.
_NOTICE = re.compile(
    r"""cookies?[-_]*(?:alert|banner|bar|bot|box|consent|container|dialog|disclaimer|hinweis|info|law
            |layer|message|modal|msg|noti|overlay|polic|popup|script|settings|wall|warning|wrap)
      | (?<![\w-])(?:cookies?|consent|gdpr|dsgvo|cmp|cc[-_](?:window|banner))(?![\w-])
      | (?<![\w-])(?:noscript|browsehappy)(?![\w-])
      | (?:consent|gdpr|privacy)[-_]*
        (?:banner|bar|box|dialog|layer|manager|modal|notice|overlay|popup|wall)
      | borlabs | cmpbox | cmplz | didomi | iubenda | klaro | onetrust
      | qc-cmp | truste[-_] | usercentrics
      | (?:no-?(?:js|script)|javascript|js)[-_]
        (?:alert|disabled|message|msg|notice|required|warning)""",
    re.X,
)
# Every notice has one of these, and looking for them is much faster.
_NOTICE_STEM = re.compile(
    "cookie|consent|gdpr|dsgvo|cmp|cc[-_]|script|js[-_]|privacy|browsehappy|borlabs|didomi|iubenda"
    "|klaro|onetrust|truste|usercentrics"
)
_UNSEEN = re.compile(r"(?<![\w-])(?:sr-only|visually-?hidden|screen-reader-text)(?![\w-])")


def mask(*names: str) -> int:
    return sum(1 << HINT_NAMES.index(name) for name in names)


def _by_word(groups: dict[str, str]) -> dict[str, int]:
    return {word: mask(name) for name, words in groups.items() for word in words.split()}


_WORDS = _by_word(_WORD_GROUPS)
_TAGS = _by_word(_TAG_GROUPS)
HIDDEN = mask("hidden")
CONSENT = mask("consent")
LANDMARK = mask("<main>", "<article>")


@lru_cache(maxsize=20_000)
def hints_of(tag: str, names: str) -> int:
    hints = _TAGS.get(tag, 0) | (_hints_of_name(tag) if "-" in tag else 0)
    for name in names[:300].split():
        hints |= _hints_of_name(name)
    # With other classes beside it, d-none hides an element only on some screens.
    return hints | (HIDDEN if tag == "dialog" or names == "d-none" else 0)


@lru_cache(maxsize=50_000)
def _hints_of_name(name: str) -> int:
    """Of one class name. Sites share far more of these than of their combinations."""
    name = _STATE_CLASS.sub("", name)
    hints = HIDDEN if _UNSEEN.search(name) else 0
    lowered = name.lower()
    if _NOTICE_STEM.search(lowered) and _NOTICE.search(lowered):
        hints |= CONSENT
    if "signatur" in lowered:  # As in "postsignature".
        hints |= _WORDS["signature"]
    for word in _WORD.findall(name):
        hints |= _WORDS.get(word.lower(), 0)
    return hints
