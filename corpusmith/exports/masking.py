"""Mask email addresses and phone numbers."""

import re

# Latin letters only: in Chinese or Thai, no space parts an address from the words around it.
_LETTER = r"0-9A-Za-z_À-ɏ"
_EMAIL = re.compile(
    rf"(?<![{_LETTER}.+-])[{_LETTER}.+-]{{1,64}}(?:@|%40|\s?[(\[](?:at|ät)[)\]]\s?)[{_LETTER}-]{{1,63}}"
    rf"(?:(?:\.|\s?[(\[](?:dot|punkt)[)\]]\s?)[{_LETTER}-]{{1,63}})+",
    re.I,
)
_PHONE = re.compile(
    r"""(?<![0-9A-Za-z])(?<!\d[.,'’\-])
    (?!\d\d?[./-]\d\d?[./-](?:(?:19|20)\d\d\b|\ ?[-–]))             # not a date or a range of dates
    (?: \(?(?:\+|00)\d(?:[ ./()\-–]{0,3}\d){7,14}                   # with a country code
      | \(?0[1-9](?:[ ./()\-–]{0,3}\d){7,11}                        # with a trunk prefix
      | (?:[18][ .-]?)?(?:\(\d{3}\)[ ]?|\d{3}[ .-])\d{3}[ .-]\d\d[ -]?\d\d  # with an area code
      | \d{3}[ -]\d{7} | 1[3-9]\d{9}                                # mobiles in Italy and China
    )(?!\d)""",
    re.X,
)


def mask_emails(text: str) -> str:
    return _EMAIL.sub("[email]", text)


def mask(text: str) -> str:
    return _PHONE.sub("[phone]", mask_emails(text))
