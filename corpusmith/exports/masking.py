"""Mask email addresses and phone numbers."""

import re

_EMAIL = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}(?:@|%40|\s?[(\[](?:at|ät)[)\]]\s?)[\w-]{1,63}"
    r"(?:(?:\.|\s?[(\[](?:dot|punkt)[)\]]\s?)[\w-]{1,63})+",
    re.I,
)
_PHONE = re.compile(
    r"""(?<![\w.,'’])(?!\d\d?[./-]\d\d?[./-](?:19|20)\d\d\b)(?:
        \(?(?:\+|00)\d(?:[ ./()\-–]{0,3}\d){7,14}       # with a country code
      | \(?0[1-9](?:[ ./()\-–]{0,3}\d){7,11}            # with a trunk prefix
      | (?:1[ .-])?(?:\(\d{3}\)[ ]?|\d{3}[ .-])\d{3}[ .-]\d{4}  # North American
    )(?!\d)""",
    re.X,
)


def mask_emails(text: str) -> str:
    return _EMAIL.sub("[email]", text)


def mask(text: str) -> str:
    return _PHONE.sub("[phone]", mask_emails(text))
