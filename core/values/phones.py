"""A telephone number in its normal form, E.164."""

import re
from functools import lru_cache

import phonenumbers

from .country import BRITAIN, FRANCE

# Overseas numbers look like mainland ones and are often written with +33, but have country codes of their own.
_OVERSEAS = re.compile(r"(?:(?:\+|00)330?|0)((?:26|59|69|639)\d+)")
_BRITISH = re.compile(r"0[127]\d{9}")  # a digit longer than any French number


@lru_cache(maxsize=4096)
def e164(written: str, country: str = "FR") -> str | None:
    """None unless it is a valid number. A national number is read as one of `country`."""
    digits = re.sub(r"[^\d+]", "", written.replace("(0)", ""))
    regions: tuple[str, ...] = (country,)
    if country == FRANCE.code and _BRITISH.fullmatch(digits):
        regions = BRITAIN.phone_regions
    elif country == FRANCE.code and (overseas := _OVERSEAS.fullmatch(digits)):
        digits, regions = f"0{overseas[1]}", FRANCE.phone_regions
    for region in regions:
        try:
            number = phonenumbers.parse(digits, region)
        except phonenumbers.NumberParseException:
            continue
        if phonenumbers.is_valid_number(number):
            return f"+{number.country_code}{phonenumbers.national_significant_number(number)}"
    return None
