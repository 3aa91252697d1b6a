"""A number as a page shows it, with the precision at which it is shown."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

_PARTS = re.compile(r"(?P<before>\D*?)(?P<digits>\d(?:[\d,. ']*\d)?\.?|\.\d+)(?P<power>e[-+]?\d{1,3})?(?P<after>\D*)")
# The mark that groups digits, and the decimal mark. The browser's locale is English, so that comes first.
_NOTATIONS = (",", "."), (".", ","), (" ", "."), (" ", ","), ("'", "."), ("'", ",")
# Words that multiply by a power of ten.
_SCALES = {
    **dict.fromkeys(["k", "thousand", "tsd"], 3),
    **dict.fromkeys(["lakh", "lakhs"], 5),
    **dict.fromkeys(["m", "mn", "million", "millions", "mio", "millionen"], 6),
    **dict.fromkeys(["crore", "crores"], 7),
    **dict.fromkeys(["b", "bn", "billion", "billions", "mrd", "milliarden"], 9),
    **dict.fromkeys(["tn", "trillion", "trillions"], 12),
}
# These multiply only money: "12t" is tonnes.
_MONEY_SCALES = {"mm": 6, "cr": 7, "t": 12}
_CURRENCY = r"(?:us|au?|ca?|nz|hk|mx|r|s)?\$|[£¥\u20a0-\u20bf]|usd|eur|gbp|chf|jpy|cny|inr|cad|aud|sek|nok|dkk|kr\.?|zł"
# Other letters that touch the digits make an id, such as "12ab".
_SHORT_UNIT = r"[%x×]|°[cf]?|pp|ms|s|min|h|d|kg|g|t|km|cm|mm|[kmgt]i?b"
# These follow a number in a date or a time.
_CALENDAR_WORD = (
    r"jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?"
    r"|am|pm"
)
_UNIT = re.compile(rf"(?: ?(?:{_CURRENCY}|{_SHORT_UNIT})| (?!(?:{_CALENDAR_WORD})$)[^\W\d]+)?")
_ANY_SYMBOLS = re.compile(r"[^\w.]{0,2}")
_ANY_UNIT = re.compile(r" ?(?:[^\W\d]*|\W)(?: [^\W\d]+)?")


class Amount(NamedTuple):
    """One way to read a figure."""

    value: Decimal
    # Half of what the last digit is worth: 50,000 in "1.2M".
    half_step: Decimal


@dataclass(frozen=True)
class Figure:
    # The likeliest first. There are two where a mark may be either a decimal mark or a separator, as in "1.234".
    amounts: tuple[Amount, ...]
    # Zeros at the end of a whole number do not count, so "100%" has one.
    significant_digits: int
    # The amounts are then as shown: 35.5 for "35.5%".
    is_percentage: bool = False

    @property
    def value(self) -> Decimal:
        return self.amounts[0].value

    @property
    def half_step(self) -> Decimal:
        return self.amounts[0].half_step

    @property
    def values(self) -> tuple[Decimal, ...]:
        return tuple(amount.value for amount in self.amounts)

    def fits(self, number: Decimal | float) -> bool:
        """Whether `number` may round to this figure, under any of its readings. "35.5%" fits 0.355 and 35.5."""
        exact = Decimal(str(number))
        if not exact.is_finite():
            return False
        meant = (exact, exact * 100) if self.is_percentage else (exact,)
        return any(abs(one - value) <= half_step for one in meant for value, half_step in self.amounts)


def read_figure(text: str, *, is_known_number: bool = False) -> Figure | None:
    """The figure that is the whole of `text`, or None. Dates, ids with letters and ranges are no figures.

    Set `is_known_number` where a number is expected, as in a number's control. Any symbol or unit may then stand beside
    the digits, as in "≥ 5", "50+" and "30days".
    """
    parts = _PARTS.fullmatch(" ".join(text.casefold().replace("−", "-").replace("’", "'").split()))
    if not parts:
        return None
    before, after = parts["before"], parts["after"]
    is_negative = "-" in before
    if "(" in before and ")" in after:
        before, after, is_negative = before.replace("(", "", 1), after.replace(")", "", 1), True
    before = re.sub("[-+]", "", before, count=1).strip()
    is_money = bool(re.fullmatch(_CURRENCY, before))
    scale, unit = _scale_and_unit(after, is_money)
    is_prefix = not before or is_money or (is_known_number and _ANY_SYMBOLS.fullmatch(before))
    is_unit = _UNIT.fullmatch(unit) or (is_known_number and _ANY_UNIT.fullmatch(unit))
    spellings = _plain_spellings(parts["digits"])
    if not (is_prefix and is_unit and spellings):
        return None

    amounts = []
    for plain in spellings:
        sign, last_place = "-" if is_negative else "", scale - len(plain.partition(".")[2])
        power = int(parts["power"][1:]) if parts["power"] else 0
        amounts.append(Amount(Decimal(sign + plain).scaleb(scale + power), Decimal("0.5").scaleb(last_place + power)))
    whole, _, fraction = spellings[0].partition(".")
    significant = (whole + fraction if fraction else whole.rstrip("0")).lstrip("0")
    return Figure(tuple(amounts), len(significant), unit.strip().startswith(("%", "percent")))


def _scale_and_unit(after: str, is_money: bool) -> tuple[int, str]:
    """Split what follows the digits into a power of ten and the rest: " mio. €" gives 6 and " €"."""
    scales = _SCALES | _MONEY_SCALES if is_money else _SCALES
    word = re.match(r" ?([^\W\d]+)\.?", after)
    return (scales[word[1]], after[word.end() :]) if word and word[1] in scales else (0, after)


def _plain_spellings(digits: str) -> list[str]:
    """The digits with no separators and a decimal point, once for each distinct way to read them."""
    found: dict[Decimal, str] = {}
    for group, point in _NOTATIONS:
        # Groups are of three digits, or in India of two before the last.
        whole = rf"\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
        if re.fullmatch(rf"(?:{whole})(?:[{point}]\d*)?", digits):
            plain = digits.replace(group, "").replace(point, ".")
            found.setdefault(Decimal(plain), plain)
    return list(found.values())
