"""Give each value of schema.org's enumerations one IRI, however a page spells it."""

import re

from corpusmith.graph.literals import SCHEMA

_IN_SCHEMA = re.compile(
    r"(?:(?:https?:)?(?://)?(?:www\.)?schema\.org/|schema:)([A-Za-z]\w*)/?", re.I
)
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday PublicHolidays"
# For these properties, pages also give the bare name of a value.
_VALUES = {
    "availability": "BackOrder Discontinued InStock InStoreOnly LimitedAvailability MadeToOrder "
    "OnlineOnly OutOfStock PreOrder PreSale Reserved SoldOut",
    "itemCondition": "DamagedCondition NewCondition RefurbishedCondition UsedCondition",
    "eventStatus": "EventCancelled EventMovedOnline EventPostponed EventRescheduled EventScheduled",
    "eventAttendanceMode": "MixedEventAttendanceMode OfflineEventAttendanceMode "
    "OnlineEventAttendanceMode",
    "dayOfWeek": _DAYS,
    "byDay": _DAYS,
    "bookFormat": "AudiobookFormat EBook GraphicNovel Hardcover Paperback",
    "gender": "Female Male",
    "itemListOrder": "ItemListOrderAscending ItemListOrderDescending ItemListUnordered",
    "actionStatus": "ActiveActionStatus CompletedActionStatus FailedActionStatus "
    "PotentialActionStatus",
    "returnPolicyCategory": "MerchantReturnFiniteReturnWindow MerchantReturnNotPermitted "
    "MerchantReturnUnlimitedWindow MerchantReturnUnspecified",
    "returnMethod": "KeepProduct ReturnAtKiosk ReturnByMail ReturnInStore",
    "returnFees": "FreeReturn OriginalShippingFees RestockingFees "
    "ReturnFeesCustomerResponsibility ReturnShippingFees",
    "suitableForDiet": "DiabeticDiet GlutenFreeDiet HalalDiet HinduDiet KosherDiet LowCalorieDiet "
    "LowFatDiet LowLactoseDiet LowSaltDiet VeganDiet VegetarianDiet",
}
_BY_SPELLING = {
    SCHEMA + name: {
        spelling.lower(): SCHEMA + value
        for value in values.split()
        for spelling in (value, value.removesuffix("Condition"))
    }
    for name, values in _VALUES.items()
}


def enumerated(predicate: str, value: str) -> str | None:
    """The IRI that a text or a link stands for, if it names a term of schema.org."""
    value = value.strip()
    # A bare name in a link has been resolved against the page's URL.
    name = re.sub(r"[\s_-]", "", re.split("[/:]", value.rstrip("/"))[-1]).lower()
    if known := _BY_SPELLING.get(predicate, {}).get(name):
        return known
    term = _IN_SCHEMA.fullmatch(value) if predicate.startswith(SCHEMA) else None
    return SCHEMA + term[1] if term else None
