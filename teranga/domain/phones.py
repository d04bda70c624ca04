"""One spelling for a phone number, however it was typed."""

import re
import unicodedata

import phonenumbers

_IVORY_COAST, _BENIN = 225, 229
# In 2021 each Ivorian mobile gained its operator's prefix, which its second digit tells.
_IVORIAN_PREFIX = dict(zip("0123456789", ["01"] * 4 + ["05"] * 3 + ["07"] * 3, strict=True))


def canonical_phone(typed: str, country: str | None = None) -> str | None:
    """`+` and digits, in today's numbering; None if this is no phone number."""
    # A number copied from a contact card is wrapped in marks of direction, which nobody sees.
    typed = "".join(sign for sign in typed if unicodedata.category(sign) != "Cf").strip()
    if not re.fullmatch(r"\(?\+?[0-9 .()\u00a0\u202f\u2011-]{7,25}", typed):
        return None
    digits = re.sub(r"\D", "", typed)
    # With no "+", try the shop's own country first.
    readings = [f"+{digits}"] if "+" in typed else [digits, f"+{digits.removeprefix('00')}"]
    for reading in readings:
        try:
            number = phonenumbers.parse(reading, country)
        except phonenumbers.NumberParseException:
            continue
        national = _renumbered(
            number.country_code, phonenumbers.national_significant_number(number)
        )
        phone = f"+{number.country_code}{national}"
        fit = phonenumbers.is_possible_number_with_reason(phonenumbers.parse(phone))
        if fit == phonenumbers.ValidationResult.IS_POSSIBLE:
            return phone
    return None


def phone_in(text: str, country: str) -> str | None:
    """The first phone number in a sentence."""
    typed = re.findall(r"\+?\d[\d .-]{6,20}\d", text)
    return next(filter(None, (canonical_phone(number, country) for number in typed)), None)


def _renumbered(country_code: int | None, national: str) -> str:
    if country_code not in {_IVORY_COAST, _BENIN}:
        return national
    if national.startswith(str(country_code)) and len(national) > 10:
        national = national[3:]
    if len(national) in {7, 9}:
        national = f"0{national}"  # a spreadsheet dropped the leading zero
    if len(national) != 8:
        return national
    return ("01" if country_code == _BENIN else _IVORIAN_PREFIX[national[1]]) + national
