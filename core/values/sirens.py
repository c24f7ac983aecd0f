"""A SIREN in its normal form: nine digits, of which the last checks the others."""

import re
import unicodedata

from stdnum.fr import siren

_DUMMIES = frozenset({"123456789", "123456782", "987654321", "000000000", "999999999", "111111111", "012345678"})


def normal_siren(text: str) -> str | None:
    """The SIREN that a SIREN, a SIRET or a French VAT number holds, however it is spaced."""
    digits = re.sub(r"[^0-9]", "", unicodedata.normalize("NFKC", text))
    number = {9: digits, 11: digits[2:], 14: digits[:9]}.get(len(digits))
    return number if number and number not in _DUMMIES and siren.is_valid(number) else None
